// Picks the view that the address names. The files of this folder share one scope and are joined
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
  if (!report.history)
    return notice("There is no baseline or earlier passing build to compare with.");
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
    withAttributes(linkTo(report, { view: key }, title), {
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

function drawPage() {
  const route = currentRoute();
  const { reports, diff } = DATA;
  const named = reports.filter(({ target }) => target === route.target);
  const implied =
    !route.target &&
    reports.length === 1 &&
    (route.view || route.kernel || route.symbol || holdsOnlySizes(reports[0]));
  const report = implied
    ? reports[0]
    : named.find(({ config }) => !route.config || config === route.config);

  fill(
    byId("targets"),
    !diff && el("a", { href: "#", "aria-current": !report && "page" }, "Overview"),
    reports.map((each) =>
      withAttributes(
        linkTo(
          each,
          { view: report && currentView(route) },
          statusMark(reportStatus(each)),
          titleOf(each),
        ),
        { "aria-current": each === report && "page" },
      ),
    ),
  );
  if (diff) fill(byId("main"), diffPage(diff));
  else if (report) fill(byId("main"), targetPage(report, route));
  else
    fill(
      byId("main"),
      route.target && notice(`There is no report for '${route.target}'.`),
      overview(DATA),
    );
  document.title = `${document.querySelector("h1")?.textContent} · CudaBudget`;
}

/** @param {boolean} takeFocus */
function navigate(takeFocus) {
  drawPage();
  scrollTo(0, 0);
  const row = document.querySelector(".linked");
  row?.scrollIntoView();
  // The link that was followed is gone, so the keyboard needs a new place to go on from.
  const current = /** @type {HTMLElement | null} */ (
    document.querySelector(".tabs [aria-current]")
  );
  const zoomed = /** @type {HTMLElement | null} */ (
    document.querySelector(".trail [aria-current]:not(:first-child)")
  );
  if (row || takeFocus)
    (row?.querySelector("button") ?? zoomed ?? current ?? byId("main")).focus({
      preventScroll: true,
    });
}

function setUpTheme() {
  const control = byId("theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { style } = document.documentElement;
  const isDark = () => (style.colorScheme ? style.colorScheme === "dark" : system.matches);
  const label = () => fill(control, isDark() ? "Light theme" : "Dark theme");
  control.addEventListener("click", () => {
    style.colorScheme = isDark() ? "light" : "dark";
    label();
  });
  system.addEventListener("change", label);
  control.hidden = false;
  label();
}

function start() {
  sortWorstFirst(DATA.reports);
  setUpTheme();
  addEventListener("hashchange", () => navigate(true));
  addEventListener("keydown", (event) => {
    const search = document.querySelector("input");
    if (event.key !== "/" || !search || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    search.select();
    search.focus();
  });
  navigate(false);
}

addEventListener("DOMContentLoaded", start);
