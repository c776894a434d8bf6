// A diff: a target's changes since its baseline or last pass, or the output of `cuda-budget diff`.

/** What came or went has only one side, and the other must not read as "not measured". @param {FigureChange} figure @param {string} change */
function changeNode(figure, change) {
  const { resource, before, after } = figure;
  const oneSided = change === "new" || change === "removed";
  return el(
    "span",
    "change",
    el("span", "muted", RESOURCES[resource].noun.toLowerCase()),
    oneSided
      ? figureNode(change === "new" ? after : before, resource)
      : [figureNode(before, resource), "→", figureNode(after, resource), deltaNode(figure)],
  );
}

/** @param {SymbolChange} symbol */
function copiesText({ change, copies_before, copies_after, bytes_before, bytes_after }) {
  const [copies, bytes] =
    change === "removed" ? [copies_before, bytes_before] : [copies_after, bytes_after];
  const each = bytes % copies === 0 ? ` of ${counted(bytes / copies, "byte")}` : "";
  if (change.endsWith("copies")) return `${copies_before} → ${copies_after} copies${each}`;
  return copies > 1 ? `${change}, ${commas(copies)} copies${each}` : change;
}

/** Orders changes with the largest growth, in proportion, first. @param {{change: string, figures: FigureChange[]}} entry */
function growthOf({ change, figures }) {
  if (change !== "changed") return change === "removed" ? -1e18 : 0;
  return Math.max(
    -1e17,
    ...figures.map((figure) => {
      if (figure.after === "unbounded") return 1e18;
      const growth = (differenceOf(figure) ?? 0) / (Number(figure.before) || 1);
      return RESOURCES[figure.resource].atLeast ? -growth : growth;
    }),
  );
}

/**
 * @template {ModuleChange | KernelChange} Row
 * @param {string} noun @param {Row[]} entries @param {Column<Row>} name @param {(row: Row) => string} [words]
 */
function figureChanges(noun, entries, name, words) {
  /** @type {Column<Row>[]} */
  const columns = [
    name,
    textColumn("Architecture", ({ arch }) => arch),
    textColumn(
      "Change",
      ({ change }) => change,
      ({ change }) => chip(change),
    ),
    {
      key: "growth",
      title: "Figures",
      text: true,
      order: (row) => -growthOf(row),
      cell: ({ figures, change }) =>
        el(
          "td",
          "text",
          figures.map((figure) => changeNode(figure, change)),
        ),
    },
  ];
  const rows = sortedBy(entries, columns[3], false);
  return dataTable({
    noun,
    prefix: `${noun}-`,
    counts: "change",
    rows,
    columns,
    words,
  });
}

/** A diff has no mangled names of symbols, but the report around it does. */
const mangledSymbols = cached((/** @type {TargetReport} */ { modules }) => {
  const symbols = modules.flatMap(({ constant, global }) => [
    ...constant.symbols,
    ...global.symbols,
  ]);
  return new Map(symbols.map(({ name, mangled }) => [name, mangled]));
});

/** @param {Diff} diff @param {TargetReport} [report] */
function kernelChanges({ kernels }, report) {
  const rows = kernels.map((kernel) => {
    // A module's id is its target, its part if it has one, and its architecture.
    const part = kernel.module
      .split(":")
      .slice(1, -1)
      .filter((name) => name !== kernel.source);
    const origin = [kernel.source, ...part].filter(Boolean).join(", ");
    return { ...kernel, origin };
  });
  const distinction = distinctionsOf(rows);
  /** @param {typeof rows[number]} row */
  const nameOf = (row) => {
    const { name, module, mangled, change, was, origin } = row;
    const route = { module, kernel: mangled || name };
    return [
      el(
        "div",
        "name",
        report && change !== "removed" ? linkTo(report, route, nameNode(name)) : nameNode(name),
      ),
      subline(distinction(row)),
      subline([origin, was && `was ${shortName(was)}`].filter(Boolean).join(", ")),
    ];
  };
  const name = textColumn(
    "Kernel",
    (/** @type {typeof rows[number]} */ row) => shortName(row.name),
    nameOf,
  );
  return figureChanges("kernel", rows, name, (row) => `${nameWords(row)} ${row.was ?? ""}`);
}

/** @param {Diff} diff @param {TargetReport} [report] */
function symbolChanges(diff, report) {
  const rows = diff.modules.flatMap((module) =>
    module.symbols.map((symbol) => ({
      ...symbol,
      module,
      growth: symbol.bytes_after - symbol.bytes_before,
    })),
  );
  rows.sort((a, b) => Math.abs(b.growth) - Math.abs(a.growth));
  /** @type {Column<typeof rows[number]>[]} */
  const columns = [
    textColumn(
      "Symbol",
      ({ name }) => name,
      ({ name, resource, module, copies_after }) => [
        el(
          "span",
          "name",
          report && copies_after > 0
            ? linkTo(
                report,
                {
                  view: resource === "GMEM" ? "data" : "bank",
                  module: module.module,
                  symbol: name,
                },
                nameNode(name),
              )
            : nameNode(name),
        ),
        resource === "GMEM" && chip("__device__"),
      ],
    ),
    textColumn("Module", ({ module }) => moduleTitle(module)),
    textColumn(
      "Change",
      ({ change }) => change,
      (row) => chip(copiesText(row)),
    ),
    figureColumn("Before", ({ bytes_before }) => bytes_before),
    figureColumn("After", ({ bytes_after }) => bytes_after),
    {
      key: "bytes",
      title: "Bytes",
      order: ({ growth }) => growth,
      cell: ({ resource, bytes_before: before, bytes_after: after }) =>
        el("td", "number", deltaNode({ resource, before, after }) ?? "0"),
    },
    textColumn("New in", ({ new_sources }) => new_sources.join(", ")),
  ];
  return (
    rows.length > 0 &&
    dataTable({
      noun: "symbol",
      prefix: "symbol-",
      counts: "change",
      rows,
      columns,
      words: ({ name }) => nameWords({ name, mangled: report && mangledSymbols(report).get(name) }),
    })
  );
}

/** @param {Diff} diff @param {TargetReport} [report] the later side, where the page has it */
function changesView(diff, report) {
  const { toolkit_before: before, toolkit_after: after, modules, kernels } = diff;
  /** @param {string} title @param {Leaf} table */
  const section = (title, table) => table && el("section", "", el("h2", "", title), table);
  return [
    before &&
      after &&
      before !== after &&
      notice(
        `The toolkit changed from CUDA ${before} to ${after}, which can move figures on its own.`,
      ),
    modules.length + kernels.length === 0 && !diff.size && notice("No change."),
    section(
      "Modules",
      modules.length > 0 &&
        figureChanges(
          "module",
          modules,
          textColumn(
            "Module",
            ({ part }) => part || "device link",
            ({ part, was }) => [
              part || "device link",
              subline(was !== undefined && `was ${was || "the device link"}`),
            ],
          ),
        ),
    ),
    section("Symbols", symbolChanges(diff, report)),
    section("Kernels", kernels.length > 0 && kernelChanges(diff, report)),
    section(
      diff.size?.since_last_pass ? "Device code, since the last passing build" : "Device code",
      diff.size && sizeChanges(diff.size),
    ),
  ];
}
