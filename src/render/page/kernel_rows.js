// A target's kernels, each with its builds for the architectures, and which of them the route opens.

/** @typedef {{kernel: Kernel, module: Module, violations: Violation[]}} Build a kernel on one architecture */
/**
 * @typedef {object} KernelRow
 * @property {string} id names it in the address
 * @property {Kernel} kernel
 * @property {Map<string, Build>} builds by architecture
 * @property {string} origin
 * @property {string} distinction what tells it from rows that read alike
 */

/** Registers and what follows from them come first. @returns {Resource[]} */
function kernelResources() {
  const every = Object.keys(RESOURCES).filter((resource) => RESOURCES[resource].perKernel);
  const ofLaunch = every.filter((resource) => RESOURCES[resource].atLeast).reverse();
  return [...new Set([...every.slice(0, 1), ...ofLaunch, ...every])];
}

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

/** Whether the true figure may be worse. @param {Build} build @param {Resource} resource */
function isBound({ kernel, module }, resource) {
  return (
    (module.kind === "unlinked" && resource !== "PARAMS") ||
    (resource === "STACK" && kernel.stack_state === "may be low") ||
    (resource === "SPILLS" && kernel.spill_stores_at_most !== undefined)
  );
}

/** @param {Build[]} builds @param {Resource} [resource] */
function statusOfBuilds(builds, resource) {
  const violations = builds.flatMap((build) => build.violations);
  return worstStatus(violations.filter((each) => !resource || each.resource === resource));
}

const kernelRows = cached((/** @type {TargetReport} */ report) => {
  /** @type {Map<string, KernelRow>} */
  const rows = new Map();
  const modules = [...report.modules].sort((a, b) => NATURAL_ORDER.compare(a.arch, b.arch));
  for (const module of modules) {
    const violations = groupBy(violationsOf(report, module), ({ mangled }) => mangled);
    const part = partOf(report, module);
    for (const kernel of module.kernels) {
      let key = `${kernel.mangled}\n${part}\n${kernel.object}`;
      // Static kernels of different files can have one name in one module.
      while (rows.get(key)?.builds.has(module.arch)) key += "\n";
      const row = rows.get(key) ?? {
        id: fingerprint(key),
        kernel,
        builds: new Map(),
        origin:
          fileInModule(report, module, kernel) +
          (kernel.toolkit ? " (toolkit; exempt from limits)" : ""),
        distinction: "",
      };
      const own = violations.get(kernel.mangled) ?? [];
      row.builds.set(module.arch, { kernel, module, violations: own });
      rows.set(key, row);
    }
  }
  const named = [...rows.values()].map((row) => {
    const { name, mangled, signature, object } = row.kernel;
    return { row, name, mangled, signature, object, origin: row.origin };
  });
  const distinction = distinctionsOf(named);
  for (const each of named) each.row.distinction = distinction(each);
  return [...rows.values()];
});

/** The row that a link names, by the kernel's whole, short or mangled name. @param {KernelRow[]} rows */
function linkedKernel(rows) {
  const { kernel: wanted, module: id } = currentRoute();
  if (!wanted) return undefined;
  const named = rows.filter(({ kernel: { name, mangled, signature } }) =>
    [mangled, name, name + signature, shortName(name)].includes(wanted),
  );
  return (
    named.find(({ builds }) => [...builds.values()].some(({ module }) => module.id === id)) ??
    named[0]
  );
}

/**
 * The open rows by their ids, each with the architecture that was chosen for it, if one was.
 * The route lists them as `open=id id.sm_90`, and may name one more with `kernel` and `module`.
 * @param {KernelRow | undefined} linked @returns {Map<string, string | undefined>}
 */
function openKernels(linked) {
  const { open, module: id } = currentRoute();
  const entries = (open?.split(" ") ?? []).map((entry) => entry.split("."));
  const opened = new Map(
    entries.map(([row, arch]) => [row, /** @type {string | undefined} */ (arch)]),
  );
  const build = linked && [...linked.builds.values()].find(({ module }) => module.id === id);
  if (linked) opened.set(linked.id, build?.module.arch);
  return opened;
}

/** @param {Map<string, string | undefined>} opened @returns {Route} */
function routeOpening(opened) {
  const open = [...opened].map(([row, arch]) => (arch ? `${row}.${arch}` : row)).join(" ");
  return { view: "kernels", open, kernel: null, module: null };
}

/** The build that was chosen for the row, or for the table, or else its worst. @param {KernelRow} row @param {(string | undefined)[]} archs */
function buildToShow({ builds }, ...archs) {
  /** @param {Build} build */
  const rank = (build) => STATUSES[statusOfBuilds([build])].rank;
  return (
    archs.map((arch) => builds.get(arch ?? "")).find(Boolean) ??
    [...builds.values()].sort((a, b) => rank(b) - rank(a))[0]
  );
}
