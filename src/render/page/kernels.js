// The table of kernels, with the architectures side by side.

/** @typedef {{kernel: Kernel, module: Module, violations: Violation[]}} Build a kernel on one architecture */
/** @typedef {{kernel: Kernel, builds: Map<string, Build>, status: Status, words: string}} KernelRow */

/** Registers and what follows from them come first. @type {[Resource, (kernel: Kernel) => Figure][]} */
const KERNEL_FIGURES = (() => {
  const all = Object.keys(RESOURCES).filter((resource) => RESOURCES[resource].perKernel);
  const ofLaunch = all.filter((resource) => RESOURCES[resource].atLeast).reverse();
  const ordered = new Set([...all.slice(0, 1), ...ofLaunch, ...all]);
  return [...ordered].map((resource) => [resource, (kernel) => kernelFigure(kernel, resource)]);
})();

/** @param {Kernel} kernel @param {Resource} resource @returns {Figure} */
function kernelFigure(kernel, resource) {
  if (resource === "OCCUPANCY") return kernel.occupancy?.percent ?? null;
  if (resource === "STACK") return stackOf(kernel);
  if (resource === "PERF_WARNINGS") {
    // A warning that names no function may be another kernel's.
    const warnings = kernel.perf_warnings;
    return warnings?.every((warning) => warning.function !== null) ? warnings.length : null;
  }
  return Reflect.get(kernel, RESOURCES[resource].field) ?? null;
}

/** @param {Kernel} kernel @returns {Figure} */
function stackOf(kernel) {
  return kernel.stack_state === "unbounded" ? "unbounded" : kernel.stack;
}

const kernelRows = cached((/** @type {TargetReport} */ report) => {
  /** @type {Map<string, KernelRow>} */
  const rows = new Map();
  for (const module of report.modules) {
    const violations = groupBy(violationsOf(report, module), ({ mangled }) => mangled);
    for (const kernel of module.kernels) {
      let key = `${kernel.mangled}\n${module.part}`;
      // Static kernels of different files can have one name in one module.
      while (rows.get(key)?.builds.has(module.arch)) key += "\n";
      const words = `${kernel.name} ${kernel.source} ${kernel.library ?? ""}`.toLowerCase();
      const row = rows.get(key) ?? { kernel, builds: new Map(), status: "pass", words };
      const build = { kernel, module, violations: violations.get(kernel.mangled) ?? [] };
      row.builds.set(module.arch, build);
      if (row.status !== "fail" && build.violations.length > 0)
        row.status = worstStatus(build.violations);
      rows.set(key, row);
    }
  }
  return [...rows.values()].sort(
    (a, b) =>
      STATUSES[b.status].rank - STATUSES[a.status].rank ||
      (b.kernel.registers ?? 0) - (a.kernel.registers ?? 0),
  );
});

/** @param {Build} build @param {Resource} resource @param {Figure} figure */
function boundedFigure({ kernel, module }, resource, figure) {
  const partial =
    (module.kind === "unlinked" && resource !== "PARAMS") ||
    (resource === "STACK" && kernel.stack_state === "may be low") ||
    (resource === "SPILLS" && kernel.spill_stores_at_most !== undefined);
  const sign = RESOURCES[resource].atLeast ? "≤" : "≥";
  return [partial && typeof figure === "number" && sign, figureNode(figure, resource)];
}

/** @param {string[]} archs @param {Resource} resource @param {(kernel: Kernel) => Figure} figureOf @returns {Column<KernelRow>} */
function resourceColumn(archs, resource, figureOf) {
  /** Larger is worse, so that the first press on a heading brings the trouble to the top. @param {Build | undefined} build */
  const badness = (build) => {
    if (!build) return undefined;
    const figure = figureOf(build.kernel);
    return typeof figure === "number" && RESOURCES[resource].atLeast
      ? -figure
      : figureOrder(figure);
  };
  const lowFirst = RESOURCES[resource].atLeast;
  const parts = archs.map((arch, i) => ({
    key: `${resource}:${arch}`,
    title: arch,
    lowFirst,
    order: (/** @type {KernelRow} */ row) => badness(row.builds.get(arch)),
    cell: (/** @type {KernelRow} */ row) => {
      const build = row.builds.get(arch);
      const status = worstStatus(build?.violations.filter((v) => v.resource === resource) ?? []);
      const kind = `number ${i === 0 ? "first" : ""} ${status === "pass" ? "" : status}`;
      return el(
        "td",
        { class: kind, "data-figure": `${resource}:${arch}` },
        status !== "pass" && statusMark(status),
        build
          ? boundedFigure(build, resource, figureOf(build.kernel))
          : el("span", { class: "muted", title: `not built for ${arch}` }, "–"),
      );
    },
  }));
  /** @param {KernelRow} row */
  const order = (row) =>
    Math.max(...archs.map((arch) => badness(row.builds.get(arch)) ?? -Infinity));
  return { key: resource, title: RESOURCES[resource].noun, lowFirst, order, parts };
}

/** @param {KernelRow[]} rows @param {Route} route */
function linkedKernel(rows, { kernel: name, module: id }) {
  const named = rows.filter(({ kernel }) => kernel.mangled === name || kernel.name === name);
  return (
    named.find(({ builds }) => [...builds.values()].some(({ module }) => module.id === id)) ??
    named[0]
  );
}

/** @param {TargetReport} report */
function kernelsView(report) {
  const route = currentRoute();
  const everyArch = archsOf(report);
  const only = everyArch.find((arch) => arch === route.arch);
  const archs = only ? [only] : everyArch;
  const rows = kernelRows(report).filter(({ builds }) => !only || builds.has(only));
  const caveats = [...new Set(report.modules.flatMap(caveatsOf))].map((text) => notice(text));
  const seenAll =
    report.complete &&
    report.gaps.length === 0 &&
    report.modules.every(({ code }) => code !== "lto");
  if (kernelRows(report).length === 0)
    return el(
      "div",
      "stack",
      caveats,
      notice(seenAll ? "There are no kernels." : "The kernels were not measured."),
    );

  const linked = route.kernel ? linkedKernel(rows, route) : undefined;
  const opened = new Set([linked]);
  // A column of zeros takes room from the architectures, so a sentence stands in for it.
  const idle = KERNEL_FIGURES.filter(([, figureOf]) =>
    report.modules.every(
      ({ kind, kernels }) =>
        kind !== "unlinked" &&
        kernels.every(
          (kernel) =>
            figureOf(kernel) === 0 &&
            kernel.stack_state !== "may be low" &&
            kernel.spill_stores_at_most === undefined,
        ),
    ),
  );
  const figures = KERNEL_FIGURES.filter((figure) => !idle.includes(figure));

  /** @param {KernelRow} row */
  const nameCell = ({ kernel, status }) =>
    el(
      "th",
      { class: "kernel", scope: "row" },
      el(
        "button",
        { type: "button", title: kernel.name + kernel.signature },
        status !== "pass" && statusMark(status),
        el("span", "name", kernel.name),
      ),
      el("span", "muted", originText(kernel), kernel.toolkit && " (toolkit; exempt from limits)"),
    );

  /** @param {KernelRow} row @param {HTMLTableRowElement} line */
  const expand = (row, line) => {
    const detail = el("tr", "detail");
    const draw = () => {
      detail.hidden = !opened.has(row);
      line.querySelector("button")?.setAttribute("aria-expanded", String(!detail.hidden));
      fill(
        detail,
        !detail.hidden &&
          el("td", { colspan: line.cells.length }, kernelDetail(report, row, route.module)),
      );
    };
    line.addEventListener("click", () => {
      if (!opened.delete(row)) opened.add(row);
      const [{ module }] = row.builds.values();
      const link = { kernel: row.kernel.mangled, module: module.id };
      remember({ view: "kernels", ...(opened.has(row) ? link : { kernel: null, module: null }) });
      draw();
    });
    line.classList.toggle("linked", row === linked);
    draw();
    return [line, detail];
  };

  return el(
    "div",
    "stack",
    caveats,
    route.kernel && !linked && notice(`No kernel '${route.kernel}' in ${titleOf(report)}.`),
    dataTable({
      noun: "kernel",
      rows,
      expand,
      reveal: linked,
      words: ({ words }) => words,
      columns: [
        {
          key: "name",
          title: "Kernel",
          text: true,
          order: ({ kernel }) => kernel.name,
          cell: nameCell,
        },
        ...figures.map(([resource, figureOf]) => resourceColumn(archs, resource, figureOf)),
      ],
      controls:
        everyArch.length > 1 &&
        choice("Architecture", ["all", ...everyArch], only ?? "all", (arch) => adjust({ arch })),
    }),
    el(
      "p",
      "muted",
      "Sizes are in bytes. ",
      idle.length > 0 &&
        `Zero in every kernel: ${idle.map(([resource]) => RESOURCES[resource].noun.toLowerCase()).join(", ")}.`,
    ),
  );
}
