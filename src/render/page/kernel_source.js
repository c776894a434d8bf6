// A kernel's source, with the registers that are live at each line, its spills and its stack.

/** @param {LineActivity} line */
function touchesText({ constants, memory, double_precision: doubles }) {
  const accesses = (memory ?? []).flatMap(({ space, loads, stores, atomics }) => [
    loads && counted(loads, `${space} load`),
    stores && counted(stores, `${space} store`),
    atomics && counted(atomics, `${space} atomic`),
  ]);
  return [
    constants && `reads ${constants.join(" and ")}`,
    ...accesses,
    doubles && `${commas(doubles)} in double precision`,
  ]
    .filter(Boolean)
    .join("; ");
}

/** @param {string} at */
function fileAndLine(at) {
  const colon = at.lastIndexOf(":");
  return { file: at.slice(0, colon), number: Number(at.slice(colon + 1)) };
}

/** Scrolls the source that is shown beside `from` to a line, and marks it. @param {Element} from @param {string} at */
function showSourceLine(from, at) {
  const rows = all("[data-line]", from.closest(".kernel-detail") ?? from);
  for (const row of rows) row.classList.toggle("lit", row.dataset.line === at);
  rows.find((row) => row.dataset.line === at)?.scrollIntoView({ block: "nearest" });
}

/** A place that leads to its line, if the kernel's source has that. @param {Kernel} kernel @param {string | undefined} at */
function sourceLink({ trace }, at) {
  if (!at || !trace?.lines.some((line) => line.at === at)) return place(at);
  const link = button("to-source", el("code", "", at), () => showSourceLine(link, at));
  return link;
}

/** @param {Kernel} kernel */
function sourceSection({ trace }) {
  const lines = trace?.lines ?? [];
  if (lines.length === 0) return null;
  const peak = lines.reduce((most, { live = 0 }) => Math.max(most, live), 0);
  /** @type {[string, "registers" | "spill_stores" | "stack"][]} */
  const figures = [
    ["fills", "registers"],
    ["spills", "spill_stores"],
    ["stack", "stack"],
  ];
  const columns = figures.filter(([, key]) => lines.some((line) => line[key]));
  /** @param {number | undefined} amount */
  const cell = (amount) => (amount ? commas(amount) : "");
  /** @param {LineActivity} line @param {number} i @param {LineActivity[]} own */
  const rowsOf = (line, i, own) => {
    const { number } = fileAndLine(line.at);
    const touches = touchesText(line);
    const row = el(
      "tr",
      { "data-line": line.at, class: line.live === peak && "peak" },
      el(
        "td",
        { class: "number live", style: `--share:${cssPercent(line.live ?? 0, peak)}` },
        cell(line.live),
      ),
      columns.map(([title, key]) =>
        el("td", title === "stack" ? "number" : `number ${title}`, cell(line[key])),
      ),
      el("td", "number muted", String(number)),
      el(
        "td",
        { class: "code", style: `--indent:${line.indent ?? 0}` },
        el("code", "", line.text),
        touches && el("span", "muted", touches),
      ),
    );
    const isAfterGap = i > 0 && fileAndLine(own[i - 1].at).number + 1 < number;
    return isAfterGap
      ? [el("tr", "gap", el("td", { colspan: row.cells.length }, "⋯")), row]
      : [row];
  };
  const titles = ["live", ...columns.map(([title]) => title), "line"];
  const files = [...groupBy(lines, ({ at }) => fileAndLine(at).file)].map(([file, own]) =>
    el(
      "tbody",
      "",
      el("tr", "file", el("th", { colspan: titles.length + 1, scope: "rowgroup" }, file)),
      own.flatMap(rowsOf),
    ),
  );
  const head = el(
    "tr",
    "",
    titles.map((title) => el("th", "number", title)),
    el("th", "", "source"),
  );
  return el(
    "section",
    "annotated",
    el("h4", "", "Source"),
    el(
      "p",
      "muted",
      "“Live” is the most registers in use while a line runs. “Fills” is how many of those at the peak the line has filled. Spills and stack are in bytes.",
    ),
    el(
      "div",
      { class: "listing", role: "group", "aria-label": "Source", tabindex: 0 },
      el("table", "lines", el("thead", "", head), files),
    ),
  );
}

/** A long listing opens at the line that fills the most, or else at its peak. */
function scrollListingsToTheirCause() {
  for (const listing of all(".listing")) {
    /** @param {HTMLElement} cell */
    const amount = (cell) => Number(cell.textContent?.replace(",", ""));
    const [cell] = all("td.fills, .peak .live", listing).sort(
      (a, b) => Number(b.matches(".fills")) - Number(a.matches(".fills")) || amount(b) - amount(a),
    );
    listing.scrollTop = (cell?.offsetTop ?? 0) - listing.clientHeight / 2;
  }
}
