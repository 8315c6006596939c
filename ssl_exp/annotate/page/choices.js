// What can be chosen for a row: in which order, with which key, and what Enter takes.

const FEW = 10;
const LIKELIEST = 5;
const DIGITS = [..."1234567890"];

const fold = (text) =>
  text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/[\s_-]+/g, " ").trim();
const alphabet = new Intl.Collator(undefined, { numeric: true }).compare;

/** Of few classes, each keeps its key. The class "0" or "3 stars" gets its own digit. */
function fixedKeys(classes) {
  const keys = new Map();
  const free = new Set(DIGITS);
  for (const name of classes) if (/^\d(?!\d)/.test(name) && free.delete(name[0])) keys.set(name, name[0]);
  const rest = [...free];
  for (const name of classes) if (!keys.has(name)) keys.set(name, rest.shift());
  return keys;
}

/** 0 for the very name, more for a looser match, and null for none. */
function distance(name, typed) {
  const words = typed.split(" ");
  if (name === typed) return 0;
  if (words.every((word) => ` ${name}`.includes(` ${word}`))) return 1;
  return name.includes(typed) ? 2 : null;
}

function filtered(classes, typed, probabilities) {
  const rank = (name) => (fold(name).startsWith(typed) ? 0 : 1);
  const likelihood = (name) => probabilities.get(name) ?? 0;
  return classes
    .map((name) => ({ name, far: distance(fold(name), typed) }))
    .filter(({ far }) => far !== null)
    .sort((a, b) =>
      a.far - b.far || likelihood(b.name) - likelihood(a.name) ||
      rank(a.name) - rank(b.name) || alphabet(a.name, b.name))
    .map(({ name }) => name);
}

/**
 * Groups of choices, each `{style, title, choices}`, and `preset`, the choice that Enter takes.
 * A choice is `{label, key, probability, note, isNew}`.
 */
export function classChoices({ classes, card, text, isNaming, isOpen }) {
  const typed = fold(text);
  const known = ([name]) => classes.includes(name);
  const probabilities = new Map((card.likeliest ?? []).filter(known));
  const leaders = (card.doubt ? [card.label, card.doubt.rival] : card.label ? [card.label] : [...probabilities.keys()])
    .filter((name) => classes.includes(name));
  const isFew = classes.length <= FEW;
  const keys = isFew && !isNaming ? fixedKeys(classes) : new Map();
  const choice = (label, key = keys.get(label)) => ({
    label,
    key,
    probability: probabilities.get(label),
    note: label === card.label ? "current" : label === card.doubt?.rival ? "likeliest other" : "",
  });
  // Where a digit may be part of what is being typed, it is no key.
  const areDigitsFree = !isNaming && !classes.some((name) => (typed ? /\d/ : /^\d/).test(name));
  const numbered = (name, place) => choice(name, (areDigitsFree && DIGITS[place]) || null);

  if (text.trim()) {
    const names = filtered(classes, typed, probabilities);
    const found = names.map((name, place) => (isFew && areDigitsFree ? choice(name) : numbered(name, place)));
    const same = found.find(({ label }) => fold(label) === typed);
    const fresh = same ? [] : [{ label: text.trim(), isNew: true }];
    // While the first classes are being named, "spam" is a new one, not short for "not spam".
    const isName = isNaming || (isOpen && isFew && !names.some((name) => fold(name).startsWith(typed)));
    const choices = isName ? [...fresh, ...found] : [...found, ...fresh];
    // A slip of the finger must not add a class to those that the table has settled.
    const preset = found.length || isNaming || isOpen ? choices[0] : null;
    return { groups: [{ style: "lines", choices }], preset };
  }
  if (isNaming) return { groups: [], preset: null };
  if (isFew) {
    const choices = classes.map((name) => choice(name));
    const preset = choices.find(({ label }) => label === leaders[0]);
    return { groups: [{ style: "tiles", choices }], preset };
  }
  const first = leaders.slice(0, LIKELIEST).map(numbered);
  const others = classes.filter((name) => !first.some(({ label }) => label === name)).sort(alphabet);
  const groups = [
    { style: "lines", choices: first },
    { style: "index", choices: others.map((label) => ({ label })) },
  ];
  return { groups, preset: first[0] };
}
