// The view of one module's constant bank or device data: the map, and the table tied to it.

/** @param {TargetReport} report @param {Module} module @param {BankSymbol[]} symbols @param {number} most */
function readersOf(report, module, symbols, most) {
  const names = [...new Set(symbols.flatMap(({ read_by }) => read_by ?? []))];
  const known = symbols.every(({ read_by }) => read_by !== null);
  if (names.length === 0)
    return known ? [el("span", "muted", "nothing")] : [el("span", "no-figure", "not known")];
  const kernels = kernelNames(module);
  const links = names
    .slice(0, most)
    .map((name) =>
      kernels.has(name)
        ? linkTo(report, { module: module.id, kernel: name }, nameNode(name))
        : nameNode(name),
    );
  return joined([...links, names.length > most && `${commas(names.length - most)} more`], ", ");
}

const kernelNames = cached(
  (/** @type {Module} */ module) => new Set(module.kernels.map(({ name }) => name)),
);

/** Whether the route names it, by its whole, short or mangled name. @param {BankSymbol} symbol */
function isChosenSymbol({ name, mangled }) {
  const { symbol } = currentRoute();
  return Boolean(symbol) && [name, mangled, shortName(name)].includes(symbol ?? "");
}

/** The control that opened the symbol's card. Close hands the focus back to it. */
let symbolOpener = "";

/** The view and the module may only have been implied, and must stay. @param {Module} module @param {string | null} symbol @returns {Route} */
function symbolRoute(module, symbol) {
  return { view: currentView(currentRoute()), module: module.id, symbol };
}

/** Unrelated statics can share a name, and each gets a card. @param {TargetReport} report @param {Module} module @param {BankModel} model @param {string} name */
function symbolCards(report, module, { bank }, name) {
  const namesakes = [...groupBy(bank.symbols.filter(isChosenSymbol), identityOf).values()];
  if (namesakes.length === 0)
    return notice(`No symbol '${name}' in ${moduleName(report, module)}.`);
  const cards = namesakes.map((copies) => symbolCard(report, module, copies, namesakes.length > 1));
  return el("div", { class: "stack linked", id: "symbol" }, cards);
}

/** @param {TargetReport} report @param {Module} module @param {BankSymbol[]} copies @param {boolean} hasNamesake */
function symbolCard(report, module, copies, hasNamesake) {
  const [first] = copies;
  const advice = [module.constant, module.global]
    .flatMap((bank) => (bank.symbols.includes(first) ? (bank.advice ?? []) : []))
    .filter(
      ({ subject, at }) =>
        (subject === first.name && (!hasNamesake || (at !== null && at === first.declared_at))) ||
        copies.some(({ object }) => object === subject),
    );
  const places = [...new Set(copies.map(({ declared_at }) => declared_at ?? ""))].filter(Boolean);
  const objects = copies.map(originText);
  return el(
    "article",
    "card",
    el(
      "header",
      "",
      el("h3", "name", first.name),
      button({ class: "close", "data-control": "close" }, "Close", () =>
        adjust(symbolRoute(module, null), symbolOpener, `symbol:${first.name}`, "q"),
      ),
    ),
    el(
      "div",
      "split",
      facts([
        [
          "Bytes",
          commas(bytesOf(copies)) + (copies.length > 1 ? ` in ${copies.length} copies` : ""),
        ],
        [
          "Declared at",
          places.length > 0 ? places.map(copyablePlace) : el("span", "no-figure", "not known"),
        ],
        [
          "Included at",
          first.included_at && [copyablePlace(first.included_at), " ", first.included_header],
        ],
        ["Linkage", first.linkage],
        ["Mangled", first.mangled !== first.name && el("code", "", first.mangled)],
        [
          "Brought in by",
          objects.slice(0, 8).join(", ") +
            (objects.length > 8 ? `, ${objects.length - 8} more` : ""),
        ],
        ["Read by", readersOf(report, module, copies, 30)],
      ]),
      adviceBox("Ways to make room", advice),
    ),
  );
}

/** Lights up a row's blocks and a block's rows while either is pointed at or has the focus. */
function highlighter() {
  /** @type {Map<Element, BankSymbol[]>} */
  const members = new Map();
  /** @param {BankSymbol[]} symbols */
  const light = (symbols) => {
    const lit = new Set(symbols);
    for (const [element, own] of members) {
      if (element.isConnected)
        element.classList.toggle(
          "lit",
          own.some((symbol) => lit.has(symbol)),
        );
      else members.delete(element);
    }
  };
  return (/** @type {BankSymbol[]} */ symbols, /** @type {HTMLElement} */ element) => {
    members.set(element, symbols);
    for (const type of ["pointerenter", "focusin"])
      element.addEventListener(type, () => light(symbols));
    for (const type of ["pointerleave", "focusout"])
      element.addEventListener(type, () => light([]));
    return element;
  };
}

/** @param {TargetReport} report @param {"CMEM" | "GMEM"} resource */
function bankView(report, resource) {
  const route = currentRoute();
  /** @param {Module} module */
  const bankOf = (module) => (resource === "CMEM" ? module.constant : module.global);
  const rank = cached(
    (/** @type {Module} */ module) =>
      STATUSES[worstStatus(violationsOf(report, module, resource))].rank,
  );
  const modules = [...report.modules].sort(
    (a, b) => rank(b) - rank(a) || (bankOf(b).used ?? -1) - (bankOf(a).used ?? -1),
  );
  const only = chosenArch(report);
  const likely = modules.filter(({ arch }) => !only || arch === only);
  const module =
    modules.find(({ id }) => id === route.module) ??
    [...likely, ...modules].find((each) => bankOf(each).symbols.some(isChosenSymbol)) ??
    likely[0];
  const model = bankModel(report, module, resource, route.colour);
  const { bank, reading } = model;

  const modulePicker = picker(
    "Module",
    modules.map((each) => [
      each.id,
      `${moduleName(report, each)} (${figureText(bankOf(each).used)})`,
    ]),
    module.id,
    (id) => {
      const next = modules.find((each) => each.id === id) ?? module;
      const arch = currentRoute().arch && next.arch;
      adjust({ ...symbolRoute(next, null), arch, file: null, page: null });
    },
  );
  const tie = highlighter();
  const limit = budgetOf(reading)?.limit ?? reading?.gauge.hardware_limit ?? null;
  const room = bank.used === null || limit === null ? null : limit - bank.used;
  const limitName = !budgetOf(reading)
    ? "the hardware limit"
    : reading?.violation?.authority === "baseline"
      ? "what the baseline allows"
      : "budget";
  return el(
    "div",
    "stack",
    el(
      "article",
      "card bank",
      el(
        "header",
        "",
        el("h2", "", figureNode(bank.used), bank.used !== null && " bytes used"),
        room !== null &&
          badge(
            reading?.violation ? statusOf(reading.violation) : room < 0 ? "warn" : "pass",
            `${commas(Math.abs(room))} ${room < 0 ? "over" : "under"} ${limitName}`,
          ),
        el(
          "span",
          "controls",
          choice("Colour by", ["library", "file"], model.colourBy, (colour) => adjust({ colour })),
          modulePicker,
        ),
      ),
      caveatsOf(module).map((text) => notice(text)),
      bank.compacted &&
        notice(
          "The inputs pass 64 KiB, so nvlink packs them anew. Symbols that it drops are not counted.",
        ),
      bank.used !== null &&
        bankMap(
          model,
          (symbol, control) => {
            symbolOpener = control;
            adjust(symbolRoute(module, symbol.name));
            byId("symbol").scrollIntoView({ block: "nearest" });
          },
          (symbols, element) => {
            const isChosen = symbols.some(isChosenSymbol);
            tie(symbols, element).classList.toggle("chosen", isChosen);
            if (element.matches("button")) element.setAttribute("aria-pressed", String(isChosen));
          },
        ),
    ),
    route.symbol && symbolCards(report, module, model, route.symbol),
    Boolean(bank.used || bank.symbols.length) && symbolTable(report, module, model, tie),
    !route.symbol &&
      bank.advice &&
      el(
        "article",
        "card",
        el("h2", "", "Ways to make room"),
        someOf("advice", bank.advice, 4, noteNode),
      ),
  );
}
