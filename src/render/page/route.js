// The route is the page's only state, and the address holds it, as `#target=app&view=kernels&q=gemm`.
// Views read it and draw. They change it through a link or adjust(), never in any other way.

/** @typedef {Record<string, string | null | undefined>} Route */

/** @param {string} address @returns {Route} */
function routeOf(address) {
  return Object.fromEntries(new URLSearchParams(address.slice(1)));
}

/** Every address keeps the theme, unless `route` has one of its own. @param {Route} route */
function addressOf(route) {
  const query = new URLSearchParams();
  for (const [key, value] of Object.entries({ theme: currentRoute().theme, ...route }))
    if (value) query.set(key, value);
  return `#${query}`;
}

/** @param {Target} target @param {Route} route @param {Content[]} content */
function linkTo({ target, config }, route, ...content) {
  return el("a", { href: addressOf({ target, config, ...route }) }, ...content);
}

/** A number from 1 up. Anything else in the address counts as absent. @param {string} key */
function routeNumber(key) {
  const value = Math.floor(Number(currentRoute()[key]));
  return value >= 1 ? value : undefined;
}

/** A short stand-in for a long key, which stays the same from build to build. @param {string} key */
function fingerprint(key) {
  let hash = 0;
  // The modulus is a prime small enough that no product loses a digit.
  for (let i = 0; i < key.length; ++i) hash = (hash * 8191 + key.charCodeAt(i)) % 1099511627689;
  return hash.toString(36);
}

/** The architecture that the route narrows a target to, if it has that one. @param {TargetReport} report */
function chosenArch(report) {
  return archsOf(report).find((arch) => arch === currentRoute().arch);
}

/** Whether the route's `file`, if it has one, is this one. @param {TargetReport} report @param {Module} module @param {Origin} origin */
function isInChosenFile(report, module, origin) {
  const { file } = currentRoute();
  return !file || file === unitKey(report, module, origin);
}
