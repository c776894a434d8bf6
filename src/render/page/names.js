// What things are called on the page. The program shortens long names, so `why` accepts them.

/** @param {string} name */
function shortName(name) {
  return SHORT_NAMES.get(name) ?? name;
}

/** A name can be shortened to several widths, and all end in one checksum. @param {string} text */
function checksumIn(text) {
  return text.match(/#[0-9a-f]{7}\b/)?.[0];
}

/** @param {string} shown @param {string} name */
function isShownFor(shown, name) {
  const checksum = checksumIn(shown);
  return shown === name || Boolean(checksum && shortName(name).endsWith(checksum));
}

/** The whole name is in its tooltip. @param {string} name */
function nameNode(name) {
  const shown = shortName(name);
  const [, wording, checksum] = (shown !== name && shown.match(/^(.*)( #\w+)$/s)) || ["", shown];
  // A long name breaks between arguments and scopes before it breaks within a word.
  const words = wording.length > 24 ? wording.split(/(?<=<(?!\.)|::)|(?=<\.\.\w)/) : [wording];
  const pieces = words.flatMap((word, i) => (i ? [el("wbr"), word] : word));
  return el(
    "span",
    { class: "symbol", title: shown !== name && name },
    pieces,
    checksum && el("span", "checksum", checksum),
  );
}

/** What a search looks in: the name as shown, in whole and mangled. @param {{name: string, mangled?: string, signature?: string}} named */
function nameWords({ name, mangled = "", signature = "" }) {
  return `${SHORT_NAMES.get(name) ?? ""} ${name}${signature} ${mangled}`;
}

/** @param {Origin} origin */
function originText({ library, source, object }) {
  return library && source ? `${library}: ${source}` : source || object;
}

/**
 * What tells a module from the others of its architecture. In the report on a whole build folder
 * that includes its target.
 * @param {TargetReport} report @param {Module} module
 */
function partOf(report, { id, part, arch }) {
  const owner = id.slice(0, -[part, arch].filter(Boolean).join(":").length - 1);
  return owner === report.target ? part : [owner, part].filter(Boolean).join(":");
}

/** A file, and the module that it is in where its name does not say so. @param {TargetReport} report @param {Module} module @param {Origin} origin @param {string} [file] */
function fileInModule(report, module, origin, file = originText(origin)) {
  const said = [origin.source, origin.object, origin.library];
  const rest = partOf(report, module)
    .split(":")
    .filter((name) => name && !said.includes(name));
  return rest.length > 0 ? `${file} (${rest.join(", ")})` : file;
}

/** Names a translation unit in the address, on every architecture. @param {TargetReport} report @param {Module} module @param {Origin} origin */
function unitKey(report, module, { source, object }) {
  return fingerprint([partOf(report, module), source, object].join("\n"));
}
