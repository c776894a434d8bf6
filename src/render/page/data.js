// The reports that the page holds.

/** A running build adds reports to the end of the file. Each replaces what was there of its target. */
function readData() {
  /** @type {PageData} */
  const data = JSON.parse(byId("data").textContent ?? "");
  /** @param {{ target: string | null, config?: string | null }} entry */
  const key = ({ target, config }) => JSON.stringify([target, config ?? null]);
  for (const element of document.querySelectorAll("script.addition")) {
    /** @type {PageData} */
    let addition;
    try {
      addition = JSON.parse(element.textContent ?? "");
    } catch {
      break; // The build is still writing it.
    }
    const added = new Set(addition.reports.map(key));
    data.reports = [...data.reports.filter((old) => !added.has(key(old))), ...addition.reports];
    data.pending = data.pending.filter((old) => !added.has(key(old)));
    data.short_names = data.short_names.concat(addition.short_names);
  }
  // Of two short forms of a name the later counts, and the longer tells it from more others.
  data.short_names.sort((a, b) => a[1].length - b[1].length);
  return data;
}
