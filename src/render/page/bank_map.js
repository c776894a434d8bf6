// A bank drawn to scale, with its budget and hardware limit.

const PALETTE_SIZE = 8;

/** @type {Record<string, (symbol: BankSymbol) => string>} */
const OWNERS = {
  library: (symbol) =>
    symbol.library ?? (symbol.toolkit ? "CUDA toolkit" : symbol.object.replace(/\(.*\)$/, "")),
  file: (symbol) => symbol.source || symbol.object,
};

/** @param {BankSymbol[]} symbols */
function bytesOf(symbols) {
  return symbols.reduce((sum, { bytes }) => sum + bytes, 0);
}

/** Unrelated statics may share a name, so copies must share a declaration or a size too. @param {BankSymbol} symbol */
function identityOf({ name, declared_at, bytes }) {
  return `${name}\n${declared_at ?? bytes}`;
}

/** @typedef {ReturnType<typeof bankModel>} BankModel */

/**
 * @param {TargetReport} report @param {Module} module @param {"CMEM" | "GMEM"} resource
 * @param {string | null | undefined} wanted a key of OWNERS
 */
function bankModel(report, module, resource, wanted) {
  const bank = resource === "CMEM" ? module.constant : module.global;
  const usual = groupBy(bank.symbols, OWNERS.library).size > 1 ? "library" : "file";
  const colourBy = wanted === "library" || wanted === "file" ? wanted : usual;
  const ownerOf = OWNERS[colourBy];
  const owners = [...groupBy(bank.symbols, ownerOf)]
    .map(([name, symbols]) => ({ name, bytes: bytesOf(symbols) }))
    .sort((a, b) => b.bytes - a.bytes);
  const ranks = new Map(owners.map(({ name }, i) => [name, Math.min(i, PALETTE_SIZE)]));
  const copies = groupBy(bank.symbols, identityOf);
  return {
    id: `${titleOf(report)}:${module.id}`,
    bank,
    colourBy,
    ownerOf,
    owners,
    reading: readingOf(report, [module], resource),
    /** @param {BankSymbol} symbol */
    colourOf: (symbol) => `colour-${ranks.get(ownerOf(symbol))}`,
    /** @param {BankSymbol} symbol */
    copiesOf: (symbol) => copies.get(identityOf(symbol)) ?? [],
  };
}

/** @param {BankModel} model @param {BankSymbol} symbol */
function traitsOf(model, symbol) {
  const copies = model.copiesOf(symbol);
  const unread = !symbol.dead && symbol.read_by?.length === 0;
  const repeated = copies.length > 1;
  return {
    pattern: symbol.dead ? "dead" : unread ? "unread" : repeated ? "repeat" : "",
    words: [
      copies.length > 1 && `copy ${copies.indexOf(symbol) + 1} of ${copies.length}`,
      symbol.dead && "dead",
      unread && "unread",
    ].filter((word) => typeof word === "string"),
  };
}

/** Symbols and the gaps between them, in address order. @param {Bank} bank */
function spansOf(bank) {
  const placed = bank.symbols.every(({ offset }) => offset !== null);
  const gap = !bank.unattributed
    ? "padding"
    : bank.padding
      ? "padding or unattributed"
      : "unattributed";
  /** @type {{start: number, bytes: number, symbol?: BankSymbol, gap?: string}[]} */
  const spans = [];
  let end = 0;
  for (const symbol of [...bank.symbols].sort((a, b) =>
    placed ? Number(a.offset) - Number(b.offset) : 0,
  )) {
    const start = placed ? Number(symbol.offset) : end;
    if (start > end) spans.push({ start: end, bytes: start - end, gap });
    spans.push({ start, bytes: symbol.bytes, symbol });
    end = Math.max(end, start + symbol.bytes);
  }
  const used = bank.used ?? end;
  if (used > end) spans.push({ start: end, bytes: used - end, gap });
  return { spans, placed, end: Math.max(end, used) };
}

/** @param {BankModel} model @param {Set<string>} patterns */
function mapLegend({ owners }, patterns) {
  /** @param {string} kind @param {string} name @param {number} [bytes] */
  const entry = (kind, name, bytes) =>
    el(
      "li",
      "",
      el("i", `swatch ${kind}`),
      name,
      bytes !== undefined && el("span", "muted", commas(bytes)),
    );
  const rest = owners.slice(PALETTE_SIZE);
  const meanings = {
    repeat: "one of several copies",
    dead: "dead copy",
    unread: "unread",
    padding: "padding",
    unattributed: "unattributed",
    over: "over the limit",
  };
  return el(
    "ul",
    "legend",
    owners.slice(0, PALETTE_SIZE).map(({ name, bytes }, i) => entry(`colour-${i}`, name, bytes)),
    rest.length > 0 &&
      entry(
        `colour-${PALETTE_SIZE}`,
        counted(rest.length, "other"),
        rest.reduce((sum, { bytes }) => sum + bytes, 0),
      ),
    Object.entries(meanings).map(([kind, name]) => patterns.has(kind) && entry(kind, name)),
  );
}

/** A block this many pixels wide is easy to press. */
const LEAST_BLOCK_WIDTH = 24;

/** @typedef {(symbol: BankSymbol, control: string) => void} ChooseSymbol */
/** @typedef {(symbols: BankSymbol[], element: HTMLElement) => void} SymbolDrawn */

/**
 * A button for each symbol whose blocks are too thin to press, largest first.
 * @param {BankModel} model @param {BankSymbol[]} symbols @param {ChooseSymbol} choose @param {SymbolDrawn} [drawn]
 */
function thinSymbols(model, symbols, choose, drawn) {
  const groups = [...groupBy(symbols, ({ name }) => name).values()];
  groups.sort((a, b) => bytesOf(b) - bytesOf(a));
  const list = someOf(`small-${fingerprint(model.id)}`, groups, 8, (copies) => {
    const [symbol] = copies;
    const control = `small:${model.id}:${symbol.name}`;
    const content = [
      el("i", `swatch ${model.colourOf(symbol)} ${traitsOf(model, symbol).pattern}`),
      nameNode(symbol.name),
      el("span", "muted", ` ${commas(bytesOf(copies))}`),
    ];
    const press = button({ class: "small", "data-control": control }, content, () =>
      choose(symbol, control),
    );
    drawn?.(copies, press);
    return press;
  });
  list.prepend(el("span", "muted", "Thin on the map:"));
  withAttributes(list, { class: "thin", role: "toolbar", "aria-label": "Small symbols" });
  return oneTabStop(list, all("button", list));
}

/** @param {BankModel} model @param {ChooseSymbol} choose @param {SymbolDrawn} [drawn] */
function bankMap(model, choose, drawn) {
  const { spans, placed, end } = spansOf(model.bank);
  const budget = budgetOf(model.reading);
  const hardware = model.reading?.gauge.hardware_limit ?? null;
  const scale = Math.max(end, hardware ?? 0, budget?.limit ?? 0);
  const allowed = Math.min(budget?.limit ?? Infinity, hardware ?? Infinity);
  /** @param {number} start @param {number} bytes */
  const extent = (start, bytes) =>
    `left:${cssPercent(start, scale)};width:${cssPercent(bytes, scale)}`;
  const patterns = new Set(model.bank.padding ? ["padding"] : []);
  if (model.bank.unattributed) patterns.add("unattributed");
  if (end > allowed) patterns.add("over");

  // The page has gutters and the card has padding, so the strip is at least this wide.
  const stripWidth = Math.min(innerWidth, 1312) - 90;
  /** @type {BankSymbol[]} */
  const thin = [];
  const blocks = spans.map(({ start, bytes, symbol, gap }, i) => {
    const style = extent(start, bytes);
    const size = counted(bytes, "byte") + (placed ? ` at ${commas(start)}` : "");
    if (!symbol) {
      const kind = gap === "unattributed" ? gap : "padding";
      return el("div", { class: `block ${kind}`, style, title: `${gap}: ${size}` });
    }
    const { pattern, words } = traitsOf(model, symbol);
    patterns.add(pattern);
    const title = [symbol.name, size, ...words, symbol.object].join(", ");
    const label =
      bytes > scale / 40 &&
      el(
        "span",
        "caption",
        el("b", "", shortName(symbol.name).replace(/^(\w+::)+/, "")),
        el("span", "", [commas(bytes), ...words].join(" · ")),
        el("span", "", model.ownerOf(symbol)),
      );
    const kind = `block ${model.colourOf(symbol)} ${pattern}`;
    const isThin = (bytes / scale) * stripWidth < LEAST_BLOCK_WIDTH;
    const control = `block:${model.id}:${i}`;
    const block = el(
      isThin ? "div" : "button",
      { class: kind, style, title, "aria-label": !isThin && title, "data-control": control },
      label,
    );
    block.addEventListener("click", () => choose(symbol, control));
    if (isThin) thin.push(symbol);
    drawn?.([symbol], block);
    return block;
  });
  const strip = el(
    "div",
    { class: "strip", role: "toolbar", "aria-label": "Symbols in address order" },
    blocks,
  );
  oneTabStop(strip, all("button", strip));

  /** @param {string} kind @param {string} word @param {number} at */
  const line = (kind, word, at) =>
    el(
      "div",
      {
        class: `limit ${kind} ${at < scale / 2 ? "early" : ""}`,
        style: `left:${cssPercent(at, scale)}`,
      },
      el("span", "", `${word} ${commas(at)}`),
    );
  const quarters =
    hardware === null || scale > 1.15 * hardware ? [] : [0, 1, 2, 3].map((i) => (i * hardware) / 4);
  return el(
    "figure",
    "map",
    el(
      "div",
      "plot",
      strip,
      end > allowed && el("div", { class: "excess", style: extent(allowed, end - allowed) }),
      quarters.map((at) =>
        el(
          "span",
          { class: "tick", style: `left:${cssPercent(at, scale)}` },
          at ? `${at / 1024} KiB` : "0",
        ),
      ),
      budget && line("budget", budget.word, budget.limit),
      hardware !== null && line("hardware", "hardware limit", hardware),
    ),
    el(
      "figcaption",
      "",
      mapLegend(model, patterns),
      thin.length > 0 && thinSymbols(model, thin, choose, drawn),
      !placed && el("p", "muted", "Addresses are not known, so the symbols are drawn end to end."),
    ),
  );
}
