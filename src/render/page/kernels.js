// The table of kernels. A cell gives the range of a figure over the architectures, so the columns
// are few however many those are. One figure at a time can be spread out by architecture.

/** @param {KernelRow} row @param {string[]} archs */
function buildsOn(row, archs) {
  return archs.flatMap((arch) => row.builds.get(arch) ?? []);
}

/** The range of the figures that are numbers, and the words for those that are not. @param {Build[]} builds @param {Resource} resource */
function figureRange(builds, resource) {
  const figures = builds.map(({ kernel }) => kernelFigure(kernel, resource));
  const numbers = figures.filter((figure) => typeof figure === "number");
  const others = [...new Set(figures.filter((figure) => typeof figure !== "number"))];
  const [least, most] = [Math.min(...numbers), Math.max(...numbers)];
  const sign = RESOURCES[resource].atLeast ? "≤" : "≥";
  const range =
    numbers.length === 0
      ? ""
      : (builds.some((build) => isBound(build, resource)) ? sign : "") +
        (least < most ? `${commas(least)}–` : "") +
        figureText(most, resource);
  return { range, others };
}

/** @param {Build[]} builds @param {Resource} resource */
function rangeNodes(builds, resource) {
  const { range, others } = figureRange(builds, resource);
  return joined(
    [
      range && el("span", range === "0" ? "zero" : "range", range),
      ...others.map((figure) => figureNode(figure)),
    ],
    " ",
  );
}

/** @param {Build[]} builds @param {Resource} resource @param {string} key */
function figureCell(builds, resource, key) {
  const status = statusOfBuilds(builds, resource);
  return el(
    "td",
    { class: `number ${status === "pass" ? "" : status}`, "data-figure": key },
    status !== "pass" && statusMark(status),
    builds.length > 0
      ? rangeNodes(builds, resource)
      : el("span", { class: "muted", title: "not built for this architecture" }, "–"),
  );
}

/** @param {Resource} resource @param {string[]} archs @param {string} key @param {string} title @returns {Column<KernelRow>} */
function resourceColumn(resource, archs, key, title) {
  const lowFirst = RESOURCES[resource].atLeast;
  /** Larger is worse, so that the first press on a heading brings the trouble to the top. @param {Build} build */
  const badness = ({ kernel }) => {
    const figure = kernelFigure(kernel, resource);
    return typeof figure === "number" && lowFirst ? -figure : figureOrder(figure);
  };
  return {
    key,
    title,
    lowFirst,
    order: (row) => {
      const builds = buildsOn(row, archs);
      return builds.length > 0 ? Math.max(...builds.map(badness)) : undefined;
    },
    words: (row) => {
      const { range, others } = figureRange(buildsOn(row, archs), resource);
      return [range, ...others.map((figure) => figureText(figure))].join(" ") || "–";
    },
    cell: (row) => figureCell(buildsOn(row, archs), resource, key),
  };
}

/** A column that is zero or unknown throughout takes room from the names, so a sentence stands in for it. */
const kernelColumns = cached((/** @type {TargetReport} */ report) => {
  const builds = kernelRows(report).flatMap((row) => [...row.builds.values()]);
  const violated = new Set(report.violations.map(({ resource }) => resource));
  const resources = kernelResources().filter((resource) => !violated.has(resource));
  // An occupancy of 0 is the worst news in the table, so it is never left out.
  const zero = resources.filter(
    (resource) =>
      !RESOURCES[resource].atLeast &&
      builds.every(
        (build) => kernelFigure(build.kernel, resource) === 0 && !isBound(build, resource),
      ),
  );
  const unknown = resources.filter((resource) =>
    builds.every(({ kernel }) => kernelFigure(kernel, resource) === null),
  );
  const shown = kernelResources().filter((each) => !zero.includes(each) && !unknown.includes(each));
  return { shown, zero, unknown };
});

/** @param {string} lead @param {Resource[]} resources */
function leftOutText(lead, resources) {
  const nouns = resources.map((resource) => RESOURCES[resource].noun.toLowerCase());
  return nouns.length > 0 && `${lead}: ${nouns.join(", ")}. `;
}

/** @param {string[]} archs @returns {Column<KernelRow>} */
function kernelNameColumn(archs) {
  /** @param {KernelRow} row */
  const below = (row) => {
    const own = archs.filter((arch) => row.builds.has(arch));
    return row.origin + (own.length < archs.length ? ` · only ${own.join(", ")}` : "");
  };
  return {
    key: "name",
    title: "Kernel",
    text: true,
    order: ({ kernel }) => shortName(kernel.name),
    words: (row) => `${nameWords(row.kernel)} ${row.distinction} ${below(row)}`,
    cell: (row) => {
      const status = statusOfBuilds(buildsOn(row, archs));
      return el(
        "th",
        { class: "kernel", scope: "row" },
        el(
          "button",
          { type: "button", "data-control": `kernel:${row.id}` },
          status !== "pass" && statusMark(status),
          el("span", "name", nameNode(row.kernel.name)),
        ),
        row.distinction && el("div", "subline distinction", " ", row.distinction),
        subline(below(row)),
      );
    },
  };
}

/** What an opened row names, so that a search for a callee or a variable finds its kernels. @param {KernelRow} row @param {string[]} archs */
function detailWords(row, archs) {
  const words = buildsOn(row, archs).flatMap(({ kernel, module }) => [
    module.arch,
    kernel.object,
    kernel.declared_at,
    ...[
      kernel.register_chain,
      kernel.stack_path,
      kernel.shared_variables,
      kernel.spill_functions,
      kernel.literal_functions,
    ].flatMap((shares) => shares?.map(nameWords) ?? []),
  ]);
  return [...new Set(words)].join(" ");
}

/** @param {TargetReport} report */
function noKernelsNotice(report) {
  const seenAll =
    report.complete &&
    report.gaps.length === 0 &&
    report.modules.every(({ code }) => code !== "lto" && code !== "tile");
  return notice(seenAll ? "There are no kernels." : "The kernels were not measured.");
}

/** The rows of the chosen architecture and file: violations first, then by registers. @param {TargetReport} report @param {string[]} archs */
function chosenKernels(report, archs) {
  const { file } = currentRoute();
  return reused("kernels", [DATA.reports.indexOf(report), archs, file], () =>
    kernelRows(report)
      .map((row) => ({ row, builds: buildsOn(row, archs) }))
      .filter(({ builds }) =>
        builds.some((each) => isInChosenFile(report, each.module, each.kernel)),
      )
      .map(({ row, builds }) => ({
        row,
        rank: STATUSES[statusOfBuilds(builds)].rank,
        registers: Math.max(...builds.map(({ kernel }) => kernel.registers ?? 0)),
      }))
      .sort((a, b) => b.rank - a.rank || b.registers - a.registers)
      .map(({ row }) => row),
  );
}

/** @param {TargetReport} report */
function kernelsView(report) {
  const caveats = [...new Set(report.modules.flatMap(caveatsOf))].map((text) => notice(text));
  if (kernelRows(report).length === 0) return el("div", "stack", caveats, noKernelsNotice(report));

  const route = currentRoute();
  const only = chosenArch(report);
  const archs = only ? [only] : archsOf(report);
  const rows = chosenKernels(report, archs);
  const linked = linkedKernel(rows);
  const opened = openKernels(linked);
  const { shown: resources, zero, unknown } = kernelColumns(report);
  // An order by one architecture's figure needs that column.
  const wanted = route.spread ?? route.sort?.match(/(\w+):/)?.[1];
  const spread = archs.length > 1 ? resources.find((resource) => resource === wanted) : undefined;
  const figures = (spread ? [spread] : resources).map((resource) => ({
    ...resourceColumn(resource, archs, resource, RESOURCES[resource].noun),
    parts: spread
      ? archs.map((arch) => resourceColumn(resource, [arch], `${resource}:${arch}`, arch))
      : undefined,
  }));

  /** @param {KernelRow} row @param {HTMLTableRowElement} line @param {string} page */
  const expand = (row, line, page) => {
    const isOpen = opened.has(row.id);
    /** @param {boolean} open @param {string} [arch] */
    const set = (open, arch) => {
      const next = new Map(opened);
      if (open) next.set(row.id, arch);
      else next.delete(row.id);
      const changes = { ...routeOpening(next), page: page === "1" ? null : page, row: null };
      adjust(changes, ...(open && isOpen ? [] : [`kernel:${row.id}`]));
    };
    line.querySelector("button")?.setAttribute("aria-expanded", String(isOpen));
    line.classList.toggle("linked", row === linked);
    line.addEventListener("click", ({ target }) => {
      const cell = target instanceof Element ? target.closest("[data-figure]") : null;
      const arch = cell?.getAttribute("data-figure")?.split(":")[1];
      set(!isOpen || Boolean(arch && arch !== opened.get(row.id)), arch);
    });
    if (!isOpen) return line;
    const build = buildToShow(row, opened.get(row.id), only);
    const detail = kernelDetail(report, row, build, (arch) => set(true, arch));
    return [line, el("tr", "detail", el("td", { colspan: line.cells.length }, detail))];
  };

  /** @type {[string, string][]} */
  const spreads = resources.map((key) => [key, `${RESOURCES[key].noun} by architecture`]);
  // A choice for the whole table overrides those for single rows.
  const unpinned = routeOpening(new Map([...opened.keys()].map((id) => [id, undefined])));
  /** Another architecture may order the rows anew, so the page follows a row that is open. */
  const keepingThePlace = () => {
    const [open] = all(".kernel [aria-expanded=true]");
    const row = open?.dataset.control?.replace("kernel:", "");
    return { ...unpinned, row, page: row ? null : route.page };
  };
  return el(
    "div",
    "stack",
    caveats,
    route.kernel &&
      !linked &&
      notice(`No kernel '${route.kernel}' in ${titleOf(report)}${only ? ` on ${only}` : ""}.`),
    dataTable({
      noun: "kernel",
      rows,
      expand,
      reveal: linked ?? rows.find(({ id }) => id === route.row),
      words: (row) => detailWords(row, archs),
      columns: [kernelNameColumn(archs), ...figures],
      controls: [
        fileFilter(report),
        archs.length > 1 &&
          picker("Columns", [["none", "All figures"], ...spreads], spread ?? "none", (value) =>
            adjust({ spread: value }),
          ),
        archChoice(report, keepingThePlace),
      ],
    }),
    el(
      "p",
      "muted",
      "Sizes are in bytes. ",
      archs.length > 1 && !spread && "A range is over the architectures. ",
      leftOutText("Zero in every kernel", zero),
      leftOutText("Not measured in any kernel", unknown),
    ),
  );
}
