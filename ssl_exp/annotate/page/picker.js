// The list below the text field: classes, or past answers. One of its options may be highlighted.

import { byId, html, labelName, number, refill, stretch } from "./dom.js";

const list = byId("options");
const field = byId("typed");
let choices = [];
let place = -1;

/** A name such as card_payment_fee wraps after an underscore, not in a word. */
const breakable = (name) => name.split(/(?<=_)/).flatMap((part) => [part, html("wbr")]);

function classOption({ label, key, probability, note, isNew }) {
  const option = html(
    "div.option",
    key && html("kbd", key),
    html("bdi.name", isNew && html("span.lead", "New class: "), breakable(label)),
    note && html("span.note", note),
    probability !== undefined && html("span.track", stretch("i", 0, probability)),
    isNew && html("span.note.reach", html("kbd", "↑"), " to choose it"),
    html("kbd.enter", "Enter"),
  );
  option.title = label;
  return option;
}

function pastOption({ row, label, gist }) {
  return html(
    "div.option",
    html("span.row-number", number(row + 1)),
    html("bdi.gist", gist),
    html(label === "?" ? "bdi.badge.plain" : "bdi.badge", labelName(label)),
  );
}

function highlight(next) {
  byId(`option-${place}`)?.setAttribute("aria-selected", "false");
  place = next;
  const option = byId(`option-${place}`);
  option?.setAttribute("aria-selected", "true");
  field.setAttribute("aria-activedescendant", option?.id ?? "");
  return option;
}

/** The highlight starts anew when the choices or their `subject` change. */
export function showChoices(subject, { groups, preset }, onChoose) {
  const isFresh = refill(list, [subject, groups], () => {
    choices = [];
    const option = (choice) => {
      const node = "gist" in choice ? pastOption(choice) : classOption(choice);
      Object.assign(node, { id: `option-${choices.length}`, role: "option" });
      node.onclick = (event) => event.detail < 2 && onChoose(choice); // a double click is one answer
      choices.push(choice);
      return node;
    };
    return groups
      .filter((group) => group.choices.length)
      .map((group) => html(`div.${group.style}`, group.choices.map(option)));
  });
  if (isFresh) {
    highlight(choices.indexOf(preset));
    list.scrollTop = 0;
  }
}

export function move(step) {
  const from = place < 0 && step < 0 ? 0 : place;
  highlight((from + step + choices.length) % choices.length)?.scrollIntoView({ block: "nearest" });
}

export const highlighted = () => choices[place];
export const withKey = (key) => choices.find((choice) => choice.key === key);
