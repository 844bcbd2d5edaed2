// Sums over frames. A frame is counts by the id of a leaf.

import { sum } from "d3-array";
import { isWithin, regionById } from "./regions.js";

export const sizeOf = (frame) => sum(Object.values(frame));

/** Each leaf's share of the frame. */
export function shares(frame) {
  const size = sizeOf(frame);
  return new Map(Object.entries(frame).map(([id, count]) => [regionById.get(id), count / size]));
}

export function shareChange({ before, after }) {
  const change = shares(after);
  for (const [leaf, share] of shares(before)) change.set(leaf, (change.get(leaf) ?? 0) - share);
  return change;
}

/** The count that lies in any of the regions. */
export function countIn(frame, ...within) {
  return sum(Object.entries(frame), ([id, count]) =>
    within.some((region) => isWithin(regionById.get(id), region)) ? count : 0,
  );
}
