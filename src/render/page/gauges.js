// A target's gauges: one row of tiles for each architecture.

/** Shown in the overview even with no budget. @type {Resource[]} */
const HEADLINE_RESOURCES = ["CMEM", "REGS", "SMEM", "STACK"];

/** @param {Violation} violation */
function breachWord({ breach, authority, resource, severity }) {
  if (breach === "unbounded" || breach === "not measured")
    return severity === "error" ? "fails" : "warning";
  if (breach !== "over") return breach;
  if (RESOURCES[resource].atLeast) return "not met";
  return authority === "baseline" ? "grown" : "over";
}

/** @param {Omit<Reading, "module">} reading */
function gaugeBar(reading) {
  const { used, hardware_limit: hardware } = reading.gauge;
  if (used === null) return el("div", "bar void");
  const limit = budgetOf(reading)?.limit;
  const reach = Math.max(used, limit ?? 0);
  // A 1 KiB stack budget would vanish on a scale of 512 KiB, so such a bar is left open-ended.
  const open = hardware === null || (limit !== undefined && reach < hardware / 5);
  if (open && limit === undefined) return el("div", "bar none");
  const scale = open ? reach * 1.25 : Math.max(reach, hardware);
  /** @param {string} kind @param {number} at */
  const tick = (kind, at) => el("i", { class: kind, style: `left:${cssPercent(at, scale)}` });
  return el(
    "div",
    open ? "bar open" : "bar",
    used > 0 && el("b", { style: `width:${cssPercent(used, scale)}` }),
    limit !== undefined && tick("budget", limit),
    !open && used > hardware && tick("hardware", hardware),
  );
}

/** @param {Diff | null} diff @param {Reading} reading */
function changeOf(diff, { module, gauge }) {
  const changes = gauge.kernel
    ? diff?.kernels.filter(({ name }) => name === gauge.kernel)
    : diff?.modules;
  // Overloads share a name, so the figure has to match too.
  return changes
    ?.filter((change) => change.module === module.id)
    .flatMap((change) => change.figures)
    .find(({ resource, after }) => resource === gauge.resource && after === gauge.used);
}

/** @param {Resource} resource @param {Violation | undefined} violation */
function gaugeLabel(resource, violation) {
  const verdict = violation && badge(statusOf(violation), breachWord(violation));
  return el("div", "label", RESOURCES[resource].noun, verdict);
}

/** @param {TargetReport} report @param {Reading} reading */
function gaugeTile(report, reading) {
  const { module, gauge, violation } = reading;
  const { resource, kernel, hardware_limit: hardware } = gauge;
  const budget = budgetOf(reading);
  const change = changeOf(report.history, reading);
  const status = violation && statusOf(violation);
  const ofBank = isBank(resource);
  const route = ofBank
    ? { view: resource === "CMEM" ? "bank" : "data", module: module.id }
    : {
        view: "kernels",
        arch: module.arch,
        sort: resource,
        module: module.id,
        kernel: violation?.mangled ?? kernel,
      };
  const bank = resource === "GMEM" ? module.global : module.constant;
  const symbols = ofBank ? groupBy(bank.symbols, identityOf).size : 0;
  const owner =
    gauge.used !== 0 &&
    (ofBank ? partOf(report, module) || (symbols > 0 && counted(symbols, "symbol")) : kernel);
  const lowerBound = module.kind === "unlinked" && !ofBank && gauge.used !== null;
  const tile = linkTo(
    report,
    route,
    gaugeLabel(resource, violation),
    el(
      "div",
      "value",
      lowerBound && (RESOURCES[resource].atLeast ? "≤" : "≥"),
      el("strong", "", figureNode(gaugeFigure(gauge), resource)),
      gauge.used !== null && el("span", "muted", RESOURCES[resource].unit),
      change && deltaNode(change),
    ),
    gaugeBar(reading),
    el(
      "div",
      "limits",
      el("span", "", budget ? `${budget.word} ${figureText(budget.limit, resource)}` : "no budget"),
      hardware !== null && el("span", "", `max ${figureText(hardware, resource)}`),
    ),
    owner && el("div", { class: "owner", title: owner }, nameNode(owner)),
  );
  const kind = status || (budget ? "pass" : "free");
  return withAttributes(tile, { class: `gauge ${kind}`, "data-resource": resource });
}

/** A limit such as FATBIN is on the target's file, and belongs to no architecture. @param {TargetReport} report */
function wholeTargetGauges(report) {
  const tiles = (report.gauges ?? []).map((gauge) => {
    const { resource, used, limit } = gauge;
    const violation = report.violations.find(
      (each) => each.resource === resource && each.used === used && each.limit === limit,
    );
    const tile = linkTo(
      report,
      { view: "size" },
      gaugeLabel(resource, violation),
      el(
        "div",
        "value",
        el("strong", "", figureNode(used)),
        el("span", "muted", RESOURCES[resource].unit),
      ),
      gaugeBar({ gauge, violation }),
      el("div", "limits", el("span", "", `budget ${figureText(limit)}`)),
    );
    const kind = violation ? statusOf(violation) : "pass";
    return withAttributes(tile, { class: `gauge ${kind}`, "data-resource": resource });
  });
  return (
    tiles.length > 0 &&
    el(
      "div",
      "arch",
      el("div", "arch-name", el("strong", "", "Whole file")),
      el("div", "gauges", tiles),
    )
  );
}

/** @param {TargetReport} report @param {boolean} everything */
function archRows(report, everything) {
  const resources = /** @type {Resource[]} */ (Object.keys(RESOURCES));
  const rows = archsOf(report).map((arch) => {
    const modules = report.modules.filter((module) => module.arch === arch);
    const found = worstStatus(report.violations.filter((v) => (v.arch ?? arch) === arch));
    const readings = resources.flatMap((resource) => readingOf(report, modules, resource) ?? []);
    /** @type {Status} */
    const status = found === "pass" && !report.complete ? "unknown" : found;
    return { arch, modules, status, readings };
  });
  // The same tiles in every row, so that architectures line up.
  const wanted = new Set(HEADLINE_RESOURCES);
  for (const { gauge, violation } of rows.flatMap((row) => row.readings))
    if (everything || violation || gauge.limit !== null) wanted.add(gauge.resource);

  rows.sort((a, b) => STATUSES[b.status].rank - STATUSES[a.status].rank);
  return rows.map(({ arch, modules, status, readings }) =>
    el(
      "div",
      { class: "arch", "data-arch": arch },
      el(
        "div",
        "arch-name",
        el("strong", "", arch),
        badge(status, status === "unknown" ? "Incomplete" : undefined),
        el("span", "muted", [...new Set(modules.map(({ kind }) => kind))].join(", ")),
        modules.length > 1 && el("span", "muted", `fullest of ${commas(modules.length)}`),
      ),
      el(
        "div",
        "gauges",
        readings
          .filter(({ gauge }) => wanted.has(gauge.resource))
          .map((reading) => gaugeTile(report, reading)),
      ),
    ),
  );
}
