// The first view: what is wrong and what to do about it, then every target, worst first.

/** @param {TargetReport} report @param {Finding} finding @param {Module | undefined} module */
function findingTable(report, { columns, rows, resource }, module) {
  const view = resource === "GMEM" ? "data" : "bank";
  const symbols = (view === "data" ? module?.global : module?.constant)?.symbols ?? [];
  /** @param {string} text @param {number} i */
  const cell = (text, i) => {
    const { kind, title } = columns[i];
    // The cell may go on to count the copies: "gain (3 x 24,000)".
    for (const shown of title === "symbol" ? [text, text.replace(/ \([^(]*\)$/, "")] : []) {
      const symbol = symbols.find(({ name }) => isShownFor(shown, name))?.name;
      if (!symbol) continue;
      const link = linkTo(report, { view, module: module?.id, symbol }, shown);
      return el("td", "name", link, text !== shown && chip(text.slice(shown.length + 2, -1)));
    }
    return el(
      "td",
      kind === "name" ? "text" : kind,
      kind === "location" ? place(text) : text.replace(/^-> /, "↳ "),
    );
  };
  return scroller(
    "Breakdown",
    el(
      "table",
      "",
      el(
        "thead",
        "",
        el(
          "tr",
          "",
          columns.map(({ title, kind }) => el("th", kind, title)),
        ),
      ),
      el(
        "tbody",
        "",
        rows.map((row) => el("tr", row[1] === "total" ? "total" : "", row.map(cell))),
      ),
    ),
  );
}

/** A constant bank whose blocks lead to their symbols. @param {TargetReport} report @param {Module} module */
function linkedMap(report, module) {
  if (!module.constant.used) return null;
  return bankMap(bankModel(report, module, "CMEM", undefined), ({ name }) =>
    visit(linkTo(report, { module: module.id, symbol: name }).hash),
  );
}

/** The fullest bank, unless a finding shows one already. @param {TargetReport} report */
function fullestBank(report) {
  if (report.findings.some(({ resource }) => resource === "CMEM")) return null;
  const module = readingOf(report, report.modules, "CMEM")?.module;
  const map = module && linkedMap(report, module);
  return (
    map &&
    el("div", "fullest", el("h4", "muted", `Constant bank, ${moduleName(report, module)}`), map)
  );
}

/** @param {TargetReport} report @param {Finding} finding */
function findingCard(report, finding) {
  const { resource, mangled, notes, rows } = finding;
  const module = report.modules.find(({ id }) => id === finding.module);
  const status = statusOf(finding);
  const ofBank = isBank(resource);
  const route = { view: resource === "GMEM" ? "data" : "bank", module: module?.id };
  const onward =
    resource === "FATBIN"
      ? linkTo(report, { view: "size" }, "Open the sizes →")
      : module &&
        (mangled
          ? linkTo(report, { module: module.id, kernel: mangled }, "Open the kernel →")
          : ofBank && module.constant.used !== null && linkTo(report, route, "Open the map →"));
  return el(
    "article",
    `card finding ${status}`,
    el(
      "header",
      "",
      statusMark(status),
      el("h3", "", finding.headline),
      el(
        "span",
        "chips",
        [report.config, resource, ...finding.archs].map((text) => text && chip(text)),
      ),
    ),
    finding.at &&
      finding.quote &&
      el("p", "stands-at", place(finding.at), quoteNode(finding.quote)),
    el("p", "summary", finding.summary),
    module && resource === "CMEM" && linkedMap(report, module),
    el(
      "div",
      finding.columns.length > 3 ? "stack" : "split",
      adviceBox("What to do", notes),
      rows.length > 0 && findingTable(report, finding, module),
    ),
    el(
      "footer",
      "",
      onward,
      finding.at &&
        !finding.quote &&
        finding.at !== finding.rule &&
        el("span", "muted", "reported at ", place(finding.at)),
      finding.rule && el("span", "muted", "rule at ", place(finding.rule)),
    ),
  );
}

/** A target that did not even build is worse off than one that is over a budget. @param {TargetReport} a @param {TargetReport} b */
function brokenFirst(a, b) {
  return Number(a.complete) - Number(b.complete);
}

/** @param {TargetReport} report */
function noHistoryText({ complete }) {
  return complete
    ? "There is no baseline or earlier passing build to compare with."
    : "The build stopped, so nothing was compared.";
}

/** @param {TargetReport[]} reports */
function findingsSection(reports) {
  const found = reports.flatMap((report) =>
    report.findings.map((finding) => ({ report, finding })),
  );
  found.sort(
    (a, b) =>
      STATUSES[statusOf(b.finding)].rank - STATUSES[statusOf(a.finding)].rank ||
      brokenFirst(a.report, b.report),
  );
  return (
    found.length > 0 &&
    el(
      "section",
      "",
      el("h2", "", "Violations ", el("span", "count", commas(found.length))),
      someOf("violations", found, 4, ({ report, finding }) => findingCard(report, finding)),
    )
  );
}

/** @param {TargetReport} report */
function historyLine(report) {
  const diff = report.history;
  if (!diff) return el("span", "muted", noHistoryText(report));
  const symbols = new Set(diff.modules.flatMap((module) => module.symbols.map(({ name }) => name)));
  const kernels = new Set(diff.kernels.map(({ name, signature }) => name + signature));
  const changed =
    [
      symbols.size > 0 && counted(symbols.size, "symbol"),
      kernels.size > 0 && counted(kernels.size, "kernel"),
    ]
      .filter(Boolean)
      .join(" and ") ||
    (diff.modules.length > 0 && counted(diff.modules.length, "module")) ||
    (diff.size && "The size of the device code");
  return changed
    ? linkTo(report, { view: "changes" }, `${changed} changed since ${sinceText(diff)}`)
    : el("span", "muted", `No figure changed since ${sinceText(diff)}`);
}

/** @param {TargetReport} report @param {boolean} everything */
function targetCard(report, everything) {
  const status = reportStatus(report);
  const remarks = [
    ...(report.complete ? [] : ["The build stopped before everything was measured."]),
    ...report.gaps.map(({ what, reason }) => `Not measured: ${what}: ${reason}`),
    ...report.warnings.map(({ at, text }) => (at ? `${at}: ${text}` : text)),
    ...new Set(report.modules.flatMap(caveatsOf)),
    ...(report.complete && report.modules.length === 0 ? ["No device code was found."] : []),
  ];
  return el(
    "article",
    { class: "card target", "data-target": report.target },
    el(
      "header",
      "",
      el("h3", "", linkTo(report, {}, titleOf(report))),
      badge(status, status === "unknown" ? "Incomplete" : undefined),
      el("span", "history", historyLine(report)),
    ),
    remarks.length > 0 && someOf(`remarks-${titleOf(report)}`, remarks, 4, (text) => notice(text)),
    !everything &&
      report.modules.length > 0 &&
      el(
        "p",
        "views",
        linkTo(report, { view: "bank" }, "Constant bank"),
        linkTo(report, { view: "kernels" }, "Kernels"),
        linkTo(report, { view: "files" }, "Files"),
        linkTo(report, { view: "size" }, "Size"),
      ),
    archRows(report, everything),
    wholeTargetGauges(report),
    fullestBank(report),
  );
}

/** @param {PageData["pending"][number]} entry */
function pendingCard(entry) {
  return el(
    "article",
    { class: "card target", "data-target": entry.target },
    el("header", "", el("h3", "", titleOf(entry)), badge("unknown")),
    notice(entry.reason),
  );
}

/** @param {Status} status @param {string} title @param {Leaf[]} facts */
function hero(status, title, facts) {
  return el(
    "div",
    "hero",
    statusMark(status),
    el("div", "", el("h1", "", title), el("p", "muted", joined(facts))),
  );
}

/** @param {PageData} data */
function overview({ reports, pending }) {
  const total = reports.length + pending.length;
  /** @param {Status} status */
  const count = (status) =>
    reports.filter((report) => reportStatus(report) === status).length +
    (status === "unknown" ? pending.length : 0);
  /** @type {[Status, string, string][]} */
  const verbs = [
    ["fail", "fails", "fail"],
    ["warn", "has warnings", "have warnings"],
    ["unknown", "is not measured", "are not measured"],
    ["pass", "passes", "pass"],
  ];
  const present = verbs.filter(([status]) => count(status) > 0);
  if (present.length === 0) return hero("unknown", "No targets", ["Nothing has been measured."]);

  const [[worst, one, many], ...others] = present;
  const subject =
    total === 1
      ? titleOf(reports[0] ?? pending[0])
      : count(worst) === total
        ? `All ${commas(total)} targets`
        : `${commas(count(worst))} of ${commas(total)} targets`;
  const toolkits = [...new Set(reports.map(({ toolkit }) => toolkit).filter(Boolean))];
  const passing = reports.filter((report) => reportStatus(report) === "pass");
  return [
    hero(worst, `${subject} ${count(worst) === 1 ? one : many}`, [
      ...others.map(([status, ...verb]) => `${count(status)} ${verb[count(status) === 1 ? 0 : 1]}`),
      [...new Set(reports.flatMap(archsOf))].sort(NATURAL_ORDER.compare).join(", "),
      toolkits.length > 0 && `CUDA ${toolkits.join(", ")}`,
    ]),
    findingsSection(reports),
    el(
      "section",
      "",
      el("h2", "", "Targets ", el("span", "count", commas(total))),
      el(
        "div",
        "stack",
        reports
          .filter((report) => !passing.includes(report))
          .map((report) => targetCard(report, false)),
        pending.map(pendingCard),
        passing.map((report) => targetCard(report, false)),
      ),
    ),
  ];
}

/** By verdict, then by how near its budgets a target is. @param {TargetReport[]} reports */
function sortWorstFirst(reports) {
  const nearest = cached((/** @type {TargetReport} */ report) =>
    report.modules
      .flatMap((module) => module.gauges ?? [])
      .reduce((most, gauge) => (gauge.limit === null ? most : Math.max(most, fullness(gauge))), -1),
  );
  reports.sort(
    (a, b) =>
      STATUSES[reportStatus(b)].rank - STATUSES[reportStatus(a)].rank ||
      brokenFirst(a, b) ||
      nearest(b) - nearest(a),
  );
}
