// A kernel's source lines beside their figures, and the fixes that were tried on it.

/** @param {string | undefined} text */
function sourceText(text) {
  return text !== undefined && el("code", "source", text);
}

/** @param {WhereRow} row @param {number} largest */
function whereItem(row, largest) {
  const [first, ...callers] = row.at;
  const inlined = row.inlined ?? row.functions?.[0];
  return el(
    "li",
    row.amount === largest ? "largest" : "",
    el(
      "span",
      "name",
      place(first),
      first && row.what && " ",
      row.what,
      row.variable && chip(`${row.variable}${row.extents ?? ""}, declared at ${row.declared_at}`),
      row.unrolled && chip("in an unrolled loop"),
      inlined && chip(`in ${shortName(inlined)}`),
      row.inside && chip(`calls ${row.inside}`),
      row.held_across &&
        chip(`held across ${row.held_across}${row.held_at ? ` at ${row.held_at}` : ""}`),
    ),
    el(
      "span",
      "muted",
      callers.length > 0 && "from ",
      joined(
        callers.map((at) => place(at)),
        ", ",
      ),
    ),
    el("span", "number", commas(row.amount)),
    sourceText(row.text),
    el("i", { style: `width:${cssPercent(row.amount, largest)}` }),
  );
}

/** @param {Fix} fix */
function effectText({ effect, conditions, kind, constant }) {
  if (effect === "changes-results") return " Results may change.";
  const condition = conditions ? ` if ${conditions.join(", and if ")}` : "";
  const mayRound = kind === "edit" && constant === undefined;
  const rounding = mayRound ? ", up to the rounding of fused multiply-adds" : "";
  return effect && ` Results stay the same${condition}${rounding}.`;
}

/** @param {Fix} fix */
function fixItem(fix) {
  /** @param {keyof Price} key @param {(value: number) => string} spell */
  const figure = (key, spell) => {
    const [before, after] = [fix.before?.[key] ?? null, fix[key] ?? null];
    if (after === null) return false;
    return spell(after) + (before === null || before === after ? "" : ` (was ${commas(before)})`);
  };
  const figures = [
    figure("registers", (value) => counted(value, "register")),
    figure("spill_stores", (value) => `${counted(value, "byte")} of spill stores`),
    figure("stack", (value) => `${counted(value, "byte")} of stack`),
    figure("max_threads_per_block", (value) => `blocks of ${commas(value)}`),
    figure("occupancy", (value) => `${commas(value)}% occupancy`),
    figure("code", (value) => `${counted(value, "byte")} of code`),
  ];
  return el(
    "p",
    "fix",
    fix.estimated ? "Tried on the PTX: " : "Tried: ",
    el("code", "", fix.kind === "without-flag" ? `no ${fix.change}` : fix.change),
    ` gives ${figures.filter(Boolean).join(", ")}.`,
    effectText(fix),
    fix.trade && chip("a trade"),
    fix.breaks && chip(`breaks ${fix.breaks.join(", ")}`),
  );
}

/** The lines behind one figure, from its violation or from `why --lines`. @param {Build} build @param {Resource} resource */
function tracedRows({ kernel, violations }, resource) {
  /** @type {Record<Resource, WhereRow[] | undefined>} */
  const traces = {
    REGS: kernel.trace?.registers,
    SPILLS: kernel.trace?.spills,
    STACK: kernel.trace?.stack,
  };
  return violations.find((each) => each.resource === resource)?.where ?? traces[resource] ?? [];
}

/** A figure's lines, and the fixes that were tried on it. @param {Build} build @param {Resource} resource */
function traced(build, resource) {
  const violation = build.violations.find((each) => each.resource === resource);
  const rows = tracedRows(build, resource);
  if (rows.length === 0 && !violation?.fixes) return null;
  const largest = Math.max(0, ...rows.map(({ amount }) => amount));
  return el(
    "div",
    "traced",
    rows.length > 0 &&
      el(
        "ol",
        "where",
        rows.map((row) => whereItem(row, largest)),
      ),
    violation?.fixes?.map(fixItem),
  );
}

/** @param {LineActivity} line */
function touchesText({ constants, memory, double_precision: doubles }) {
  const accesses = (memory ?? []).flatMap(({ space, loads, stores, atomics }) => [
    loads && counted(loads, `${space} load`),
    stores && counted(stores, `${space} store`),
    atomics && counted(atomics, `${space} atomic`),
  ]);
  return [
    constants && `reads ${constants.join(" and ")}`,
    ...accesses,
    doubles && `${commas(doubles)} in double precision`,
  ]
    .filter(Boolean)
    .join("; ");
}

/** What `why --lines` found. @param {Kernel} kernel */
function linesSection({ trace }) {
  const lines = trace?.lines ?? [];
  if (lines.length === 0) return null;
  /** @param {number | undefined} amount */
  const number = (amount) => el("td", "number", amount ? commas(amount) : "");
  const titles = ["registers", "spills", "stack"].map((title) => el("th", "number", title));
  const rows = lines.map((line) =>
    el(
      "tr",
      "",
      el("td", "location", place(line.at)),
      [line.registers, line.spill_stores, line.stack].map(number),
      el("td", "", sourceText(line.text), el("span", "muted", touchesText(line))),
    ),
  );
  const head = el("tr", "", el("th", "", "line"), titles, el("th", "", "source"));
  return scroller(
    "By source line",
    el("table", "lines", el("thead", "", head), el("tbody", "", rows)),
  );
}
