// Everything from the table enters the page through these, as text and never as markup.

export const byId = (id) => document.getElementById(id);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter((child) => child));
  return node;
}

/** `name` is a tag with its classes, such as "p.note.small". Empty children are left out. */
export function html(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = filled(document.createElement(tag), {}, children);
  node.classList.add(...classes);
  return node;
}

export function svg(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** A stretch of a track, from `low` to `high` of its width. */
export function stretch(name, low, high) {
  const node = html(name);
  node.style.left = `${100 * low}%`;
  node.style.width = `${100 * (high - low)}%`;
  return node;
}

const shown = new WeakMap();

/** Fill `node` only if `facts` have changed, which keeps selections, focus and scrolling. */
export function refill(node, facts, build) {
  const text = JSON.stringify(facts);
  if (shown.get(node) === text) return false;
  shown.set(node, text);
  node.replaceChildren(...build().flat().filter((child) => child));
  return true;
}

export const number = (value) => value.toLocaleString("en-US");
export const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const rowName = (row) => `Row ${number(row + 1)}`;
export const labelName = (label) => (label === "?" ? "cannot tell" : label);
