// The reports that the program has put into the page.

/** The data of a large page is packed, as stored/json_pack.hpp describes. @param {any[]} values */
function unpacked(values) {
  values.forEach((value, i) => {
    if (!Array.isArray(value)) return;
    const keys = values[value[0]];
    /** @type {any} */
    const whole = keys ? {} : [];
    for (let k = 1; k < value.length; ++k) whole[keys ? keys[k - 1] : k - 1] = values[value[k]];
    values[i] = whole;
  });
  return values.at(-1);
}

/** @returns {PageData} */
function readData() {
  const data = JSON.parse(byId("data").textContent ?? "");
  return Array.isArray(data) ? unpacked(data) : data;
}

const DATA = readData();
const RESOURCES = DATA.resources;
const SHORT_NAMES = new Map(DATA.short_names);
