// What tells apart rows whose names read alike. It stands on a line of its own, below the name.

/** The template argument that starts at `tokens[at]`. A number says little alone, so it brings its list. @param {string[]} tokens @param {number} at */
function argumentAt(tokens, at) {
  const start = /^[,<&(]/.test(tokens[at] ?? "")
    ? at + tokens.slice(at).findIndex((token) => /\w/.test(token))
    : at;
  const token = tokens[start] ?? "";
  if (!/^(\d|true$|false$)/.test(token)) return /[\w*]/.test(token) ? token : "";
  const open = tokens.lastIndexOf("<", start);
  const close = tokens.indexOf(">", open);
  const list = tokens
    .slice(open - 1, close + 1)
    .join("")
    .replace(/\(.*?\)|\w+::/g, "");
  return close > start && list.length < 48 && list.split("<").length === 2
    ? list.replaceAll(",", ", ")
    : token;
}

/** A name that is too long to demangle reads `cutlass::Kernel<...#checksum>`. @param {string} name */
function isOutline(name) {
  return /<\.\.\.#\w+>$/.test(name);
}

/** The types and the lists of numbers that are plain to read in a mangled name. @param {string} mangled */
function termsOfMangled(mangled) {
  // A list of numbers, a number or a back-reference, or else the length of a name.
  const next = /I((?:L[a-z]\d+E)+)E|L[a-z]n?\d+E|(?<=[E_])\d+E(?![a-z])|[ST][\dA-Z]*_|(\d+)/g;
  /** @type {string[]} */
  const terms = [];
  let endOfName = 0;
  for (let found; (found = next.exec(mangled));) {
    const [, numbers, length] = found;
    if (numbers)
      terms.push(
        `${found.index === endOfName ? terms.pop() : ""}<${numbers.match(/\d+/g)?.join(", ")}>`,
      );
    if (!length) continue;
    const name = mangled.slice(next.lastIndex, (next.lastIndex += Number(length)));
    // A scope has another name straight after it.
    if (/\d/.test(mangled[next.lastIndex] ?? "")) continue;
    terms.push(name);
    endOfName = next.lastIndex;
  }
  return terms;
}

/** For each list, the places at which it parts from the others. @param {string[][]} lists */
function partingsOf(lists) {
  const partings = lists.map(() => /** @type {number[]} */ ([]));
  const waiting = [{ group: [...lists.keys()], start: 0 }];
  for (const { group, start } of waiting) {
    const first = lists[group[0]];
    let at = start;
    while (at < first.length && group.every((i) => lists[i][at] === first[at])) ++at;
    const branches = [...groupBy(group, (i) => lists[i][at]).values()];
    if (branches.length === 1) continue;
    for (const i of group) partings[i].push(at);
    for (const branch of branches)
      if (branch.length > 1) waiting.push({ group: branch, start: at });
  }
  return partings;
}

/**
 * For names that differ only in their checksums: the arguments at which each parts from the
 * others. An outline shows no arguments, so it also gets its first ones.
 * @param {{name: string, mangled?: string}[]} named @returns {Map<string, string>}
 */
function differencesAmong(named) {
  const marked = named.filter(({ name, mangled }) =>
    isOutline(name) ? mangled : SHORT_NAMES.has(name),
  );
  const distinct = new Map(marked.map((each) => [each.name, each])).values();
  /** @type {Map<string, string>} */
  const results = new Map();
  for (const group of groupBy(distinct, ({ name }) =>
    shortName(name).replace(/#\w+/g, ""),
  ).values()) {
    const ofOutlines = isOutline(group[0].name);
    if (group.length === 1 && !ofOutlines) continue;
    const lists = group.map(({ name, mangled = "" }) =>
      // The first term of a mangled name is the kernel's own.
      ofOutlines
        ? termsOfMangled(mangled).slice(1)
        : (name.match(/[\w:]+(?: \w[\w:]*)*|\S/g) ?? []),
    );
    partingsOf(lists).forEach((places, i) => {
      const found = ofOutlines
        ? [0, 1, 2, ...places].map((at) => lists[i][at])
        : places.map((at) => argumentAt(lists[i], at));
      const list = [...new Set(found)].filter(Boolean).join(", ");
      if (list) results.set(group[i].name, `with ${list}`);
    });
  }
  return results;
}

/**
 * For each row, what it takes beyond its name and origin to tell it from the others.
 * @template {{name: string, mangled?: string, signature?: string, object?: string, origin: string}} Row
 * @param {Row[]} rows @returns {(row: Row) => string}
 */
function distinctionsOf(rows) {
  const differences = differencesAmong(rows);
  /** @type {Map<Row, string>} */
  const results = new Map();
  for (const [name, namesakes] of groupBy(rows, ({ name }) => name)) {
    const isOverloaded = new Set(namesakes.map(({ signature }) => signature)).size > 1;
    for (const twins of groupBy(namesakes, (row) => `${row.signature}\n${row.origin}`).values()) {
      const hasManyObjects = new Set(twins.map(({ object }) => object)).size > 1;
      for (const row of twins) {
        const parts = [
          differences.get(name),
          isOverloaded && row.signature,
          hasManyObjects && `in ${row.object}`,
        ];
        results.set(row, parts.filter(Boolean).join(" "));
      }
    }
  }
  return (row) => results.get(row) ?? "";
}
