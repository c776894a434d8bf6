// What a search finds: rows that hold all of its words.

/** Case does not count, and neither do the commas within a number. @param {string} text */
function searchable(text) {
  return text.toLowerCase().replace(/(?<=\d),(?=\d{3})/g, "");
}

/** `*` separates words too, so a budget's glob can be pasted. @param {string} query */
function matcherFor(query) {
  const terms = searchable(checksumIn(query) ?? query)
    .split(/[\s*]+/)
    .filter(Boolean);
  return terms.length > 0
    ? (/** @type {string} */ words) => terms.every((term) => words.includes(term))
    : null;
}

/** A name such as `fatbin 9` is one term, or its number would match any figure. @param {string} query */
function nameMatcherFor(query) {
  const name = searchable(query).match(/\b[a-z]+ \d+\b/)?.[0];
  const pattern = name && new RegExp(`\\b${name}\\b`);
  return pattern ? (/** @type {string} */ words) => pattern.test(words) : null;
}

/** All that a row shows, and its other words. @template Row @param {Column<Row>[]} columns @param {Row} row @param {string} other */
function wordsOfRow(columns, row, other) {
  const shown = columns.map((column) => column.words?.(row) ?? column.cell?.(row).textContent);
  return searchable([...shown, other].join("\n"));
}
