// What part of a sheet a map shows, and where that lies on the screen.

import { extent } from "d3-array";

import { isGlobal, SHEET_WIDTH, sheetFor } from "./sheet.js";

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

function viewOf(sheet, corners, margin, leastWidth = 0) {
  const [[left, right], [top, bottom]] = [0, 1].map((axis) => extent(corners, (c) => c[axis]));
  const width = Math.max((right - left) * margin, leastWidth);
  const height = Math.max((bottom - top) * margin, leastWidth * 0.6);
  return { sheet, x: (left + right) / 2, y: (top + bottom) / 2, width, height };
}

export function wholeView(sheet = sheetFor()) {
  const view = viewOf(sheet, sheet.bounds, 1.03);
  return { ...view, zoom: 1, aspect: clamp(view.width / view.height, 1.15, 2.2) };
}

/** The closest view of these spots and, where they are not vast, of these regions. */
export function closeView(sheet, spots, shown = [], withSurroundings = spots.length < 2) {
  const whole = wholeView(sheet);
  const bounds = shown
    .map(sheet.boundsOf)
    .filter(([from, to]) => Math.hypot(to[0] - from[0], to[1] - from[1]) < SHEET_WIDTH / 7);
  if (!spots.length) return whole;
  // A lone place, or one with no label, needs its surroundings to say where it is.
  const usual = clamp(
    12 * sheet.leafWidth,
    SHEET_WIDTH / (isGlobal() ? 11 : 40),
    SHEET_WIDTH / 2.5,
  );
  const least = Math.max(usual, withSurroundings ? SHEET_WIDTH / (isGlobal() ? 7 : 3) : 0);
  const roomy = viewOf(sheet, spots, 1.7);
  const corners = [-0.5, 0.5].map((side) => [
    roomy.x + side * roomy.width,
    roomy.y + side * roomy.height,
  ]);
  const view = viewOf(sheet, [...corners, ...bounds.flat()], 1.12, least);
  const zoom = Math.min(whole.width / view.width, whole.height / view.height);
  const isInWhole = ([x, y]) =>
    Math.abs(x - whole.x) < whole.width / 2 && Math.abs(y - whole.y) < whole.height / 2;
  return zoom < 1.25 && spots.every(isInWhole) ? whole : { ...view, zoom };
}

/** A view fitted into so many pixels. `box` is the part of the sheet that they then show. */
export function screenOf(view, width, height) {
  const scale = Math.min(width / view.width, height / view.height);
  const [left, top] = [view.x - width / scale / 2, view.y - height / scale / 2];
  return {
    width,
    height,
    scale,
    box: [left, top, width / scale, height / scale],
    place: ([x, y]) => [(x - left) * scale, (y - top) * scale],
    spotAt: ([x, y]) => [left + x / scale, top + y / scale],
  };
}
