// Beside the row: the answers so far, the expected score, and whether to go on.

import { byId, counted, html, number, refill, stretch, svg } from "./dom.js";

const MOST_SHARES = 6;
const VERDICTS = {
  yes: "More labels still pay",
  unclear: "More labels may pay a little",
  no: "More labels hardly pay: you can stop",
};
const PLOT = { width: 288, height: 124, left: 30, right: 8, top: 8, bottom: 22 };

const score = (value) => value.toFixed(2);
const percent = (value) => `${(100 * value).toFixed(value < 0.1 ? 1 : 0)}%`;

function curve(points, name) {
  const [first, last] = [points[0], points.at(-1)];
  const low = Math.floor(10 * Math.min(...points.map((point) => point.low))) / 10;
  const high = Math.max(Math.ceil(10 * Math.max(...points.map((point) => point.high))) / 10, low + 0.1);
  const [right, bottom] = [PLOT.width - PLOT.right, PLOT.height - PLOT.bottom];
  const x = ({ n_labeled }) =>
    PLOT.left + ((n_labeled - first.n_labeled) / (last.n_labeled - first.n_labeled)) * (right - PLOT.left);
  const y = (value) => bottom - ((value - low) / (high - low)) * (bottom - PLOT.top);
  const line = (key) => points.map((point) => `${x(point)},${y(point[key])}`);
  const label = (across, down, anchor, text) => svg("text", { x: across, y: down, "text-anchor": anchor }, text);
  return svg(
    "svg",
    { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img", "aria-label": `${name} by number of labels` },
    [low, high].flatMap((value) => [
      svg("line", { x1: PLOT.left, x2: right, y1: y(value), y2: y(value) }),
      label(PLOT.left - 6, y(value) + 4, "end", value.toFixed(1)),
    ]),
    svg("polygon", { points: [...line("high"), ...line("low").reverse()].join(" ") }),
    svg("polyline", { points: line("score").join(" ") }),
    svg("circle", { cx: x(last), cy: y(last.score), r: 3.5 }),
    label(PLOT.left, PLOT.height - 4, "start", number(first.n_labeled)),
    label(right, PLOT.height - 4, "end", counted(last.n_labeled, "label")),
  );
}

function expectation(panel) {
  if (!panel.score) return html("section", html("h2", "Expected score"), html("p", panel.expectation));
  const { value, low, high } = panel.score;
  return html(
    "section",
    html("h2", `Expected ${panel.score_name}`),
    html("p.figure", html("b", score(value)), ` 95% interval ${score(low)} to ${score(high)}`),
    panel.curve.length > 1 && curve(panel.curve, panel.score_name),
    panel.pays && html(`div.verdict.${panel.pays}`, html("b", VERDICTS[panel.pays]), html("p", panel.outlook)),
  );
}

/** The largest of `bars`, each `{name, value, text}` and perhaps `low` and `high`. */
function barList(title, bars, whole = 0) {
  const shown = bars.toSorted((a, b) => b.value - a.value).slice(0, MOST_SHARES);
  const most = Math.max(whole, ...shown.map((bar) => bar.high ?? bar.value));
  const line = ({ name, value, low, high, text }) => {
    const interval = high !== undefined && stretch("u", low / most, high / most);
    const node = html("li", html("bdi", name), html("span", text), html("div.track", stretch("i", 0, value / most), interval));
    node.title = interval ? `${name}: ${percent(low)} to ${percent(high)}` : name;
    return node;
  };
  const hidden = bars.length - shown.length;
  const more = hidden > 0 && html("p", `and ${number(hidden)} more`);
  return bars.length > 0 && html("section", html("h2", title), html("ul.bars", shown.map(line)), more);
}

function activity({ step, error, learning, panel }) {
  if (step) {
    const bar = html("div.track", stretch("i", 0, step.done / step.total));
    return [html("p.activity.busy", `${step.what}: ${Math.floor((100 * step.done) / step.total)}%`), bar];
  }
  if (error) return html("p.trouble", `The model cannot learn. Your answers are still saved. ${error}`);
  if (!learning) return html("p.activity", "Up to date with every answer");
  return html("p.activity.busy", panel ? "Learning from your answers" : "Getting the model ready");
}

let areDetailsShown = false;

function details(panel) {
  const texts = [panel.expectation, ...panel.details].map((text) => html("p", text));
  const node = html("details", html("summary", "More on the estimate"), texts);
  node.open = areDetailsShown;
  node.ontoggle = () => (areDetailsShown = node.open);
  return node;
}

export function showPanel({ table, counts, model }, nAnswers) {
  const { panel, step, error, learning } = model;
  refill(byId("so-far"), [nAnswers, step, error, learning, !panel], () => [
    html("p.figure", html("b", number(nAnswers)), nAnswers === 1 ? " answer" : " answers"),
    html("p", `${counted(table.n_rows, "row")}, ${table.n_given ? number(table.n_given) : "none"} labeled in the table`),
    activity(model),
  ]);
  const shares = (panel?.shares ?? []).map((share) => ({ ...share, text: percent(share.value) }));
  const tallies = shares.length ? [] : counts.filter(([name]) => name !== "?");
  refill(byId("findings"), [panel, tallies], () => [
    panel && expectation(panel),
    barList("Expected share of all rows", shares, shares.length > MOST_SHARES ? 0 : 1),
    barList("Your answers", tallies.map(([name, value]) => ({ name, value, text: number(value) }))),
    panel?.score && details(panel),
  ]);
}
