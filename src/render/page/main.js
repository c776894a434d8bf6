// Picks the view that the route names. The files of this folder share one scope and are joined
// in name order, so none may use another's constants before start() runs.

/** @type {Map<string, {title: string, draw: (report: TargetReport) => Content}>} */
const VIEWS = new Map([
  [
    "summary",
    {
      title: "Summary",
      draw: (report) => [
        findingsSection([report]),
        el("section", "", el("h2", "", "Gauges"), targetCard(report, true)),
      ],
    },
  ],
  ["bank", { title: "Constant bank", draw: (report) => bankView(report, "CMEM") }],
  ["kernels", { title: "Kernels", draw: kernelsView }],
  ["data", { title: "Device data", draw: (report) => bankView(report, "GMEM") }],
  ["files", { title: "Files", draw: filesView }],
  ["size", { title: "Size", draw: sizeView }],
  ["changes", { title: "Changes", draw: historyView }],
]);

/** @param {TargetReport} report */
function historyView(report) {
  if (!report.history) return notice(noHistoryText(report));
  return [
    el("p", "muted", `Since ${sinceText(report.history)}.`),
    ...changesView(report.history, report),
  ];
}

/** @param {Route} route */
function currentView({ view, kernel, symbol }) {
  if (view && VIEWS.has(view)) return view;
  return kernel ? "kernels" : symbol ? "bank" : "summary";
}

/** The output of `cuda-budget size` has no modules, and judges nothing. @param {TargetReport} report */
function holdsOnlySizes({ size, modules, findings }) {
  return Boolean(size) && modules.length + findings.length === 0;
}

/** @param {TargetReport} report @param {Route} route */
function targetPage(report, route) {
  if (holdsOnlySizes(report))
    return [
      el("div", "hero", el("h1", "", `Device code of ${titleOf(report)}`)),
      el("div", "", sizeView(report)),
    ];
  const view = currentView(route);
  const tabs = [...VIEWS].map(([key, { title }]) =>
    withAttributes(linkTo(report, { view: key, arch: chosenArch(report) }, title), {
      "aria-current": key === view && "page",
    }),
  );
  const measured = report.modules.length > 0 || ["summary", "size", "changes"].includes(view);
  return [
    hero(reportStatus(report), titleOf(report), [
      archsOf(report).join(", "),
      report.toolkit && `CUDA ${report.toolkit}`,
      place(report.declared_at),
    ]),
    el("nav", { class: "tabs", "aria-label": "Views" }, tabs),
    el(
      "div",
      "",
      measured ? VIEWS.get(view)?.draw(report) : notice("No module of this target was measured."),
    ),
  ];
}

/** @param {Diff} diff */
function diffPage(diff) {
  const sides = el("p", "muted", "From ", place(diff.before), " to ", place(diff.after));
  return [
    el("div", "hero", el("div", "", el("h1", "", "What changed"), sides)),
    ...changesView(diff),
  ];
}

/** The report that the route names. A page of one report needs no name. @param {Route} route */
function chosenReport({ target, config, view, kernel, symbol }) {
  const { reports } = DATA;
  if (target)
    return reports.find((each) => each.target === target && (!config || each.config === config));
  const isImplied =
    reports.length === 1 && (view || kernel || symbol || holdsOnlySizes(reports[0]));
  return isImplied ? reports[0] : undefined;
}

/** @param {Route} route */
function noReportNotice({ target, config }) {
  if (!target) return null;
  const pending = DATA.pending.find(
    (each) => each.target === target && (!config || each.config === config),
  );
  const title = titleOf({ target, config: config ?? null });
  return notice(`There is no report for '${title}'${pending ? `: ${pending.reason}` : ""}.`);
}

/** The whole page, from the route and the data alone. @returns {{title: string, bar: Content[], main: Content[]}} */
function drawPage() {
  const route = currentRoute();
  const report = chosenReport(route);
  const bar = topBar(report, report && currentView(route));
  const body = el(
    "div",
    "",
    ...(DATA.diff
      ? diffPage(DATA.diff)
      : report
        ? targetPage(report, route)
        : [noReportNotice(route), overview(DATA)]),
  );
  return { title: body.querySelector("h1")?.textContent ?? "", bar, main: [...body.children] };
}

addEventListener("DOMContentLoaded", () => {
  sortWorstFirst(DATA.reports);
  startKeyboard();
  startNavigation();
});
