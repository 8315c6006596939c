// A row, laid out to be read.

import { byId, counted, html, refill, rowName } from "./dom.js";

const LONG_VALUE = 40;
const LONG_TEXT = 400;
let isRestShown = false;

function cell(name, [column, value]) {
  const shown = value.trim() ? html("dd", value) : html("dd.blank", "blank");
  shown.dir = "auto";
  return html(name, html("dt", html("bdi", column)), shown);
}

const text = (pair) => cell(pair[1].length > LONG_TEXT ? "div.text.long" : "div.text", pair);
const field = (pair) => cell(pair[1].length > LONG_VALUE ? "div.wide" : "div", pair);

function remark(card) {
  if (card.drawn) {
    return html("span.remark.drawn", "Drawn at random to measure the score, so there is no suggestion");
  }
  if (card.doubt) {
    const percent = card.doubt.probability < 0.01 ? "under 1" : Math.round(100 * card.doubt.probability);
    return html("span.remark.doubted", "Labeled ", html("b", html("bdi", card.label)), `; the model gives that ${percent}%`);
  }
  return html("span.remark", card.label ? "Answered earlier" : "Picked to teach the model most");
}

function rest(pairs) {
  const title = html("summary", html("kbd", "."), ` ${counted(pairs.length, "more column")}`);
  const details = html("details", title, html("dl.fields", pairs.map(field)));
  details.open = isRestShown;
  details.ontoggle = () => (isRestShown = details.open);
  return details;
}

export function showCard(card) {
  const node = byId("card");
  node.hidden = !card;
  if (!card) return;
  node.dataset.row = card.row;
  // The columns may be ranked anew meanwhile, but must not move while the row is being read.
  const isFresh = refill(node, [card.row, card.label, card.drawn, Boolean(card.doubt)], () => [
    html("div.card-head", html("h2", rowName(card.row)), remark(card)),
    html(
      "div.cells",
      card.texts.length > 0 && html("dl", card.texts.map(text)),
      card.fields.length > 0 && html("dl.fields", card.fields.map(field)),
      card.rest.length > 0 && rest(card.rest),
    ),
  ]);
  if (isFresh) scrollTo(0, 0);
}

export function toggleRest() {
  const details = byId("card").querySelector("details");
  if (!details) return;
  details.open = !details.open;
  details.scrollIntoView({ block: "nearest" });
}

export function scrollCard(pages) {
  const cells = byId("card").querySelector(".cells");
  cells?.scrollBy(0, 0.8 * pages * cells.clientHeight);
}
