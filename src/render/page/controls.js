// Controls. Each shows a part of the route, and keeps nothing of its own.

/**
 * A row of buttons, of which one is pressed.
 * @param {string} label @param {string[]} options @param {string} chosen
 * @param {(option: string) => void} choose
 */
function choice(label, options, chosen, choose) {
  const buttons = options.map((option) => {
    const state = {
      "aria-pressed": String(option === chosen),
      "data-control": `${label}:${option}`,
    };
    return button(state, option, () => choose(option));
  });
  return el(
    "div",
    { class: "choice", role: "toolbar", "aria-label": label },
    el("span", "muted", label),
    oneTabStop(el("span", "options", buttons), buttons),
  );
}

/**
 * A list that drops down, for options that are too many or too long for buttons.
 * @param {string} label @param {[value: string, text: string][]} options @param {string} chosen
 * @param {(value: string) => void} choose
 */
function picker(label, options, chosen, choose) {
  const list = el(
    "select",
    { "aria-label": label, "data-control": label },
    options.map(([value, text]) => el("option", { value, selected: value === chosen }, text)),
  );
  list.addEventListener("change", () => choose(list.value));
  return list;
}

/** @param {TargetReport} report @param {() => Route} [alongside] what else a new choice changes */
function archChoice(report, alongside) {
  const archs = archsOf(report);
  return (
    archs.length > 1 &&
    choice("Architecture", ["all", ...archs], chosenArch(report) ?? "all", (arch) =>
      adjust({ page: null, ...alongside?.(), arch: arch === "all" ? null : arch }),
    )
  );
}

/** Says which file a table is narrowed to, and lifts that. @param {TargetReport} report */
function fileFilter(report) {
  if (!currentRoute().file) return null;
  const name = fileRows(report).find(({ unit, module }) =>
    isInChosenFile(report, module, unit),
  )?.name;
  return el(
    "span",
    "choice filter",
    name ? `Only ${name}` : "Only a file that is not in this report",
    button({ "data-control": "all files" }, "Show all", () =>
      adjust({ file: null, page: null }, "q"),
    ),
  );
}

/**
 * Draws the first few items, and more on request.
 * @template T @param {string} name tells this list from the others of its view
 * @param {T[]} items @param {number} first @param {(item: T) => HTMLElement} draw
 */
function someOf(name, items, first, draw) {
  const key = `shown-${name}`;
  const shown = routeNumber(key) ?? first;
  const drawn = items.slice(0, shown).map((item, i) => {
    const element = draw(item);
    element.dataset.control ??= `${key}:${i}`;
    return element;
  });
  /** The first new item takes the focus, since the button may be gone. */
  const more = () =>
    adjust({ [key]: String(shown + 25) }, draw(items[shown]).dataset.control ?? `${key}:${shown}`);
  return el(
    "div",
    "stack",
    drawn,
    items.length > shown &&
      button(
        { class: "more", "data-control": key },
        `Show more (${commas(items.length - shown)} left)`,
        more,
      ),
  );
}

/** A page that is served without TLS has no `navigator.clipboard`. @param {string} text */
function copyWithoutClipboardObject(text) {
  /** @param {ClipboardEvent} event */
  const supply = (event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", supply);
  const isCopied = document.execCommand("copy");
  document.removeEventListener("copy", supply);
  return isCopied;
}

/** @param {string} text */
async function copyToClipboard(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return copyWithoutClipboardObject(text);
  }
}

/** @param {string} name @param {Content} label @param {() => string} textOf @param {string} hintText */
function copyButton(name, label, textOf, hintText = "") {
  const hint = el("span", { class: "hint", "aria-live": "polite" }, hintText);
  return button(
    { class: "copy", "data-control": name },
    [el("span", "", label), hint],
    async () => {
      const isCopied = await copyToClipboard(textOf());
      // Text that could not be copied stays, so that it can be selected by hand.
      fill(hint, isCopied ? "copied" : textOf());
      if (isCopied) setTimeout(() => fill(hint, hintText), 1500);
    },
  );
}

/** Stored paths are relative, so they cannot be links: they are copied for an editor instead. @param {string} at */
function copyablePlace(at) {
  return copyButton(`copy:${at}`, el("code", "", at), () => at, "copy");
}
