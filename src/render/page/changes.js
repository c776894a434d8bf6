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
 * @param {string} noun @param {Row[]} entries @param {Column<Row>} name @param {(row: Row) => string} words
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
    words: cached((row) => `${words(row)} ${row.arch} ${row.change}`.toLowerCase()),
  });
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
                name,
              )
            : name,
        ),
        resource === "GMEM" && chip("__device__"),
      ],
    ),
    textColumn("Module", ({ module }) => moduleTitle(module)),
    textColumn(
      "Change",
      ({ change }) => change,
      ({ change, copies_before, copies_after }) =>
        chip(change.endsWith("copies") ? `${copies_before} → ${copies_after} copies` : change),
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
      words: (row) =>
        [row.name, moduleTitle(row.module), ...row.new_sources].join(" ").toLowerCase(),
    })
  );
}

/** @param {Diff} diff @param {TargetReport} [report] the later side, where the page has it */
function changesView(diff, report) {
  const { toolkit_before: before, toolkit_after: after, modules, kernels } = diff;
  /** @param {string} title @param {Leaf} table */
  const section = (title, table) => table && el("section", "", el("h2", "", title), table);
  /** @param {KernelChange} kernel */
  const kernelName = ({ name, signature, source, module, mangled, change, was }) => [
    el(
      "div",
      { class: "name", title: name + signature },
      report && change !== "removed"
        ? linkTo(report, { module, kernel: mangled || name }, name)
        : name,
    ),
    el("div", "muted", was ? `${source}, was ${was}` : source),
  ];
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
          textColumn("Module", ({ part }) => part || "device link"),
          ({ part }) => part,
        ),
    ),
    section("Symbols", symbolChanges(diff, report)),
    section(
      "Kernels",
      kernels.length > 0 &&
        figureChanges(
          "kernel",
          kernels,
          textColumn("Kernel", ({ name }) => name, kernelName),
          ({ name, source }) => `${name} ${source}`,
        ),
    ),
    section(
      diff.size?.since_last_pass ? "Device code, since the last passing build" : "Device code",
      diff.size && sizeChanges(diff.size),
    ),
  ];
}
