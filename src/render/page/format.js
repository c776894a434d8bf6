// Figures, verdicts and locations, as every view shows them.

/** Whether the figure is a sum of symbols. @param {Resource | null} resource */
function isBank(resource) {
  return resource !== null && RESOURCES[resource].isBank;
}

/** @typedef {Verdict | "unknown"} Status */

/** Each status has a shape as well as a colour. */
const STATUSES = {
  fail: { rank: 3, mark: "✕", word: "Fail" },
  warn: { rank: 2, mark: "▲", word: "Warning" },
  unknown: { rank: 1, mark: "?", word: "Not measured" },
  pass: { rank: 0, mark: "✓", word: "Pass" },
};

// A fixed locale, so that figures match the terminal's.
const NUMBERS = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2 });
const NATURAL_ORDER = new Intl.Collator("en", { numeric: true });

/** @param {number} value */
function commas(value) {
  // Most figures are small, and a search spells out every one.
  return Number.isInteger(value) && value < 1000 ? String(value) : NUMBERS.format(value);
}

/** @param {string} noun */
function plural(noun) {
  return noun.replace(/y$/, "ie") + "s";
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${commas(count)} ${count === 1 ? noun : plural(noun)}`;
}

/** @param {Figure} figure @param {Resource} [resource] */
function figureText(figure, resource) {
  if (typeof figure !== "number") return figure ?? "not measured";
  return commas(figure) + (resource === "OCCUPANCY" ? "%" : "");
}

/** @param {Figure} figure @param {Resource} [resource] */
function figureNode(figure, resource) {
  const kind = typeof figure !== "number" ? "no-figure" : figure === 0 ? "zero" : "";
  return el("span", kind, figureText(figure, resource));
}

/** @param {number} part @param {number | null} whole */
function shareText(part, whole) {
  if (!whole) return "";
  const percent = (100 * part) / whole;
  return percent > 0 && percent < 1 ? "<1%" : `${Math.round(percent)}%`;
}

/** Null where either side is not a number. @param {FigureChange} change */
function differenceOf({ before, after }) {
  return typeof before === "number" && typeof after === "number" ? after - before : null;
}

/** @param {FigureChange} change */
function deltaNode(change) {
  const difference = differenceOf(change);
  if (!difference) return null;
  const worse = difference > 0 !== Boolean(RESOURCES[change.resource].atLeast);
  const text = (difference > 0 ? "+" : "−") + commas(Math.abs(difference));
  const title = `${worse ? "worse" : "better"}: was ${figureText(change.before)}`;
  return el("span", { class: `delta ${worse ? "worse" : "better"}`, title }, text);
}

/** @param {{severity: Severity}} item @returns {Status} */
function statusOf({ severity }) {
  return severity === "error" ? "fail" : "warn";
}

/** @param {Status} status @param {string} [word] */
function badge(status, word = STATUSES[status].word) {
  const mark = el("span", { "aria-hidden": "true" }, STATUSES[status].mark);
  return el("span", `badge ${status}`, mark, word);
}

/** @param {Status} status */
function statusMark(status) {
  const { mark, word } = STATUSES[status];
  return el(
    "span",
    { class: `mark ${status}`, role: "img", "aria-label": word, title: word },
    mark,
  );
}

/** @param {string} text */
function chip(text) {
  return el("span", "chip", text);
}

/** @param {string | null | undefined} at */
function place(at) {
  return at ? el("code", "place", at) : null;
}

/** Lines that start with `+` are added, and those with `-` are removed. @param {string[]} lines */
function diffNode(lines) {
  /** @param {string} line */
  const kind = (line) => ({ "+": "added", "-": "removed", "@": "muted" })[line[0]] ?? "";
  return el(
    "pre",
    { class: "diff", tabindex: 0 },
    lines.map((line) => el("span", kind(line), `${line}\n`)),
  );
}

/** @param {Quote | undefined} quote */
function quoteNode(quote) {
  return quote && el("code", "source", quote.text.trim());
}

/** A note's first line is the cause, and the rest is an edit or the remedy. @param {Note} note */
function noteNode({ at, text, quote }) {
  const [cause, ...rest] = text.split("\n");
  const edit = rest.filter((line) => /^[-+|] /.test(line));
  const remedy = rest.filter((line) => !edit.includes(line));
  return el(
    "div",
    "note",
    at && copyablePlace(at),
    el("p", "", cause),
    edit.length > 0 ? diffNode(edit.map((line) => line.replace(/^\|/, " "))) : quoteNode(quote),
    remedy.length > 0 && el("p", "remedy", remedy.join("\n")),
  );
}

/** @param {string} title @param {Note[]} notes */
function adviceBox(title, notes) {
  return (
    notes.length > 0 &&
    el("div", "advice", el("h4", "", title), el("div", "notes", notes.map(noteNode)))
  );
}

/** @param {Content[]} content */
function notice(...content) {
  return el("p", "notice", ...content);
}

/** Pairs with no value are left out. @param {[string, Content][]} pairs */
function facts(pairs) {
  return el(
    "dl",
    "facts",
    pairs.flatMap(([term, value]) => (value ? [el("dt", "", term), el("dd", "", value)] : [])),
  );
}
