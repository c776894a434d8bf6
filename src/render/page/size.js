// Where the bytes of device code go: a treemap that zooms, and the same rows as a table.

/** @typedef {"architecture" | "file" | "template" | "kernel"} SizeLevel */
/** @typedef {Bytes & Record<SizeLevel, string> & {symbol: {name: string, signature?: string, mangled?: string}}} SizeLeaf */
/** @typedef {Bytes & {key: string, name: string, mangled?: string, signature?: string, origin: string, leaves: SizeLeaf[]}} SizeGroup */

/** @type {SizeLevel[]} */
const SIZE_LEVELS = ["architecture", "file", "template", "kernel"];
const MOST_TILES = 100;

/** A report with no FATBIN rule has no cells, but knows the machine code of each kernel. */
const sizeLeaves = cached(
  /** @param {TargetReport} report @returns {SizeLeaf[]} */
  (report) => {
    const { size, modules } = report;
    if (!size?.cells.length)
      return modules.flatMap((module) =>
        module.kernels.map((kernel) => ({
          architecture: module.arch,
          symbol: kernel,
          file: fileInModule(report, module, kernel),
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
        symbol,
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
    .map(([key, own]) => ({
      key,
      name: level === "kernel" ? own[0].symbol.name : key,
      signature: level === "kernel" ? own[0].symbol.signature : undefined,
      mangled: level === "kernel" ? own[0].symbol.mangled : undefined,
      origin: "",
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
  const isCode = !inner || inner === "kernel";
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
    const name = group ? group.name : counted(groups.length - MOST_TILES, "other");
    const figure = group && measure === "stored" ? storedText(group) : commas(amounts[i]);
    // The name may wrap, as long as it leaves a line for the figure.
    const lines = Math.max(1, Math.floor((frame.height - 28) / 18));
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
      el(
        "span",
        "caption",
        el("strong", { style: `-webkit-line-clamp:${lines}` }, isCode ? shortName(name) : name),
        el("span", "", figure),
      ),
    );
    return placeIn(tile, frame, whole);
  });
  return el("div", { class: "treemap", "aria-hidden": "true" }, tiles);
}

/**
 * @template {Bytes & {name: string}} Row
 * @param {string} noun @param {Row[]} rows @param {(row: Row) => Content} label @param {boolean} isStored
 * @param {Pick<TableSpec<Row>, "prefix" | "words">} options @param {"stored" | "unpacked"} measure
 * @returns {TableSpec<Row>}
 */
function sizeTable(noun, rows, label, isStored, options, measure = "stored") {
  const total = rows.reduce((sum, row) => sum + row[measure], 0);
  /** @param {string} title @param {"stored" | "unpacked"} key @param {(row: Row) => string} text @returns {Column<Row>} */
  const column = (title, key, text) => ({
    ...figureColumn(title, (/** @type {Row} */ row) => row[key]),
    cell: (row) => el("td", "number", text(row)),
  });
  /** @type {Column<Row>[]} */
  const columns = [
    {
      ...textColumn(
        noun[0].toUpperCase() + noun.slice(1),
        (/** @type {Row} */ { name }) => name,
        label,
      ),
      key: "name",
    },
    column(isStored ? "Stored" : "Machine code", "stored", storedText),
    column("Share", measure, (row) => shareText(row[measure], total)),
  ];
  if (isStored) columns.push(figureColumn("Unpacked", ({ unpacked }) => unpacked));
  // A row such as "(fatbin headers)" is not one of the table's nouns.
  return { noun, counts: "row", rows, columns, ...options };
}

/** All that is inside a row, so that a search for a kernel finds the way to it. @param {SizeGroup} group */
function wordsWithin({ leaves }) {
  const names = new Set(leaves.flatMap((leaf) => [leaf.architecture, leaf.file, leaf.template]));
  return [...names, ...[...new Set(leaves.map(({ symbol }) => symbol))].map(nameWords)].join(" ");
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
  let here = {
    view: "size",
    start: route.start,
    measure: route.measure,
    q: route.q,
    sort: route.sort,
  };
  /** @param {SizeLevel} level @param {string} name */
  const label = (level, name) =>
    level === "template" || level === "kernel" ? nameNode(name) : name;
  const trail = [linkTo(report, here, "All")];
  while (levels.length > 1) {
    const [level] = levels;
    const inside = leaves.filter((leaf) => leaf[level] === route[level]);
    if (inside.length === 0) break;
    leaves = inside;
    here = { ...here, [level]: route[level] };
    trail.push(linkTo(report, here, label(level, route[level] ?? "")));
    levels.shift();
  }
  trail.at(-1)?.setAttribute("aria-current", "location");
  const [level, inner] = levels;
  const groups = sizeGroups(leaves, level, measure);
  if (groups.length === 0) return null;
  /** @param {SizeGroup} group */
  const zoom = ({ key, name }) =>
    inner && linkTo(report, { ...here, [level]: key }, label(level, name));
  const distinction = distinctionsOf(groups);
  /** @param {SizeGroup} group */
  const nameCell = (group) => [
    el("span", "name", zoom(group) ?? label(level, group.name)),
    subline(distinction(group)),
  ];
  const table = sizeTable(level, groups, nameCell, isStored, { words: wordsWithin }, measure);
  const found = foundRows(table).sort((a, b) => b[measure] - a[measure]);
  /** @param {SizeGroup[]} some */
  const bytesOfGroups = (some) => commas(some.reduce((sum, group) => sum + group[measure], 0));
  const outside = { architecture: null, file: null, template: null, page: null };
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
    el(
      "p",
      "level-total",
      found.length < groups.length && `The search finds ${bytesOfGroups(found)} of `,
      groups.some(({ estimated }) => estimated) && measure === "stored" && "~",
      `${bytesOfGroups(groups)} bytes${isStored ? ` ${measure}` : ""}`,
    ),
    sizeMap(found, measure, inner, (group) => zoom(group)?.hash),
    groups.some(({ estimated }) => estimated) &&
      el("p", "muted", "~ marks a sum of shares of compressed images, which are estimates."),
    dataTable(table),
  );
}

/** @param {DeviceSize} size */
function copiesTable({ copies: rows, symbols }) {
  const namesakes = groupBy(symbols, ({ name }) => name);
  /** @param {Copies} row */
  const words = ({ name }) => (namesakes.get(name) ?? [{ name }]).map(nameWords).join(" ");
  /** @type {Column<Copies>[]} */
  const columns = [
    textColumn(
      "Name",
      ({ name }) => name,
      ({ name }) => el("span", "name", nameNode(name)),
    ),
    {
      ...figureColumn("One copy would save", (/** @type {Copies} */ { saves }) => saves.stored),
      cell: ({ saves }) => el("td", "number", storedText(saves)),
    },
    textColumn("Files", ({ files }) => files.join(", ")),
  ];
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
  const view = (noun, rows) =>
    rows.length > 0 &&
    dataTable(
      sizeTable(noun, rows, ({ name }) => el("span", "name", name), true, { prefix: `${noun}-` }),
    );
  const hasNoCells = size.cells.length === 0;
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
    section(
      "Savings",
      adviceBox("They overlap, and so do not add up", size.savings.map(savingNote)),
    ),
    hasNoCells && section("Stored for each architecture", view("architecture", size.by_arch)),
    sizeExplorer(report),
    hasNoCells && notice("A FATBIN rule, or cuda-budget size, attributes every stored byte."),
    section("By kind", view("kind", size.by_kind)),
    section("Copies", size.copies.length > 0 && copiesTable(size)),
  ];
}

/** @param {SizeDiff} diff */
function sizeChanges({ before, after, rows }) {
  /** @typedef {SizeDiff["rows"][number]} Row */
  /** @type {Column<Row>[]} */
  const columns = [
    textColumn(
      "Name",
      ({ name }) => name,
      ({ name, by }) => el("span", "name", by === "kernel" ? nameNode(name) : name),
    ),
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
  const words = (/** @type {Row} */ { name }) => name;
  return el(
    "div",
    "stack",
    el("p", "", `${commas(before)} → ${counted(after, "byte")} stored`),
    dataTable({ noun: "size", prefix: "size-", counts: "change", rows, columns, words }),
  );
}
