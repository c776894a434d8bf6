// What each translation unit brings, before any link.

/** @typedef {{unit: Unit, module: Module, name: string, origin: string, object: string}} FileRow */

const fileRows = cached((/** @type {TargetReport} */ report) =>
  report.modules
    .flatMap((module) =>
      module.units.map((unit) => ({
        unit,
        module,
        name: fileInModule(report, module, unit, unit.source || unit.object),
        origin: `${unit.library} ${module.arch}`,
        object: unit.object,
      })),
    )
    .sort(
      (a, b) =>
        (b.unit.constant ?? 0) - (a.unit.constant ?? 0) ||
        (b.unit.kernels ?? 0) - (a.unit.kernels ?? 0),
    ),
);

/** What the file holds, so that a search for a kernel or a symbol finds it. @param {FileRow} row */
function wordsInFile({ unit, module }) {
  const own = contentsByObject(module).get(unit.object) ?? [];
  const names = own.filter(({ source }) => source === unit.source).map(nameWords);
  return [unit.object, ...names].join(" ");
}

const contentsByObject = cached((/** @type {Module} */ { kernels, constant, global }) =>
  groupBy([...kernels, ...constant.symbols, ...global.symbols], ({ object }) => object),
);

/** @param {TargetReport} report */
function filesView(report) {
  if (fileRows(report).length === 0) return notice("No translation unit was measured on its own.");
  const only = chosenArch(report);
  const rows = fileRows(report).filter(({ module }) => !only || module.arch === only);
  const distinction = distinctionsOf(rows);

  /** A figure that leads to just what it counts. @param {string} title @param {(unit: Unit) => number | null} amount @param {string} view @returns {Column<FileRow>} */
  const linkedColumn = (title, amount, view) => ({
    ...figureColumn(title, (/** @type {FileRow} */ { unit }) => amount(unit)),
    words: ({ unit }) => figureText(amount(unit)),
    cell: ({ unit, module }) => {
      const route = view === "kernels" ? { arch: module.arch } : { module: module.id };
      const file = unitKey(report, module, unit);
      const figure = figureNode(amount(unit));
      return el(
        "td",
        "number",
        amount(unit) ? linkTo(report, { view, file, ...route }, figure) : figure,
      );
    },
  });
  /** @type {Column<FileRow>[]} */
  const columns = [
    textColumn(
      "File",
      ({ name }) => name,
      (row) => [
        el("span", { class: "name", title: row.object }, row.name),
        subline(distinction(row)),
      ],
    ),
    textColumn("Architecture", ({ module }) => module.arch),
    linkedColumn("Constant bytes", (unit) => unit.constant, "bank"),
    linkedColumn("Device bytes", (unit) => unit.global, "data"),
    linkedColumn("Kernels", (unit) => unit.kernels, "kernels"),
    figureColumn("Most registers", ({ unit }) => unit.max_registers),
    figureColumn("Largest frame", ({ unit }) => unit.max_frame),
  ];
  if (rows.some(({ unit }) => unit.library))
    columns.splice(
      1,
      0,
      textColumn("Library", ({ unit }) => unit.library ?? ""),
    );
  return dataTable({
    noun: "file",
    counts: "row",
    rows,
    columns,
    words: wordsInFile,
    controls: archChoice(report),
  });
}
