// What stands beside a kernel's source: what holds each figure, and the fixes that were tried.

/** @param {Kernel} kernel @param {WhereRow} row @param {number} largest */
function whereItem(kernel, row, largest) {
  const [first, ...callers] = row.at;
  const inlined = row.inlined ?? row.functions?.[0];
  const label = row.variable ? `${row.variable}${row.extents ?? ""}` : row.what;
  const details = [
    row.declared_at && el("span", "", "declared at ", sourceLink(kernel, row.declared_at)),
    first && label && el("span", "", "at ", sourceLink(kernel, first)),
    inlined && `in ${shortName(inlined)}`,
    callers.length > 0 && `from ${callers.join(", ")}`,
    row.inside && `calls ${row.inside}`,
    row.unrolled && "in an unrolled loop",
    row.held_across && `held across ${row.held_across}${row.held_at ? ` at ${row.held_at}` : ""}`,
    row.role !== undefined && `in the role of ${row.role}`,
    row.before !== undefined && `was ${commas(row.before)}`,
  ];
  return el(
    "li",
    row.amount === largest ? "largest" : "",
    el("span", "name", label ?? sourceLink(kernel, first)),
    el("span", "number", commas(row.amount)),
    el("div", "subline", joined(details)),
    !kernel.trace && row.text !== undefined && el("code", "source", row.text),
    el("i", { style: `width:${cssPercent(row.amount, largest)}` }),
  );
}

/** A block or an occupancy that is missed has the rows of whatever holds it back. @param {Violation} violation */
function resourceOfRows({ resource, where = [] }) {
  if (!RESOURCES[resource].atLeast) return resource;
  return where.some(({ kind }) => kind === "shared-variable" || kind === "spill-space")
    ? "SMEM"
    : "REGS";
}

/** The rows that add up to one figure. @param {Build} build @param {Resource} resource */
function tracedRows({ kernel, violations }, resource) {
  /** @type {Record<Resource, WhereRow[] | undefined>} */
  const traces = {
    REGS: kernel.trace?.registers,
    SPILLS: kernel.trace?.spills,
    STACK: kernel.trace?.stack,
  };
  const violation = violations.find((each) => each.where && resourceOfRows(each) === resource);
  return violation?.where ?? traces[resource] ?? [];
}

/** @param {Build} build @param {Resource} resource */
function traced(build, resource) {
  const rows = tracedRows(build, resource);
  const largest = Math.max(0, ...rows.map(({ amount }) => amount));
  return (
    rows.length > 0 &&
    el(
      "ol",
      "where",
      rows.map((row) => whereItem(build.kernel, row, largest)),
    )
  );
}

/** @param {Fix} fix */
function effectText({ effect, conditions, kind, constant }) {
  if (effect === "changes-results") return "Results may change.";
  const condition = conditions ? ` if ${conditions.join(", and if ")}` : "";
  const mayRound = kind === "edit" && constant === undefined;
  const rounding = mayRound ? ", up to the rounding of fused multiply-adds" : "";
  return effect && `Results stay the same${condition}${rounding}.`;
}

/** @param {Fix} fix */
function priceList(fix) {
  /** @type {[keyof Price, Resource][]} */
  const figures = [
    ["registers", "REGS"],
    ["spill_stores", "SPILLS"],
    ["stack", "STACK"],
    ["shared", "SMEM"],
    ["occupancy", "OCCUPANCY"],
    ["max_threads_per_block", "THREADS"],
    ["code", "CODE"],
  ];
  const items = figures.map(([key, resource]) => {
    const [before, after] = [fix.before?.[key] ?? null, fix[key] ?? null];
    const isSame = before === null || before === after;
    const isWorthTelling = !isSame || ["REGS", "SPILLS", "OCCUPANCY"].includes(resource);
    return (
      after !== null &&
      isWorthTelling &&
      changeNode({ resource, before, after }, isSame ? "new" : "changed")
    );
  });
  return el("p", "price", items);
}

/** @param {Fix} fix @param {number} i */
function fixCard(fix, i) {
  const { patch } = fix;
  const isDropped = fix.kind === "without-flag";
  return el(
    "div",
    "fix",
    el(
      "header",
      "",
      el("code", "", isDropped ? `no ${fix.change}` : fix.change),
      fix.estimated && chip("tried on the PTX"),
      fix.trade && chip("a trade"),
      patch && copyButton(`patch:${i}`, "Copy patch", () => patch),
    ),
    patch &&
      diffNode(
        patch
          .split(/\r?\n/)
          .filter((line) => line && !line.startsWith("--- a/"))
          .map((line) => line.replace(/^\+\+\+ b\//, "@@ ")),
      ),
    priceList(fix),
    el(
      "p",
      "muted",
      joined(
        [
          effectText(fix),
          fix.judged_alone && "Other kernels that it reaches were not tried.",
          fix.breaks && `It would break the budget for ${fix.breaks.join(", ")}.`,
        ],
        " ",
      ),
    ),
  );
}

/** One fix can mend several of a kernel's violations. @param {Build} build */
function fixesSection({ violations }) {
  const every = violations.flatMap(({ fixes = [] }) => fixes);
  const mended = groupBy(every, ({ kind, change }) => `${kind} ${change}`);
  const cards = [...mended.values()].map((same, i) => {
    const nouns = violations
      .filter(({ fixes }) => fixes?.some((fix) => same.includes(fix)))
      .map(({ resource }) => RESOURCES[resource].noun.toLowerCase());
    const card = fixCard(same[0], i);
    if (violations.length > 1)
      card.querySelector("header code")?.after(chip(`for ${[...new Set(nouns)].join(", ")}`));
    return card;
  });
  return (
    cards.length > 0 && el("section", "fixes stack", el("h4", "", "Fixes that were tried"), cards)
  );
}
