// How shares by leaf become colour. Small leaves blur into the paper's heat map; large ones are
// filled. Authors known only to a whole region are hatched over all of it, never put at a point.

import { max, range, rollups, sort, sum } from "d3-array";
import { contours } from "d3-contour";
import { geoPath } from "d3-geo";
import { areaOf, regions, shapeOwner } from "../regions.js";
import { changeBands, SHARE_BANDS } from "./colours.js";
import { isGlobal, SHEET_WIDTH } from "./sheet.js";

const CELLS_ACROSS_KERNEL = 5;

/** "heat", "leaves" or "areas". Maps that are compared pass the same `frames`, and so agree. */
export function styleFor(view, frames) {
  const coarse = new Set(
    regions.filter(({ role, parent }) => role === "coarse" && parent.parent).map(({ id }) => id),
  );
  const counts = frames.flatMap(Object.entries);
  const isVague = sum(counts, ([id, n]) => (coarse.has(id) ? n : -n)) > 0;
  if (isVague || (isGlobal() && view.zoom < 2.5)) return "areas";
  return isGlobal() || view.sheet.leafWidth > 1.6 * kernelRadius(view) ? "leaves" : "heat";
}

// The kernel peaks at 1 and holds as much as a disc of this radius, so that a value reads as
// "the share within about this distance". A closer view shows finer detail.
function kernelRadius({ zoom }) {
  return SHEET_WIDTH / 48 / zoom ** 0.7;
}

/** What to draw for `byLeaf`: shares, or with `isChange` their changes. */
export function shade(byLeaf, view, style, isChange = false) {
  const summed = (entries, key) =>
    rollups(
      entries,
      (own) => sum(own, ([, value]) => value),
      ([leaf]) => key(leaf),
    ).filter(([region]) => region.parent);
  const isHatched = ([leaf]) =>
    leaf.role === "coarse" && (style !== "areas" || areaOf(leaf).role !== "area");
  const plain = [...byLeaf].filter((entry) => !isHatched(entry));
  const hatched = summed([...byLeaf].filter(isHatched), shapeOwner);
  const filled = style === "heat" ? [] : summed(plain, style === "areas" ? areaOf : shapeOwner);
  const heat = style === "heat" ? smooth(plain, view) : null;
  const values = [...filled, ...hatched].map(([, value]) => value);
  const peak = max([max(heat?.grid ?? [], Math.abs), ...values], Math.abs) ?? 0;
  const shareBands = heat
    ? SHARE_BANDS
    : [{ ...SHARE_BANDS[0], level: 1e-9 }, ...SHARE_BANDS.slice(1)];
  const bands = isChange ? changeBands(peak) : shareBands;
  return {
    style,
    isChange,
    bands,
    filled,
    hatched: hatched.filter(([, value]) => Math.abs(value) >= Math.max(0.02, peak / 8)),
    heat: heat && { ...heat, outlines: outlines(heat, bands) },
  };
}

function smooth(byLeaf, view) {
  const { sheet } = view;
  const radiusKm = Number((kernelRadius(view) * sheet.kmPerUnit).toPrecision(1));
  const cell = radiusKm / sheet.kmPerUnit / CELLS_ACROSS_KERNEL;
  const sigma = CELLS_ACROSS_KERNEL / Math.SQRT2;
  // Room for the view in a frame of any shape that the page gives it.
  const width = view.aspect ? view.width : Math.max(view.width, 1.7 * view.height);
  const height = view.aspect ? view.height : Math.max(view.height, view.width);
  const [left, top] = [view.x - width / 2, view.y - height / 2];
  const [columns, rows] = [width, height].map((side) => Math.ceil(side / cell));
  const grid = new Float32Array(columns * rows);
  const weights = (centre, size) =>
    range(Math.max(0, Math.floor(centre - 4 * sigma)), Math.min(size, centre + 4 * sigma)).map(
      (at) => [at, Math.exp(-(((at + 0.5 - centre) / sigma) ** 2) / 2)],
    );
  for (const [leaf, share] of byLeaf) {
    const [x, y] = sheet.centreOf(leaf);
    const across = weights((x - left) / cell, columns);
    for (const [row, down] of weights((y - top) / cell, rows)) {
      for (const [column, weight] of across) grid[row * columns + column] += share * down * weight;
    }
  }
  return {
    grid,
    size: [columns, rows],
    radiusKm,
    transform: `translate(${left} ${top}) scale(${cell})`,
  };
}

function outlines({ grid, size }, bands) {
  const { contour } = contours().size(size);
  const negated = grid.map((value) => -value);
  return sort(bands, ({ level }) => Math.abs(level)).map(({ level, colour }) => ({
    colour,
    path: geoPath().digits(2)(contour(level < 0 ? negated : grid, Math.abs(level))),
  }));
}
