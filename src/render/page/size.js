// Where the bytes of device code go: a treemap that zooms, and the same rows as a table.

/** @typedef {"architecture" | "file" | "template" | "kernel"} SizeLevel */
/** @typedef {Bytes & Record<SizeLevel, string>} SizeLeaf */
/** @typedef {Bytes & {name: string, leaves: SizeLeaf[]}} SizeGroup */

/** @type {SizeLevel[]} */
const SIZE_LEVELS = ["architecture", "file", "template", "kernel"];
const MOST_TILES = 100;

/** A report with no FATBIN rule has no cells, but knows the machine code of each kernel. */
const sizeLeaves = cached(
  /** @param {TargetReport} report @returns {SizeLeaf[]} */
  ({ size, modules }) => {
    if (!size?.cells.length)
      return modules.flatMap(({ arch, kernels }) =>
        kernels.map((kernel) => ({
          architecture: arch,
          file: originText(kernel),
          template: kernel.name.replace(/<.*>/s, ""),
          kernel: kernel.name + kernel.signature,
          stored: kernel.code ?? 0,
          unpacked: kernel.code ?? 0,
        })),
      );
    return size.cells.map((cell) => {
      const { name, library } = size.by_file[cell.file];
      const symbol = size.symbols[cell.symbol];
      return {
        stored: cell.stored,
        unpacked: cell.unpacked,
        estimated: cell.estimated,
        architecture: size.by_arch[cell.arch].name,
        file: library && size.by_library.length > 1 ? `${library}: ${name}` : name,
        template: size.by_kernel[symbol.row].name,
        kernel: symbol.name + (symbol.signature ?? ""),
      };
    });
  },
);

/** @param {SizeLeaf[]} leaves @param {"stored" | "unpacked"} measure */
function sumOfLeaves(leaves, measure) {
  return leaves.reduce((sum, leaf) => sum + leaf[measure], 0);
}

/** @param {SizeLeaf[]} leaves @param {SizeLevel} level @param {"stored" | "unpacked"} measure @returns {SizeGroup[]} */
function sizeGroups(leaves, level, measure) {
  return [...groupBy(leaves, (leaf) => leaf[level])]
    .map(([name, own]) => ({
      name,
      leaves: own,
      stored: sumOfLeaves(own, "stored"),
      unpacked: sumOfLeaves(own, "unpacked"),
      estimated: level !== "architecture" && own.some(({ estimated }) => estimated),
    }))
    .filter((group) => group.unpacked > 0)
    .sort((a, b) => b[measure] - a[measure]);
}

/** @param {Bytes} bytes */
function storedText({ stored, estimated }) {
  return (estimated ? "~" : "") + commas(stored);
}

/**
 * The tiles are for the eye and the pointer. The table below has the same links for everyone else.
 * @param {SizeGroup[]} groups @param {"stored" | "unpacked"} measure
 * @param {SizeLevel | undefined} inner @param {(group: SizeGroup) => string | undefined} addressFor
 */
function sizeMap(groups, measure, inner, addressFor) {
  /** The last amount stands for all that are too many to draw. @param {SizeGroup[]} all @param {number} most */
  const amountsOf = (all, most) =>
    [
      ...all.slice(0, most).map((group) => group[measure]),
      all.slice(most).reduce((sum, group) => sum + group[measure], 0),
    ].filter((amount) => amount > 0);
  const whole = { x: 0, y: 0, width: innerWidth < 700 ? 360 : 1200, height: 420 };
  const amounts = amountsOf(groups, MOST_TILES);
  const tiles = treemapFrames(amounts, whole).map((frame, i) => {
    const group = i < MOST_TILES ? groups[i] : undefined;
    const name = group?.name ?? counted(groups.length - MOST_TILES, "other");
    const figure = group && measure === "stored" ? storedText(group) : commas(amounts[i]);
    const own = { ...frame, x: 0, y: 0 };
    const parts = group && inner ? amountsOf(sizeGroups(group.leaves, inner, measure), 20) : [];
    const tile = el(
      "a",
      {
        class: `tile colour-${group ? i % 8 : 8}`,
        href: group && addressFor(group),
        tabindex: -1,
        title: `${name}: ${figure} bytes`,
      },
      treemapFrames(parts, own).map((part) => placeIn(el("span", "part"), part, own)),
      el("span", "caption", el("strong", "", name), el("span", "", figure)),
    );
    return placeIn(tile, frame, whole);
  });
  return el("div", { class: "treemap", "aria-hidden": "true" }, tiles);
}

/**
 * @template {Bytes & {name: string}} Row
 * @param {string} noun @param {Row[]} rows @param {(row: Row) => Content} label @param {boolean} isStored
 */
function sizeTable(noun, rows, label, isStored) {
  const total = rows.reduce((sum, { stored }) => sum + stored, 0);
  /** @param {string} title @param {(row: Row) => string} text @returns {Column<Row>} */
  const byStored = (title, text) => ({
    ...figureColumn(title, (/** @type {Row} */ row) => row.stored),
    cell: (row) => el("td", "number", text(row)),
  });
  /** @type {Column<Row>[]} */
  const columns = [
    textColumn(
      noun[0].toUpperCase() + noun.slice(1),
      ({ name }) => name,
      (row) => el("span", "name", label(row)),
    ),
    byStored(isStored ? "Stored" : "Machine code", storedText),
    byStored("Share", ({ stored }) => shareText(stored, total)),
  ];
  if (isStored) columns.push(figureColumn("Unpacked", ({ unpacked }) => unpacked));
  const words = (/** @type {Row} */ { name }) => name.toLowerCase();
  return dataTable({ noun, prefix: `${isStored ? "" : "code-"}${noun}-`, rows, columns, words });
}

/** @param {TargetReport} report */
function sizeExplorer(report) {
  const route = currentRoute();
  const isStored = Boolean(report.size?.cells.length);
  const measure = route.measure === "unpacked" ? "unpacked" : "stored";
  const start = SIZE_LEVELS.find((level) => level === route.start) ?? SIZE_LEVELS[0];
  const levels = SIZE_LEVELS.slice(SIZE_LEVELS.indexOf(start));
  let leaves = sizeLeaves(report);
  /** @type {Route} */
  let here = { view: "size", start: route.start, measure: route.measure };
  const trail = [linkTo(report, here, "All")];
  while (levels.length > 1) {
    const [level] = levels;
    const inside = leaves.filter((leaf) => leaf[level] === route[level]);
    if (inside.length === 0) break;
    leaves = inside;
    here = { ...here, [level]: route[level] };
    trail.push(linkTo(report, here, route[level]));
    levels.shift();
  }
  trail.at(-1)?.setAttribute("aria-current", "location");
  const [level, inner] = levels;
  const groups = sizeGroups(leaves, level, measure);
  if (groups.length === 0) return null;
  /** @param {SizeGroup} group */
  const zoom = ({ name }) => inner && linkTo(report, { ...here, [level]: name }, name);
  const outside = { architecture: null, file: null, template: null };
  return el(
    "section",
    "stack",
    el("h2", "", isStored ? "Where the bytes go" : "Machine code of the kernels"),
    el(
      "div",
      "size-controls",
      el("nav", { class: "trail", "aria-label": "Zoom" }, joined(trail, " › ")),
      choice("Start from", SIZE_LEVELS, start, (option) => adjust({ ...outside, start: option })),
      isStored &&
        choice("Area", ["stored", "unpacked"], measure, (option) => adjust({ measure: option })),
    ),
    sizeMap(groups, measure, inner, (group) => zoom(group)?.hash),
    groups.some(({ estimated }) => estimated) &&
      el("p", "muted", "~ marks a sum of shares of compressed images, which are estimates."),
    sizeTable(level, groups, (group) => zoom(group) ?? group.name, isStored),
  );
}

/** @param {Copies[]} rows */
function copiesTable(rows) {
  /** @type {Column<Copies>[]} */
  const columns = [
    textColumn(
      "Name",
      ({ name }) => name,
      ({ name }) => el("span", "name", name),
    ),
    {
      ...figureColumn("One copy would save", (/** @type {Copies} */ { saves }) => saves.stored),
      cell: ({ saves }) => el("td", "number", storedText(saves)),
    },
    textColumn("Files", ({ files }) => files.join(", ")),
  ];
  const words = (/** @type {Copies} */ { name, files }) => [name, ...files].join(" ").toLowerCase();
  return dataTable({ noun: "symbol", prefix: "copy-", rows, columns, words });
}

/** @param {Saving} saving @returns {Note} */
function savingNote({ change, cost, saves, basis }) {
  const figure = saves === null ? "not tried" : `saves ${counted(saves, "byte")} (${basis})`;
  return { at: null, text: `${change}: ${figure}\n${cost}` };
}

/** @param {TargetReport} report */
function sizeView(report) {
  const { size, gauges = [] } = report;
  if (!size) return [notice("This report holds no sizes."), sizeExplorer(report)];
  /** @param {string} title @param {Leaf} content */
  const section = (title, content) => content && el("section", "", el("h2", "", title), content);
  /** @param {string} noun @param {SizeRow[]} rows */
  const view = (noun, rows) => rows.length > 0 && sizeTable(noun, rows, ({ name }) => name, true);
  const isOutline = size.cells.length === 0;
  const budgets = gauges.map(({ used, limit }) => `${figureText(used)} of ${figureText(limit)}`);
  return [
    el(
      "section",
      "",
      facts([
        ["Stored", counted(size.stored, "byte")],
        ["Unpacked", counted(size.unpacked, "byte")],
        ["Budget", budgets.join("; ")],
        ["With host code", counted(size.file_bytes, "byte")],
      ]),
    ),
    isOutline && section("Stored for each architecture", view("architecture", size.by_arch)),
    sizeExplorer(report),
    isOutline && notice("A FATBIN rule, or cuda-budget size, attributes every stored byte."),
    section("By kind", view("kind", size.by_kind)),
    section("Copies", size.copies.length > 0 && copiesTable(size.copies)),
    section(
      "Savings",
      adviceBox("They overlap, and so do not add up", size.savings.map(savingNote)),
    ),
  ];
}

/** @param {SizeDiff} diff */
function sizeChanges({ before, after, rows }) {
  /** @typedef {SizeDiff["rows"][number]} Row */
  /** @type {Column<Row>[]} */
  const columns = [
    textColumn("Name", ({ name }) => name),
    textColumn("By", ({ by }) => by),
    figureColumn("Before", (row) => row.before ?? 0),
    figureColumn("After", (row) => row.after ?? 0),
    {
      ...figureColumn("Bytes", (/** @type {Row} */ row) => (row.after ?? 0) - (row.before ?? 0)),
      cell: (row) =>
        el(
          "td",
          "number",
          deltaNode({ resource: "FATBIN", before: row.before ?? 0, after: row.after ?? 0 }),
        ),
    },
  ];
  const words = (/** @type {Row} */ { by, name }) => `${by} ${name}`.toLowerCase();
  return el(
    "div",
    "stack",
    el("p", "", `${commas(before)} → ${counted(after, "byte")} stored`),
    dataTable({ noun: "size", prefix: "size-", counts: "change", rows, columns, words }),
  );
}
