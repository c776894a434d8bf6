// Looking things up in a report. Nothing here judges: verdicts come from its violations.

/** @param {Target} target */
function titleOf({ target, config }) {
  return config ? `${target} (${config})` : target;
}

/** @param {{part: string, arch: string}} module */
function moduleTitle({ part, arch }) {
  return part ? `${part} on ${arch}` : arch;
}

/** @param {TargetReport} report @param {Module} module */
function moduleName(report, module) {
  return moduleTitle({ part: partOf(report, module), arch: module.arch });
}

const archsOf = cached((/** @type {TargetReport} */ report) =>
  [...new Set(report.modules.map((module) => module.arch))].sort(NATURAL_ORDER.compare),
);

const violationIndex = cached((/** @type {TargetReport} */ report) =>
  groupBy(report.violations, (violation) => violation.module),
);

/** @param {TargetReport} report @param {Module} module @param {Resource} [resource] */
function violationsOf(report, module, resource) {
  const all = violationIndex(report).get(module.id) ?? [];
  return resource ? all.filter((violation) => violation.resource === resource) : all;
}

/** @param {Violation[]} violations @returns {Status} */
function worstStatus(violations) {
  if (violations.some(({ severity }) => severity === "error")) return "fail";
  return violations.length > 0 ? "warn" : "pass";
}

/** A build that stopped early has not passed, whatever was measured so far. @param {TargetReport} report @returns {Status} */
function reportStatus(report) {
  return report.verdict === "pass" && !report.complete ? "unknown" : report.verdict;
}

/** @param {Gauge} gauge @returns {Figure} */
function gaugeFigure(gauge) {
  return gauge.unbounded ? "unbounded" : gauge.used;
}

/** Orders gauges by how near their limit they are. @param {Gauge} gauge */
function fullness({ resource, used, unbounded, limit, hardware_limit }) {
  if (used === null) return unbounded ? 1e18 : 1e17;
  const scale = limit ?? hardware_limit ?? 1;
  return RESOURCES[resource].atLeast ? scale / (used || 1e-9) : used / (scale || 1e-9);
}

/** @typedef {{module: Module, gauge: Gauge, violation?: Violation}} Reading */

/** @param {Reading} a @param {Reading} b */
function worstReadingFirst(a, b) {
  /** @param {Reading} reading */
  const rank = ({ gauge, violation }) =>
    violation ? STATUSES[statusOf(violation)].rank : Number(gauge.limit !== null);
  return rank(b) - rank(a) || fullness(b.gauge) - fullness(a.gauge);
}

/**
 * The one gauge that stands for `modules`. A violation outranks the module's own gauge, which
 * knows nothing of baselines and register caps.
 * @param {TargetReport} report @param {Module[]} modules @param {Resource} resource
 * @returns {Reading | undefined}
 */
function readingOf(report, modules, resource) {
  /** @type {Reading[]} */
  const readings = modules.flatMap((module) => [
    ...violationsOf(report, module, resource).map((violation) => ({
      module,
      violation,
      gauge: { ...violation, unbounded: violation.breach === "unbounded" },
    })),
    ...(module.gauges ?? [])
      .filter((gauge) => gauge.resource === resource)
      .map((gauge) => ({ module, gauge })),
  ]);
  return readings.sort(worstReadingFirst)[0];
}

/** The limit that someone set, if any, and what to call it. @param {Omit<Reading, "module"> | undefined} reading */
function budgetOf(reading) {
  if (!reading || reading.gauge.limit === null) return null;
  const { resource, limit, hardware_limit } = reading.gauge;
  const authority = reading.violation?.authority;
  // Past both a budget and the toolchain's limit, `limit` is the budget.
  if (authority === "toolchain" && limit === (reading.violation?.toolchain_limit ?? hardware_limit))
    return limit === hardware_limit ? null : { limit, word: "cap" };
  if (authority === "baseline") return { limit, word: "baseline allows" };
  return { limit, word: RESOURCES[resource].atLeast ? "at least" : "budget" };
}

/** @param {Diff} diff */
function sinceText({ before }) {
  return before === "baseline" || before === "last passing build" ? `the ${before}` : before;
}

/** What a reader must know before trusting a module's figures. @param {Module} module */
function caveatsOf(module) {
  return [
    module.kind === "unlinked" && "Not linked yet: kernel figures are lower bounds.",
    module.kind !== "unlinked" &&
      module.modelled &&
      "There is no final image, so these figures follow from its inputs.",
    module.code === "ptx" && "PTX only: figures that need machine code are not measured.",
    module.code === "lto" && "LTO objects are measured at the device link.",
    module.code === "tile" && "There is only Tile IR, which the driver compiles at run time.",
  ].filter((text) => text !== false);
}
