// The bar above every view: the targets and the theme.

/** More targets than this go in a list, so that the bar always has room for the current one. */
const MOST_TARGET_LINKS = 5;
const SYSTEM_IS_DARK = matchMedia("(prefers-color-scheme: dark)");

function chosenTheme() {
  return ["light", "dark"].find((theme) => theme === currentRoute().theme);
}

function themeButton() {
  const isDark = (chosenTheme() ?? (SYSTEM_IS_DARK.matches ? "dark" : "light")) === "dark";
  return button(
    { id: "theme", "data-control": "theme" },
    isDark ? "Light theme" : "Dark theme",
    () => adjust({ theme: isDark ? "light" : "dark" }),
  );
}

/** @param {TargetReport | undefined} current @param {string | undefined} view */
function topBar(current, view) {
  const { reports, diff } = DATA;
  const isFew = reports.length <= MOST_TARGET_LINKS;
  /** @param {TargetReport} report */
  const link = (report) =>
    withAttributes(linkTo(report, { view }, statusMark(reportStatus(report)), titleOf(report)), {
      "aria-current": report === current && "page",
    });
  /** @type {[string, string][]} */
  const options = reports.map((report, i) => [
    String(i),
    `${STATUSES[reportStatus(report)].mark} ${titleOf(report)}`,
  ]);
  // The list outlives a change of route while it has the focus, so it asks for the view anew.
  const list =
    !isFew &&
    picker(
      "Target",
      [["", `All ${commas(reports.length)} targets`], ...options],
      current ? String(reports.indexOf(current)) : "",
      (i) =>
        visit(
          i
            ? linkTo(reports[Number(i)], { view: currentView(currentRoute()) }).hash
            : addressOf({}),
        ),
    );
  return [
    el(
      "nav",
      { id: "targets", "aria-label": "Targets" },
      !diff && el("a", { href: addressOf({}), "aria-current": !current && "page" }, "Overview"),
      isFew ? reports.map(link) : current && link(current),
    ),
    list,
    themeButton(),
  ];
}
