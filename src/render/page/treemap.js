// Lays out areas as rectangles that are near to squares. All lengths are in the frame's own units.

/** @typedef {{x: number, y: number, width: number, height: number}} Frame */

/**
 * Fills the frame strip by strip along its shorter side. A strip takes items for as long as that
 * makes its worst rectangle squarer.
 * @param {number[]} amounts above 0, largest first @param {Frame} frame @returns {Frame[]}
 */
function treemapFrames(amounts, frame) {
  const scale = (frame.width * frame.height) / amounts.reduce((sum, amount) => sum + amount, 0);
  const areas = amounts.map((amount) => amount * scale);
  /** @type {Frame[]} */
  const frames = [];
  let { x, y, width, height } = frame;
  while (frames.length < areas.length) {
    const first = frames.length;
    const upright = width >= height;
    const side = upright ? height : width;
    /** @param {number} last @param {number} area */
    const worst = (last, area) =>
      Math.max((side ** 2 * areas[first]) / area ** 2, area ** 2 / (side ** 2 * areas[last]));
    let end = first + 1;
    let area = areas[first];
    while (end < areas.length && worst(end, area + areas[end]) <= worst(end - 1, area))
      area += areas[end++];
    const depth = area / side;
    let along = 0;
    for (const each of areas.slice(first, end)) {
      const length = each / depth;
      frames.push(
        upright
          ? { x, y: y + along, width: depth, height: length }
          : { x: x + along, y, width: length, height: depth },
      );
      along += length;
    }
    if (upright) [x, width] = [x + depth, width - depth];
    else [y, height] = [y + depth, height - depth];
  }
  return frames;
}

/** Places an element within its parent, which stands for `whole`. @param {HTMLElement} element @param {Frame} frame @param {Frame} whole */
function placeIn(element, frame, whole) {
  Object.assign(element.style, {
    left: cssPercent(frame.x, whole.width),
    top: cssPercent(frame.y, whole.height),
    width: cssPercent(frame.width, whole.width),
    height: cssPercent(frame.height, whole.height),
  });
  return element;
}
