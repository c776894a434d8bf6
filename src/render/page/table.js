// A table to sort and search. Only one page of it is ever in the document, which is what keeps
// tens of thousands of rows quick. Its keys in the route are `q`, `sort` and `page`.

const PAGE_ROWS = 50;

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} key names it in the address
 * @property {string} title
 * @property {(row: Row) => string | number | undefined} order undefined sorts last either way
 * @property {(row: Row) => HTMLElement} [cell] absent where `parts` has the cells
 * @property {(row: Row) => string} [words] the text of the cell, where drawing it to find out is slow
 * @property {boolean} [text] aligned left and sorted from A; others start with the largest
 * @property {boolean} [lowFirst] `order` is the figure negated
 * @property {Column<Row>[]} [parts] columns under this heading, with keys like `key:part`
 */

/**
 * @template Row
 * @typedef {object} TableSpec
 * @property {string} noun what a row is
 * @property {Row[]} rows in the order to show until a heading is pressed
 * @property {Column<Row>[]} columns
 * @property {(row: Row) => string} [words] what a search looks in, beside all that the row shows
 * @property {string} [prefix] of its keys in the address, where a view has several tables
 * @property {string} [counts] what to count rows as, where one `noun` can have several
 * @property {Content} [controls]
 * @property {Row} [reveal] unless the route names a page, show the one that has this row
 * @property {(row: Row, line: HTMLTableRowElement, page: string) => Content} [expand] draws a row as several
 * @property {Content} [footer] rows below every page
 */

/** Wide tables scroll sideways on their own, by keyboard too. @param {string} label @param {HTMLElement} table */
function scroller(label, table) {
  return el("div", { class: "scroller", role: "group", "aria-label": label, tabindex: 0 }, table);
}

/** Where its columns do not fit, a table puts each row's figures below its name, with their titles. Other tables say that they scroll. */
function stackWideTables() {
  const frames = all(".data-table > .frame");
  for (const frame of frames.filter((each) => each.scrollWidth > each.clientWidth + 1))
    frame.classList.add("stacked");
  for (const box of all(".scroller").filter((each) => each.scrollWidth > each.clientWidth + 1))
    box.classList.add("overflows");
}

/** What has no number sorts above every number: it needs attention first. @param {Figure} figure */
function figureOrder(figure) {
  return typeof figure === "number" ? figure : figure ? 1e18 : 1e17;
}

/** @template Row @param {Row[]} rows @param {Pick<Column<Row>, "order" | "text">} column @param {boolean} reversed */
function sortedBy(rows, column, reversed) {
  const sign = Boolean(column.text) === reversed ? -1 : 1;
  return rows
    .map((row) => ({ row, key: column.order(row) }))
    .sort(({ key: a }, { key: b }) => {
      if (a === undefined || b === undefined)
        return Number(a === undefined) - Number(b === undefined);
      return sign * (typeof a === "string" ? NATURAL_ORDER.compare(a, String(b)) : a - Number(b));
    })
    .map(({ row }) => row);
}

/** A part that is not shown, such as another architecture, leaves the order to its whole. @template Row @param {Column<Row>[]} columns @param {string} sort */
function sortOf(columns, sort) {
  const reversed = sort.startsWith("-");
  const key = sort.slice(Number(reversed));
  const column =
    columns.flatMap(({ parts }) => parts ?? []).find((part) => part.key === key) ??
    columns.find((each) => each.key === key.split(":")[0]);
  return { column, reversed };
}

/** @type {Map<string, {basis: string, value: any}>} */
const lastResults = new Map();

/** Saves computing again what follows from an unchanged `basis`. @template T @param {string} slot @param {unknown[]} basis @param {() => T} compute @returns {T} */
function reused(slot, basis, compute) {
  const key = JSON.stringify(basis);
  if (lastResults.get(slot)?.basis !== key) lastResults.set(slot, { basis: key, value: compute() });
  return lastResults.get(slot)?.value;
}

/** The rows that the route's search finds, in its order. @template Row @param {TableSpec<Row>} spec */
function foundRows({ rows, columns, words, prefix = "" }) {
  const route = currentRoute();
  // Which rows there are, and what they show, follows from the rest of the route.
  const basis = Object.entries(route)
    .filter(([key, value]) => value && !/(^|-)(q|sort|page|open|row|theme)$/.test(key))
    .sort();
  const leaves = columns.flatMap((column) => column.parts ?? [column]);
  const sort = route[`${prefix}sort`] ?? "";
  const { column, reversed } = sortOf(columns, sort);
  const order = reused(`${prefix}order`, [basis, sort], () =>
    column
      ? sortedBy([...rows.keys()], { ...column, order: (i) => column.order(rows[i]) }, reversed)
      : [...rows.keys()],
  );
  const matches = matcherFor(route[`${prefix}q`] ?? "");
  if (!matches) return order.map((i) => rows[i]);
  const index = reused(`${prefix}words`, [basis, leaves.map(({ key }) => key)], () =>
    rows.map((row) => wordsOfRow(leaves, row, words?.(row) ?? "")),
  );
  const found = order.filter((i) => matches(index[i]));
  const isNamed = nameMatcherFor(route[`${prefix}q`] ?? "");
  const named = isNamed ? found.filter((i) => isNamed(index[i])) : [];
  return (named.length > 0 ? named : found).map((i) => rows[i]);
}

/** @template Row @param {Column<Row>[]} columns @param {string} prefix @param {(changes: Route) => void} restart */
function tableHead(columns, prefix, restart) {
  const key = `${prefix}sort`;
  const { column: sorted, reversed } = sortOf(columns, currentRoute()[key] ?? "");
  /** @param {Column<Row>} column @param {Attributes} attributes */
  const heading = (column, attributes) => {
    const rising = Boolean(column.text || column.lowFirst) !== reversed;
    return el(
      "th",
      {
        class: column.text ? "text" : "number",
        scope: "col",
        "aria-sort": column === sorted && (rising ? "ascending" : "descending"),
        ...attributes,
      },
      button(
        { "data-sort": column.key, "data-control": `${key}:${column.key}` },
        column.title,
        () => restart({ [key]: column === sorted && !reversed ? `-${column.key}` : column.key }),
      ),
    );
  };
  const parts = columns.flatMap((column) => column.parts ?? []);
  const tiers = columns.map((column) =>
    heading(
      column,
      column.parts
        ? { class: "tier", colspan: column.parts.length, scope: "colgroup" }
        : { rowspan: parts.length > 0 && 2 },
    ),
  );
  const head = el(
    "thead",
    "",
    el("tr", "", tiers),
    parts.length > 0 &&
      el(
        "tr",
        "parts",
        parts.map((part) => heading(part, {})),
      ),
  );
  return oneTabStop(head, all("button", head));
}

/** Each cell but the first knows its title, for when the table is stacked. @template Row @param {string} kind @param {Column<Row>[]} columns @param {Row} row */
function tableRow(kind, columns, row) {
  const cells = columns.map(({ cell, title }, i) => {
    const drawn = cell?.(row);
    return drawn && withAttributes(drawn, { "data-title": i > 0 && title });
  });
  return el("tr", kind, cells);
}

/** @param {string} prefix @param {number} page @param {number} count */
function pager(prefix, page, count) {
  /** @param {string} name @param {string} label @param {number} to */
  const turn = (name, label, to) =>
    button(
      { "data-control": prefix + name, disabled: to < 1 || (to - 1) * PAGE_ROWS >= count },
      label,
      () => adjust({ [`${prefix}page`]: String(to) }, `${prefix}first row`),
    );
  const range = [(page - 1) * PAGE_ROWS + 1, Math.min(page * PAGE_ROWS, count)].map(commas);
  return el(
    "div",
    "pager",
    turn("previous", "← Previous", page - 1),
    el("span", "muted", `${range.join("–")} of ${commas(count)}`),
    turn("next", "Next →", page + 1),
  );
}

/** @param {string} noun @param {string} prefix @param {(changes: Route) => void} restart */
function searchBox(noun, prefix, restart) {
  const label = `Search ${plural(noun)}`;
  const box = el("input", {
    type: "search",
    placeholder: label,
    "aria-label": label,
    "data-control": `${prefix}q`,
    spellcheck: "false",
  });
  box.value = currentRoute()[`${prefix}q`] ?? "";
  box.addEventListener("input", () => restart({ [`${prefix}q`]: box.value }));
  return box;
}

/** @template Row @param {TableSpec<Row>} spec */
function dataTable(spec) {
  const { noun, columns, prefix = "", reveal } = spec;
  const leaves = columns.flatMap((column) => column.parts ?? [column]);
  const found = foundRows(spec);
  const revealed = Math.floor(Math.max(0, reveal ? found.indexOf(reveal) : 0) / PAGE_ROWS) + 1;
  const lastPage = Math.max(1, Math.ceil(found.length / PAGE_ROWS));
  const page = Math.min(routeNumber(`${prefix}page`) ?? revealed, lastPage);
  /** A new search or order starts at the top. @param {Route} changes */
  const restart = (changes) => adjust({ ...changes, [`${prefix}page`]: reveal ? "1" : null });

  const lines = found.slice((page - 1) * PAGE_ROWS, page * PAGE_ROWS).flatMap((row, i) => {
    const line = tableRow("row", leaves, row);
    if (i === 0) line.dataset.control = `${prefix}first row`;
    return spec.expand ? spec.expand(row, line, String(page)) : line;
  });
  const nothing = el("td", { class: "empty", colspan: leaves.length }, `No ${noun} matches.`);
  const tally = el(
    "span",
    { class: "tally muted", role: "status" },
    found.length < spec.rows.length && `${commas(found.length)} of `,
    counted(spec.rows.length, spec.counts ?? noun),
  );
  const table = el(
    "table",
    { "aria-label": plural(noun) },
    tableHead(columns, prefix, restart),
    el("tbody", "", lines.length > 0 ? lines : el("tr", "", nothing)),
    spec.footer && el("tfoot", "", spec.footer),
  );
  return el(
    "div",
    { class: "card data-table", "data-table": noun },
    el("div", "toolbar", searchBox(noun, prefix, restart), tally, spec.controls),
    el("div", "frame", table),
    lastPage > 1 && pager(prefix, page, found.length),
  );
}

/** @template Row @param {string} title @param {(row: Row) => string} text @param {(row: Row) => Content} [draw] @returns {Column<Row>} */
function textColumn(title, text, draw = text) {
  return {
    key: title.toLowerCase(),
    title,
    text: true,
    order: text,
    cell: (row) => el("td", "text", draw(row)),
  };
}

/** @template Row @param {string} title @param {(row: Row) => Figure} figure @returns {Column<Row>} */
function figureColumn(title, figure) {
  return {
    key: title.toLowerCase(),
    title,
    order: (row) => figureOrder(figure(row)),
    cell: (row) => el("td", "number", figureNode(figure(row))),
  };
}

/** A smaller line below a cell's main text. @param {Leaf} text */
function subline(text) {
  return text && el("div", "subline", " ", text);
}
