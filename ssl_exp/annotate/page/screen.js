// What the server last said, put on the page.

import { showCard } from "./card.js";
import { byId, counted, html, number, refill } from "./dom.js";
import { showPanel } from "./panel.js";

function whyNoRow({ view, skipped, held, model }) {
  if (view === "review") {
    if (!model.panel) return ["Nothing to review yet", "The model is still getting ready."];
    return ["No label to review", "Labels that the model doubts appear here, the most doubtful first."];
  }
  if (held) return ["No row is free", `Other tabs hold the last ${counted(held, "row")}.`];
  const title = skipped.label ? "Only skipped rows are left" : "Every row is answered";
  return [title, "Review the labels that the model doubts, or write the results."];
}

function showNothing(screen, onBringBack) {
  const node = byId("nothing");
  node.hidden = Boolean(screen.card || screen.past);
  if (node.hidden) return;
  const [title, text] = whyNoRow(screen);
  const skipped = screen.skipped[screen.view];
  refill(node, [title, text, skipped], () => {
    const again = html("button.primary", `Go through the ${number(skipped)} skipped `, html("kbd", "Enter"));
    again.onclick = onBringBack;
    return [html("h2", title), html("p", text), skipped > 0 && again];
  });
}

function showWritten({ writing, written, write_error, written_is_current }, isWanted) {
  byId("write").disabled = writing;
  byId("write-label").textContent = writing ? "Writing…" : "Write results";
  const node = byId("written");
  node.hidden = !isWanted || writing || !(write_error || (written && written_is_current));
  node.className = write_error ? "trouble" : "";
  const lines = write_error ? [write_error] : (written ?? []);
  refill(node, lines, () => [
    html("b", write_error ? "The results were not written" : "The results are written"),
    !write_error && Object.assign(html("a", "Open the report"), { href: "report.html", target: "_blank" }),
    lines.map((line) => html("p", line)),
  ]);
}

export function showScreen(screen, { isWrittenWanted, onBringBack }) {
  const { table, view, card } = screen;
  const nAnswers = screen.counts.reduce((sum, [, count]) => sum + count, 0);
  document.title = `${table.name}: ${counted(nAnswers, "answer")}`;
  byId("table-name").textContent = table.name;
  byId("n-suspects").textContent = screen.suspects ? number(screen.suspects) : "";
  byId("n-past").textContent = nAnswers ? number(nAnswers) : "";
  for (const button of document.querySelectorAll("[data-view]")) {
    button.ariaCurrent = button.dataset.view === view ? "page" : null;
  }
  byId("picker").hidden = !card && !screen.past;
  byId("skip").hidden = byId("new-class").hidden = !card;
  byId("skip-label").textContent = view === "answers" ? "Back to the list" : "Skip";
  byId("cannot-tell").hidden = !card || view === "review" || Boolean(card.corrected);
  byId("undo").disabled = !screen.can_undo;
  showCard(card);
  showNothing(screen, onBringBack);
  showWritten(screen.model, isWrittenWanted);
  showPanel(screen, nAnswers);
}

export function showReceipt(style, ...parts) {
  byId("receipt").replaceChildren(html(`span.${style}`, parts));
}

export const isGone = () => !byId("gone").hidden;

/** `unsaved` says what the server has not confirmed, if anything. */
export function showGone(isSo, unsaved = "") {
  document.body.classList.toggle("gone", isSo);
  byId("gone").hidden = !isSo;
  refill(byId("gone"), unsaved, () => [
    html("b", "The server does not answer. "),
    unsaved,
    "Everything that was confirmed is saved. The page keeps trying; if the command has ended, " +
      "run it again and open its new link.",
  ]);
}
