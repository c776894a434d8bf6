// An opened kernel: who is behind each of its figures, and where it stands in occupancy.

/** @param {Violation} violation @param {string} [subject] */
function breachBadge(violation, subject = "") {
  const { limit, resource } = violation;
  const words = subject + breachWord(violation);
  return badge(
    statusOf(violation),
    limit === null ? words : `${words}; limit ${figureText(limit, resource)}`,
  );
}

/**
 * @param {Build} build @param {Resource} resource @param {Figure} figure
 * @param {Share[] | undefined} shares @param {Content} [remark]
 */
function breakdown(build, resource, figure, shares, remark) {
  const { kernel, violations } = build;
  const violation = violations.find((each) => each.resource === resource);
  const isChain = resource === "REGS" || resource === "STACK";
  const largest = (shares ?? []).reduce((most, { amount }) => Math.max(most, amount ?? 0), 0);
  /** @param {Share} share @param {number} i @param {Share[]} all */
  const step = (share, i, all) => {
    const repeats =
      resource === "STACK" &&
      figure === "unbounded" &&
      i === all.length - 1 &&
      all.findIndex(({ name }) => name === share.name) < i;
    return el(
      "li",
      share.amount === largest ? "largest" : "",
      el(
        "span",
        "name",
        isChain && i > 0 && "↳ ",
        nameNode(share.name),
        share.call && chip(`${share.call} call`),
        repeats && chip("again"),
        share.function && share.function !== kernel.name && chip(`in ${shortName(share.function)}`),
      ),
      place(share.declared_at ?? share.source) ?? el("span"),
      el("span", "number", figureNode(share.amount)),
      el("i", { style: `width:${cssPercent(share.amount ?? 0, largest)}` }),
    );
  };
  return el(
    "section",
    { class: "breakdown", "data-resource": resource },
    el(
      "h4",
      "",
      RESOURCES[resource].noun,
      el("strong", "", rangeNodes([build], resource)),
      violation && breachBadge(violation),
    ),
    shares && el("ol", "", shares.map(step)),
    !(shares && resource === "SMEM") && traced(build, resource),
    !shares &&
      tracedRows(build, resource).length === 0 &&
      Boolean(figure) &&
      figure !== "unbounded" &&
      el("p", "muted", "All in the kernel itself, with what was inlined into it."),
    remark && el("p", "muted", remark),
  );
}

/** @param {Occupancy} occupancy @param {number | null} [wanted] */
function nextStepText({ next_percent, shed_registers, shed_shared }, wanted = null) {
  if (next_percent === undefined) return "There is no higher step at this block size.";
  const shed = [
    shed_registers && counted(shed_registers, "register"),
    shed_shared && `${counted(shed_shared, "byte")} of shared memory`,
  ];
  const step = `${shed.filter(Boolean).join(" and ")} to reach ${commas(next_percent)}%`;
  return wanted !== null && next_percent < wanted
    ? `The next step is not enough for ${commas(wanted)}%: it sheds ${step}.`
    : `Shed ${step}.`;
}

/** @param {OccupancyCurve} curve @param {number} registers @param {Occupancy} occupancy */
function occupancyPlot(curve, registers, occupancy) {
  const [left, right, top, bottom] = [46, 410, 24, 170];
  /** @param {number} count */
  const x = (count) => left + ((right - left) * Math.min(count, 256)) / 256;
  /** @param {number} percent */
  const y = (percent) => bottom - ((bottom - top) * percent) / 100;
  const steps = curve.steps
    .map((step) => `V${y(Math.min(step.percent, occupancy.ceiling))}H${x(step.registers)}`)
    .join("");
  const first = y(Math.min(curve.steps[0]?.percent ?? 0, occupancy.ceiling));
  /** @param {string} kind @param {number} count @param {number} percent @param {number} lift */
  const marker = (kind, count, percent, lift) => {
    const anchor = count > 205 ? "end" : count > 170 ? "middle" : "start";
    return svg(
      "g",
      { class: kind },
      svg("circle", { cx: x(count), cy: y(percent), r: 5 }),
      svg(
        "text",
        {
          x: x(count) + 8,
          y: y(percent) - lift,
          "text-anchor": anchor,
        },
        `${kind}: ${commas(percent)}% at ${count}`,
      ),
    );
  };
  const { percent, next_percent: next, shed_registers: shed = 0 } = occupancy;
  const label = `Occupancy by registers: ${commas(percent)}% at ${registers}. ${nextStepText(occupancy)}`;
  return svg(
    "svg",
    { class: "occupancy", viewBox: "0 0 424 208", role: "img", "aria-label": label },
    [0, 25, 50, 75, 100].flatMap((level) => [
      svg("path", { class: "grid", d: `M${left} ${y(level)}H${right}` }),
      svg("text", { x: left - 6, y: y(level) + 4, "text-anchor": "end" }, `${level}%`),
    ]),
    [0, 32, 64, 96, 128, 160, 192, 224, 255].map((count) =>
      svg("text", { x: x(count), y: bottom + 16, "text-anchor": "middle" }, String(count)),
    ),
    svg(
      "text",
      { x: (left + right) / 2, y: bottom + 33, "text-anchor": "middle" },
      "registers per thread",
    ),
    svg("path", { class: "area", d: `M${left} ${bottom}${steps}V${bottom}Z` }),
    svg("path", { class: "curve", d: `M${left} ${first}${steps}` }),
    // Where the steps are close, the upper label moves out of the lower one's way.
    next !== undefined &&
      marker("next", registers - shed, next, Math.max(8, 22 - (y(percent) - y(next)))),
    marker("now", registers, percent, 9),
  );
}

/** @param {Build} build */
function occupancySection(build) {
  const { occupancy, registers, max_threads_per_block: largest, block_limited_by } = build.kernel;
  const missed = build.violations.find(({ resource }) => resource === "OCCUPANCY");
  const curve = build.module.occupancy_curves?.find(
    ({ threads }) => threads === occupancy?.threads,
  );
  return el(
    "section",
    { class: "breakdown", "data-resource": "OCCUPANCY" },
    el("h4", "", "Occupancy", el("strong", "", rangeNodes([build], "OCCUPANCY"))),
    occupancy && [
      el("p", "remedy", nextStepText(occupancy, missed?.limit)),
      curve && registers !== null && occupancyPlot(curve, registers, occupancy),
      el(
        "p",
        "muted",
        `${counted(occupancy.blocks, "block")} of ${commas(occupancy.threads)} threads per multiprocessor`,
        occupancy.dynamic_shared
          ? `, each with ${commas(occupancy.dynamic_shared)} bytes of dynamic shared memory`
          : "",
        `; limited by ${occupancy.limited_by}. Largest block: ${figureText(largest)} (${block_limited_by ?? "hardware"}).`,
      ),
    ],
  );
}

/** @param {Build} build */
function warningsSection(build) {
  const warnings = build.kernel.perf_warnings ?? [];
  if (warnings.length === 0) return null;
  return el(
    "section",
    { class: "breakdown", "data-resource": "PERF_WARNINGS" },
    el("h4", "", RESOURCES.PERF_WARNINGS.noun, el("strong", "", commas(warnings.length))),
    warnings.map(({ text }) => el("p", "muted", text)),
  );
}

/** @param {Launch} launch */
function launchText({ block, dynamic_shared: shared, occupancy, resident_blocks, ...launch }) {
  const extents = block.map((extent) => (extent === null ? "?" : commas(extent)));
  while (extents.length > 1 && extents.at(-1) === "1") extents.pop();
  const sizes = [
    `${launch.cooperative ? "cooperative blocks" : "blocks"} of ${extents.join(" × ")} threads`,
    shared !== 0 && `${shared === null ? "?" : commas(shared)} bytes of dynamic shared memory`,
  ];
  const outcome = launch.fault
    ? ": it cannot work here"
    : occupancy === null
      ? ""
      : `: occupancy ${commas(occupancy)}%, ${counted(resident_blocks ?? 0, "block")} per multiprocessor`;
  return `${launch.function ? `${shortName(launch.function)} launches` : "It is launched with"} ${sizes.filter(Boolean).join(" and ")}${outcome}.`;
}

/** @param {Build} build */
function launchesSection(build) {
  const texts = [...new Set((build.kernel.launches ?? []).map(launchText))];
  if (texts.length === 0) return null;
  return el(
    "section",
    { class: "breakdown", "data-resource": "LAUNCH_ERRORS" },
    el("h4", "", "Launches", el("strong", "", commas(texts.length))),
    texts.map((text) => el("p", "muted", text)),
  );
}

/** A finding covers several architectures, but its words hold for the one that leads it. @param {TargetReport} report @param {Build} build */
function findingsOn(report, { kernel, module }) {
  const all = report.findings.filter(
    ({ mangled, archs }) => mangled === kernel.mangled && archs.includes(module.arch),
  );
  const own = all.filter((finding) => finding.module === module.id);
  const other = report.modules.find(({ id }) => id === all[0]?.module);
  const notes = own.flatMap((finding) => finding.notes);
  return [
    own.map(({ summary }) => el("p", "summary", summary)),
    own.length === 0 &&
      other && [notice(`The advice for this kernel is under ${moduleName(report, other)}.`)],
    [
      adviceBox(
        "The change that caused it",
        notes.filter(({ topic }) => topic === "cause"),
      ),
      adviceBox(
        "What to do",
        notes.filter(({ topic }) => !topic),
      ),
    ],
  ].flat();
}

/** @param {TargetReport} report @param {Build} build */
function buildDetail(report, build) {
  const { kernel } = build;
  const stackRemark = [
    kernel.stack_state === "may be low" && "The true figure may be higher.",
    kernel.uses_alloca && "It also takes stack with alloca.",
  ]
    .filter(Boolean)
    .join(" ");
  const figures = [
    breakdown(
      build,
      "REGS",
      kernel.registers,
      kernel.register_chain,
      kernel.register_cap !== undefined && `Capped at ${kernel.register_cap}.`,
    ),
    breakdown(build, "STACK", stackOf(kernel), kernel.stack_path, stackRemark),
    breakdown(build, "SMEM", kernel.shared, kernel.shared_variables),
    kernel.spill_stores !== 0 &&
      breakdown(
        build,
        "SPILLS",
        kernel.spill_stores,
        kernel.spill_functions,
        kernel.spill_loads !== null && `Spill loads: ${commas(kernel.spill_loads)}.`,
      ),
    kernel.literals !== 0 &&
      breakdown(build, "LITERALS", kernel.literals, kernel.literal_functions),
    tracedRows(build, "CODE").length > 0 &&
      breakdown(build, "CODE", kernel.code ?? null, undefined),
  ].filter((section) => section !== false);
  /** @param {HTMLElement} section */
  const isAtFault = (section) => Number(section.querySelector("h4 .badge") !== null);
  const causes = [
    ...findingsOn(report, build),
    fixesSection(build),
    ...figures.sort((a, b) => isAtFault(b) - isAtFault(a)),
    warningsSection(build),
    launchesSection(build),
  ];
  const source = sourceSection(kernel);
  return source
    ? el("div", "split", source, el("div", "stack", causes, occupancySection(build)))
    : el("div", "split", el("div", "stack", causes), occupancySection(build));
}

/** Every figure on every architecture. Its rows choose the one that the detail is for. @param {TargetReport} report @param {KernelRow} row @param {Build} shown @param {(arch: string) => void} choose */
function archTable(report, row, shown, choose) {
  const resources = kernelColumns(report).shown;
  const lines = [...row.builds].map(([arch, build]) => {
    const status = statusOfBuilds([build]);
    const state = {
      "aria-pressed": String(build === shown),
      "data-control": `detail:${row.id}:${arch}`,
      "data-arch": arch,
    };
    const press = button(state, [status !== "pass" && statusMark(status), arch], () =>
      choose(arch),
    );
    return el(
      "tr",
      build === shown ? "chosen" : "",
      el("th", { scope: "row" }, press),
      resources.map((resource) => figureCell([build], resource, `${resource}:${arch}`)),
    );
  });
  const titles = resources.map((resource) => el("th", "number", RESOURCES[resource].noun));
  const body = el("tbody", "", lines);
  return scroller(
    "By architecture",
    el(
      "table",
      "by-arch",
      el("thead", "", el("tr", "", el("th", "", "Detail for"), titles)),
      oneTabStop(body, all("button", body), "ArrowUp", "ArrowDown"),
    ),
  );
}

/** @param {TargetReport} report @param {KernelRow} row @param {Build} build @param {(arch: string) => void} choose */
function kernelDetail(report, row, build, choose) {
  const { kernel, module, violations } = build;
  const declared = [...row.builds.values()].map((each) => each.kernel.declared_at).find(Boolean);
  const link = { kernel: kernel.mangled, module: module.id, open: null, page: null };
  return el(
    "div",
    { class: "kernel-detail", "data-arch": module.arch },
    el(
      "header",
      "",
      declared && copyablePlace(declared),
      copyButton(`name:${row.id}`, "Copy name", () => shortName(kernel.name)),
      copyButton(`link:${row.id}`, "Copy link", () => shareableAddress(link)),
    ),
    el(
      "div",
      "whole-name",
      el("code", "signature", kernel.name + kernel.signature),
      kernel.mangled !== kernel.name && el("code", "muted", kernel.mangled),
    ),
    row.builds.size > 1 && archTable(report, row, build, choose),
    el(
      "header",
      "",
      el("h3", "", `On ${module.arch}`),
      violations.map((each) => breachBadge(each, `${RESOURCES[each.resource].noun}: `)),
    ),
    buildDetail(report, build),
  );
}
