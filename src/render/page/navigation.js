// The one way from a route to the screen, and the only file that touches the address and the history.
// Each step of the history also keeps the reader's place: how far they scrolled, and what had the focus.

/** @typedef {{control: string, nth: number}} FocusMark */
/** @typedef {{top: number, sideways: number[], focus: FocusMark | null}} Place */

/** @type {Route} */
let shownRoute = {};

/** @returns {Readonly<Route>} */
function currentRoute() {
  return shownRoute;
}

/** Drawing makes new elements, so a control is known by its `data-control`, and a link by where it leads. @param {Element} element */
function controlName(element) {
  return element.getAttribute("data-control") ?? element.getAttribute("href");
}

/** @param {string} name */
function controlsNamed(name) {
  return all("[data-control], a[href]:not([tabindex='-1'])").filter(
    (element) => controlName(element) === name,
  );
}

/** @returns {Place} */
function currentPlace() {
  const focused = /** @type {HTMLElement | null} */ (document.activeElement);
  const control = focused && controlName(focused);
  return {
    top: scrollY,
    sideways: all(".scroller").map(({ scrollLeft }) => scrollLeft),
    focus: control ? { control, nth: controlsNamed(control).indexOf(focused) } : null,
  };
}

function savePlace() {
  history.replaceState(currentPlace(), "", addressOf(shownRoute));
}

/** @param {Place} place @returns {boolean} whether the focus found its control again */
function returnTo({ top, sideways, focus }) {
  scrollTo(0, top);
  all(".scroller").forEach((box, i) => (box.scrollLeft = sideways[i] ?? 0));
  const control = focus && controlsNamed(focus.control).at(focus.nth);
  if (control) giveFocus(control);
  return Boolean(control) && control === document.activeElement;
}

/**
 * Puts `fresh` in the place of `old`. A box that is being typed in, or an open list, would lose its
 * caret and its keyboard if it left the document, so `kept` and its ancestors stay.
 * @param {Element} old @param {Element} fresh @param {Element | null} kept
 */
function replaceChildrenAround(old, fresh, kept) {
  const name = kept && controlName(kept);
  const twin = name && fresh.querySelector(`[data-control="${CSS.escape(name)}"]`);
  const own = [...old.children].find((child) => child.contains(kept));
  const other = twin && [...fresh.children].find((child) => child.contains(twin));
  const nodes = [...fresh.childNodes];
  if (!own || !other || own.tagName !== other.tagName) return old.replaceChildren(...nodes);
  for (const node of [...old.childNodes]) if (node !== own) node.remove();
  own.before(...nodes.slice(0, nodes.indexOf(other)));
  own.after(...nodes.slice(nodes.indexOf(other) + 1));
  if (own !== kept) replaceChildrenAround(own, other, kept);
}

/** @param {Route} route @param {Element | null} [kept] */
function show(route, kept = null) {
  // Views get only what the address holds, so a reload cannot show anything else.
  shownRoute = routeOf(addressOf(route));
  const { title, bar, main } = drawPage();
  document.documentElement.style.colorScheme = chosenTheme() ?? "";
  document.title = `${title} · CudaBudget`;
  replaceChildrenAround(byId("bar"), el("div", "", ...bar), kept);
  replaceChildrenAround(byId("main"), el("div", "", ...main), kept);
  stackWideTables();
  scrollListingsToTheirCause();
}

/**
 * Changes the route with no step in the browser's history. The reader keeps their place.
 * @param {Route} changes
 * @param {string[]} focus the first of these controls that exists takes the focus
 */
function adjust(changes, ...focus) {
  const place = currentPlace();
  show({ ...shownRoute, ...changes }, document.querySelector(":is(input, select):focus"));
  const isBack = returnTo(place);
  const wanted = focus.flatMap(controlsNamed)[0];
  if (wanted) {
    giveFocus(wanted);
    wanted.scrollIntoView({ block: "nearest" });
  } else if (!isBack && place.focus) giveFocus(byId("main"));
  savePlace();
}

/** Goes to what a new route is about. @param {boolean} takeFocus @param {number} top */
function arrive(takeFocus, top = 0) {
  scrollTo(0, top);
  const [subject] = all(".linked");
  subject?.scrollIntoView({ block: subject.matches("tr") ? "start" : "nearest" });
  // The link that was followed is gone, so the keyboard needs a new place to go on from.
  const [current] = all(".trail [aria-current]:not(:first-child)").concat(
    all(".tabs [aria-current]"),
    byId("main"),
  );
  if (subject) giveFocus(subject.querySelector("button") ?? subject);
  else if (takeFocus) giveFocus(current);
  if (takeFocus && !subject) current.scrollIntoView({ block: "nearest" });
}

/** Takes a step in the browser's history. @param {string} address */
function visit(address) {
  savePlace();
  history.pushState(null, "", address);
  const kept = document.querySelector("#bar select:focus");
  const [from, to] = [shownRoute, routeOf(address)];
  const isZoom =
    all(".trail").length > 0 &&
    to.view === "size" &&
    [to.target, undefined].includes(from.target) &&
    [to.config, undefined].includes(from.config);
  const top = isZoom ? scrollY : 0;
  show(to, kept);
  arrive(!kept, top);
  savePlace();
}

/** @param {Route} route @param {boolean} takeFocus */
function showAddress(route, takeFocus) {
  show(route);
  if (!history.state) arrive(takeFocus);
  else if (!returnTo(history.state) && takeFocus) giveFocus(byId("main"));
}

/** The whole address of the present route with these changes. @param {Route} changes */
function shareableAddress(changes) {
  return new URL(addressOf({ ...shownRoute, ...changes }), location.href).href;
}

function startNavigation() {
  history.scrollRestoration = "manual";
  addEventListener("popstate", () => {
    // Back and Forward do not undo a choice of theme, but an address that was typed may bring one.
    const route = routeOf(location.hash);
    showAddress({ ...route, theme: (!history.state && route.theme) || shownRoute.theme }, true);
    savePlace();
  });
  addEventListener("click", (event) => {
    const link = event.target instanceof Element && event.target.closest("a[href^='#']");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    visit(link.getAttribute("href") ?? "#");
  });
  // Browsers limit how often the history may be written, so this waits for a pause.
  let timer = 0;
  const saveSoon = () => {
    clearTimeout(timer);
    timer = setTimeout(savePlace, 100);
  };
  addEventListener("scroll", saveSoon, { capture: true });
  let width = innerWidth;
  addEventListener("resize", () => {
    if (width === innerWidth) return;
    width = innerWidth;
    const place = currentPlace();
    show(shownRoute, document.querySelector(":is(input, select):focus"));
    returnTo(place);
  });
  SYSTEM_IS_DARK.addEventListener("change", () => adjust({}));
  showAddress(routeOf(location.hash), false);
}
