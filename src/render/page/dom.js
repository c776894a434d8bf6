// Building elements. Strings only ever become text nodes or attribute values, so no name in a
// report can turn into markup.

/** @typedef {Node | string | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[]} Content */
/** @typedef {Record<string, string | number | boolean | null | undefined>} Attributes */

/** @template {Element} T @param {T} element @param {Content[]} content */
function fill(element, ...content) {
  element.replaceChildren();
  for (const child of content.flat()) if (child) element.append(child);
  return element;
}

/** @template {Element} T @param {T} element @param {string | Attributes} attributes */
function withAttributes(element, attributes) {
  const all = typeof attributes === "string" ? { class: attributes || null } : attributes;
  for (const [name, value] of Object.entries(all)) {
    if (value !== null && value !== undefined && value !== false)
      element.setAttribute(name, String(value));
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Attributes} attributes a string is the class
 * @param {Content[]} content
 */
function el(tag, attributes = "", ...content) {
  return fill(withAttributes(document.createElement(tag), attributes), ...content);
}

/** @param {string} tag @param {Attributes} attributes @param {Content[]} content */
function svg(tag, attributes, ...content) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return fill(withAttributes(element, attributes), ...content);
}

/** @param {string | Attributes} attributes @param {Content} label @param {() => void} action */
function button(attributes, label, action) {
  const element = el("button", attributes, label);
  element.type = "button";
  element.addEventListener("click", action);
  return element;
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} selector @param {ParentNode} within */
function all(selector, within = document) {
  return /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
}

/** @param {Leaf[]} items @param {string} separator */
function joined(items, separator = " · ") {
  return items.filter(Boolean).flatMap((item, i) => (i > 0 ? [separator, item] : [item]));
}

/** @param {number} part @param {number} whole */
function cssPercent(part, whole) {
  return `${(100 * part) / (whole || 1)}%`;
}

/** @template T, K @param {Iterable<T>} items @param {(item: T) => K} keyOf */
function groupBy(items, keyOf) {
  /** @type {Map<K, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Remembers what `compute` gave for each object. @template {object} K @template V @param {(key: K) => V} compute */
function cached(compute) {
  /** @type {WeakMap<K, V>} */
  const results = new WeakMap();
  return (/** @type {K} */ key) => {
    if (!results.has(key)) results.set(key, compute(key));
    return /** @type {V} */ (results.get(key));
  };
}
