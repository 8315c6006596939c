// From keys and clicks to actions.

import { scrollCard, toggleRest } from "./card.js";
import { classChoices } from "./choices.js";
import { act, look } from "./connection.js";
import { byId, counted, html, labelName, number, rowName } from "./dom.js";
import { highlighted, move, showChoices, withKey } from "./picker.js";
import { isGone, showGone, showReceipt, showScreen } from "./screen.js";

const VIEWS = ["label", "review", "answers"];
const POLL_MS = 1000;
const field = byId("typed");
const main = document.querySelector("main");

let screen = null;
let place = { view: VIEWS.find((view) => location.hash === `#${view}`) ?? "label", opened: null, search: "" };
let isNaming = false;
let isWrittenWanted = false;
let acting = null;
let latestCall = 0;

const isFirstClass = () => screen.card && screen.classes.length === 0;
const isLiteral = () => isNaming || isFirstClass();

function showPicker() {
  const { card, past, classes, table } = screen;
  if (past) {
    const shown = past.lines.length < past.total ? `Latest ${number(past.lines.length)} of ` : "";
    byId("question").textContent = shown + counted(past.total, "answer");
    field.placeholder = "Type to search; Enter opens an answer to change it";
    showChoices("past", { groups: [{ style: "past", choices: past.lines }], preset: past.lines[0] }, choose);
  } else if (card) {
    const isOpen = !table.has_classes;
    byId("question").textContent = table.target;
    field.placeholder = isLiteral()
      ? `Name ${isNaming ? "the new" : "the first"} class, then Enter`
      : `Type to ${classes.length > 10 ? `filter ${classes.length} classes` : "filter"}${isOpen ? ", or to name a new class" : ""}`;
    const choices = classChoices({ classes, card, text: field.value, isNaming: isLiteral(), isOpen });
    showChoices([screen.view, card.row, field.value], choices, choose);
  }
}

function show(next) {
  const hasMoved = next.view !== screen?.view || next.card?.row !== screen?.card?.row;
  screen = next;
  if (hasMoved) {
    isNaming = false;
    field.value = screen.past ? place.search : "";
  }
  showGone(false);
  showScreen(screen, { isWrittenWanted, onBringBack: bringBack });
  showPicker();
  if (hasMoved) field.focus({ preventScroll: true });
}

async function refresh() {
  if (acting) return;
  const call = ++latestCall;
  const next = await look(place).catch(() => null);
  if (call !== latestCall) return;
  if (next) show(next);
  else showGone(true);
}

/** Whether a key may act, once the action under way is done. It may not if the row has changed. */
async function isItsTurn(row) {
  if (acting && !isGone()) await acting;
  const isInView = row === undefined || row === screen.card?.row;
  return !acting && screen.view === place.view && isInView;
}

/** The action's outcome once the server has confirmed it; nothing if it was refused. */
async function send(action) {
  const unsaved = action.do === "answer" ? `Your answer for row ${number(action.row + 1)} is not confirmed. ` : "";
  try {
    const next = await act({ ...place, opened: null, ...action }, () => showGone(true, unsaved));
    if (next.outcome.refused) throw new Error(next.outcome.refused);
    goTo({ view: next.view, opened: null });
    show(next);
    return next.outcome;
  } catch (error) {
    showReceipt("refused", error.message);
    return null;
  }
}

async function perform(action) {
  if (!(await isItsTurn(action.row)) || acting) return null;
  latestCall++;
  main.ariaBusy = true;
  const before = screen;
  acting = send(action).then((outcome) => {
    if (!outcome) show(before);
    acting = main.ariaBusy = null;
    return outcome;
  });
  // The next row does not wait for the disk; the confirmation does.
  if (action.row !== undefined && screen.next_card && !action.new_class && !isGone()) {
    showReceipt("plain", `${rowName(action.row)}: saving…`);
    show({ ...screen, card: screen.next_card, next_card: null });
  }
  return acting;
}

function goTo(change) {
  if (change.view && change.view !== place.view) history.replaceState(null, "", `#${change.view}`);
  place = { ...place, ...change };
  return refresh();
}

async function choose(choice) {
  if (!choice) return;
  if (screen.past) return goTo({ opened: choice.row });
  const { row } = screen.card;
  const action = { do: "answer", row, label: choice.label, new_class: Boolean(choice.isNew) };
  const saved = await perform(action);
  if (saved) showReceipt("saved", `${rowName(row)} saved as `, html("bdi", labelName(saved.label)));
}

async function skip() {
  if (!screen.card) return;
  if (screen.view === "answers") return goTo({ opened: null });
  const skipped = await perform({ do: "skip", row: screen.card.row });
  if (skipped) showReceipt("plain", `${rowName(skipped.row)} skipped`);
}

async function undo() {
  const undone = await perform({ do: "undo" });
  if (undone) showReceipt("plain", `${rowName(undone.row)} is as it was before`);
}

function cannotTell() {
  if (!byId("cannot-tell").hidden) choose({ label: "?" });
}

function bringBack() {
  if (screen.skipped[screen.view]) perform({ do: "bring_back" });
}

function write() {
  isWrittenWanted = true;
  perform({ do: "write" });
}

function nameClass() {
  isNaming = Boolean(screen.card);
  showPicker();
}

async function switchView(view) {
  await acting;
  goTo({ view, opened: null, search: "" });
}

const stepView = (step) => switchView(VIEWS.at((VIEWS.indexOf(place.view) + step) % VIEWS.length));

function onTyped() {
  if (screen.past) goTo({ search: field.value });
  else showPicker();
}

function escape() {
  if (field.value || isNaming) {
    [field.value, isNaming] = ["", false];
    onTyped();
  } else if (!byId("written").hidden) {
    isWrittenWanted = false;
    show(screen);
  } else if (place.view !== "label") {
    goTo(place.opened === null ? { view: "label" } : { opened: null });
  }
}

function enter() {
  if (byId("picker").hidden) bringBack();
  else choose(highlighted());
}

const WHILE_HELD = {
  ArrowDown: () => move(1),
  ArrowUp: () => move(-1),
  PageDown: () => scrollCard(1),
  PageUp: () => scrollCard(-1),
};
const WHILE_EMPTY = {
  ArrowRight: skip,
  ArrowLeft: undo,
  "?": cannotTell,
  "+": nameClass,
  ".": toggleRest,
  "[": () => stepView(-1),
  "]": () => stepView(1),
};

/** What the key does, or nothing if it is for the browser or the text field. */
function commandFor(event) {
  const { key } = event;
  // Some keyboards type [ and ] with AltGr, which arrives as Ctrl and Alt.
  if ((event.ctrlKey && !event.altKey) || event.metaKey) return { s: write, z: !field.value && undo }[key];
  if (event.altKey && key.length > 1) return null;
  if (key === "Escape") return escape;
  if (key === "Enter") return !event.target.closest("button, summary, a") && enter;
  const isEmpty = !field.value && !isNaming;
  const choice = screen.card && withKey(key);
  return WHILE_HELD[key] || (choice && (() => choose(choice))) || (isEmpty && WHILE_EMPTY[key]);
}

addEventListener("keydown", (event) => {
  if (!screen || event.isComposing) return;
  const command = commandFor(event);
  if (command) {
    event.preventDefault();
    // A key that is held down must not answer rows that nobody has read.
    if (!event.repeat || event.key in WHILE_HELD) command();
  } else if (/^\S$/u.test(event.key) && !event.ctrlKey && !event.metaKey) {
    field.focus({ preventScroll: true });
  }
});

// A click leaves the focus in the text field, so that Enter does not press that button again.
addEventListener("mousedown", (event) => {
  if (event.target.closest("button, summary, .option")) event.preventDefault();
});

field.oninput = onTyped;
const BUTTONS = { skip, undo, write, "cannot-tell": cannotTell, "new-class": nameClass };
for (const [id, command] of Object.entries(BUTTONS)) byId(id).onclick = () => screen && command();
for (const button of document.querySelectorAll("[data-view]")) {
  button.onclick = () => switchView(button.dataset.view);
}

for (;;) {
  await refresh();
  await new Promise((resume) => setTimeout(resume, POLL_MS));
}
