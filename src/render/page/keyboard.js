// Moving by keyboard. A row of like controls is one tab stop, so that Tab soon gets past it.

/** Makes `controls` one tab stop, with the arrow keys, Home and End to move among them. @template {HTMLElement} T @param {T} group @param {HTMLElement[]} controls */
function oneTabStop(group, controls, back = "ArrowLeft", on = "ArrowRight") {
  /** @param {EventTarget | null} stop */
  const rest = (stop) => {
    for (const control of controls) control.tabIndex = control === stop ? 0 : -1;
  };
  rest(controls.find((control) => control.matches("[aria-pressed=true]")) ?? controls[0]);
  group.addEventListener("focusin", ({ target }) => {
    if (controls.some((control) => control === target)) rest(target);
  });
  group.addEventListener("keydown", (event) => {
    const at = controls.findIndex((control) => control === event.target);
    /** @type {Record<string, number>} */
    const moves = { [back]: at - 1, [on]: at + 1, Home: 0, End: controls.length - 1 };
    const wanted = at >= 0 && !event.altKey && !event.metaKey && controls[moves[event.key]];
    if (!wanted) return;
    event.preventDefault();
    wanted.focus();
  });
  return group;
}

/** Gives the focus, also to what is no control, and does not scroll. @param {HTMLElement} element */
function giveFocus(element) {
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

/** The up and down keys lead from a table's search box through its rows. @param {KeyboardEvent} event */
function walkRows(event) {
  const { target, key } = event;
  if (!(target instanceof HTMLElement) || event.isComposing) return;
  const step = { ArrowDown: 1, ArrowUp: -1, Enter: Number(target.matches("input")) }[key];
  const table = target.closest(".data-table");
  if (!step || !table) return;
  const stops = all("input, .row, .nested", table);
  const at = stops.findIndex((stop) => stop.contains(target));
  const wanted = at >= 0 && stops[at + step];
  if (!wanted) return;
  event.preventDefault();
  const control = all("a, button", wanted)[0] ?? wanted;
  giveFocus(control);
  control.scrollIntoView({ block: "nearest" });
}

function startKeyboard() {
  addEventListener("keydown", walkRows);
  // Firefox does not scroll for what is on the screen, though pinned headings may cover it.
  addEventListener("keydown", ({ key }) => {
    if (key === "Tab")
      requestAnimationFrame(() => all(":focus")[0]?.scrollIntoView({ block: "nearest" }));
  });
  addEventListener("keydown", (event) => {
    const { target } = event;
    if (event.key !== "/" || !(target instanceof Element) || target.matches("input")) return;
    const search = (target.closest(".data-table") ?? document).querySelector("input");
    if (!search) return;
    event.preventDefault();
    search.focus();
    search.select();
  });
}
