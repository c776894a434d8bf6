// A bank's symbols, grouped by name, file or library. With the rows below them they add up to its total.

/**
 * A row of the table: `sole` is set where it stands for one copy of one symbol.
 * @typedef {{name: string, symbols: BankSymbol[], sole?: BankSymbol, bytes: number}} SymbolGroup
 */

/**
 * @param {TargetReport} report @param {Module} module @param {BankModel} model
 * @param {ReturnType<typeof highlighter>} tie
 */
function symbolTable(report, module, model, tie) {
  const { bank } = model;
  const route = currentRoute();
  const by = route.group === "library" || route.group === "file" ? route.group : "symbol";
  const chosen = bank.symbols.filter((symbol) => isInChosenFile(report, module, symbol));
  /** @type {SymbolGroup[]} */
  const groups = [...groupBy(chosen, OWNERS[by] ?? identityOf)].map(([key, symbols]) => ({
    name: by === "symbol" ? symbols[0].name : key,
    symbols: symbols.sort((a, b) => b.bytes - a.bytes),
    sole: by === "symbol" && symbols.length === 1 ? symbols[0] : undefined,
    bytes: bytesOf(symbols),
  }));
  groups.sort((a, b) => b.bytes - a.bytes);
  const differences = differencesAmong(chosen);

  /** It keeps the table as it is: its search, order and page. @param {string} name */
  const symbolLink = (name) => {
    const control = `symbol:${name}`;
    const link = linkTo(report, { ...route, ...symbolRoute(module, name) }, nameNode(name));
    link.addEventListener("click", () => (symbolOpener = control));
    return withAttributes(link, { "data-control": control });
  };
  /** @param {SymbolGroup} group */
  const nameOf = ({ name, symbols, sole: symbol }) => {
    if (!symbol && by !== "symbol")
      return [el("strong", "", name), chip(counted(groupBy(symbols, identityOf).size, "symbol"))];
    if (!symbol)
      return [el("i", "swatch repeat"), symbolLink(name), chip(`${symbols.length} copies`)];
    const { pattern, words } = traitsOf(model, symbol);
    return [
      el("i", `swatch ${model.colourOf(symbol)} ${pattern}`),
      symbolLink(name),
      ...words.map(chip),
    ];
  };
  /** @type {Column<SymbolGroup>[]} */
  const columns = [
    {
      key: "name",
      title: by[0].toUpperCase() + by.slice(1),
      text: true,
      order: ({ name }) => name,
      cell: (group) => el("td", "name", nameOf(group), subline(differences.get(group.name))),
    },
    figureColumn("Bytes", ({ bytes }) => bytes),
    {
      key: "share",
      title: "Share",
      order: ({ bytes }) => bytes,
      cell: ({ bytes }) => el("td", "number", shareText(bytes, bank.used)),
    },
    {
      key: "offset",
      title: "Offset",
      order: (group) => group.sole?.offset ?? undefined,
      cell: ({ sole }) => el("td", "number", sole && figureNode(sole.offset)),
    },
    textColumn(
      "Declared at",
      (group) => (by === "symbol" ? group.symbols[0] : group.sole)?.declared_at ?? "",
      (group) => place((by === "symbol" ? group.symbols[0] : group.sole)?.declared_at),
    ),
    textColumn("Brought in by", ({ sole }) => (sole ? originText(sole) : "")),
    textColumn(
      "Read by",
      (group) => group.sole?.read_by?.join() ?? "",
      (group) => group.sole && readersOf(report, module, group.symbols, 2),
    ),
  ];
  /** @param {string} kind @param {Content} name @param {number | null} bytes */
  const sum = (kind, name, bytes) =>
    el(
      "tr",
      kind,
      el("td", "", name),
      el("td", { class: "number", "data-title": "Bytes" }, figureNode(bytes)),
      el(
        "td",
        { class: "number", "data-title": "Share" },
        bytes !== null && shareText(bytes, bank.used),
      ),
      el("td", { colspan: 4 }),
    );
  /** @param {BankSymbol} symbol @returns {SymbolGroup} */
  const alone = (symbol) => ({
    name: symbol.name,
    symbols: [symbol],
    sole: symbol,
    bytes: symbol.bytes,
  });
  /** @param {BankSymbol} symbol */
  const hiddenWords = (symbol) =>
    [
      nameWords(symbol),
      symbol.object,
      ...(symbol.read_by ?? []).map((name) => nameWords({ name })),
    ].join(" ");
  /** @param {BankSymbol} symbol */
  const symbolWords = (symbol) => wordsOfRow(columns, alone(symbol), hiddenWords(symbol));
  const matches = matcherFor(route.q ?? "");

  /** The members that the search finds, or all if it found the group as a whole. @param {SymbolGroup} group */
  const memberRows = (group) => {
    const own = matches && wordsOfRow(columns, group, "");
    const found = matches
      ? group.symbols.filter((symbol) => matches(`${own} ${symbolWords(symbol)}`))
      : [];
    const members = found.length > 0 ? found : group.symbols;
    const key = `shown-${fingerprint(group.name)}`;
    const shown = members.slice(0, routeNumber(key) ?? PAGE_ROWS);
    const rest = group.symbols.length - shown.length;
    const more = members[shown.length];
    const label = `${commas(rest)} more `;
    const showMore = () =>
      adjust({ [key]: String(shown.length + PAGE_ROWS) }, `${key}:${shown.length}`);
    return [
      ...shown.map((symbol, i) =>
        withAttributes(tie([symbol], tableRow("nested", columns, alone(symbol))), {
          "data-control": `${key}:${i}`,
        }),
      ),
      rest > 0 &&
        sum(
          "nested",
          [label, more && button("more", "Show more", showMore)],
          group.bytes - bytesOf(shown),
        ),
    ];
  };

  return dataTable({
    noun: by,
    rows: groups,
    columns,
    words: ({ sole, symbols }) => (sole ? hiddenWords(sole) : symbols.map(symbolWords).join(" ")),
    reveal: groups.find(({ symbols }) => symbols.some(isChosenSymbol)),
    controls: [
      fileFilter(report),
      choice("Group by", ["symbol", "file", "library"], by, (group) =>
        adjust({ group, page: null }),
      ),
    ],
    expand: (group, line) => [tie(group.symbols, line), ...(group.sole ? [] : memberRows(group))],
    footer: [
      chosen.length < bank.symbols.length &&
        sum("", "Other files", bytesOf(bank.symbols) - bytesOf(chosen)),
      bank.padding > 0 && sum("", "Padding", bank.padding),
      bank.unattributed > 0 && sum("", "Unattributed", bank.unattributed),
      sum("total", "Total", bank.used),
    ],
  });
}
