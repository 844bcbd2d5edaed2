// The region tree. Nodes are numbered with the counties first, and children before parents.

import { embedded } from "./libraries.js";

const columns = embedded.regions;
export const regions = columns.id.map((id, node) => ({
  id,
  name: columns.name[node],
  level: columns.level[node],
  state: columns.state[node],
  lonlat: columns.lonlat[node],
  parent: columns.parent[node],
}));
export const regionById = new Map(regions.map((region) => [region.id, region]));
export const counties = regions.filter((region) => region.level === "county");

export function isWithin(inner, outer) {
  for (let region = inner; region; region = regions[region.parent]) {
    if (region.id === outer.id) return true;
  }
  return false;
}

export function overlap(oneId, otherId) {
  const [one, other] = [regionById.get(oneId), regionById.get(otherId)];
  return Boolean(one && other) && (isWithin(one, other) || isWithin(other, one));
}

/** A name short enough for a map: "Dallas-Fort Worth-Arlington, TX" is "Dallas". */
export function shortName({ name, level }) {
  return level === "metro" ? name.split(/[-,/]/)[0] : name.replace(/^the /, "");
}

/** A frame, which is counts by county FIPS, as shares of its total. */
export function shares(frame) {
  const total = d3.sum(Object.values(frame));
  return new Map(Object.entries(frame).map(([fips, count]) => [fips, count / total]));
}

export function shareChange(before, after) {
  const change = shares(after);
  for (const [fips, share] of shares(before)) change.set(fips, (change.get(fips) ?? 0) - share);
  return change;
}

/** The entries of `byCounty` that lie in a region. */
export function inside(byCounty, region) {
  return [...byCounty].filter(([fips]) => isWithin(regionById.get(fips), region));
}

export function shareOf(frame, region) {
  return d3.sum(inside(shares(frame), region), ([, share]) => share);
}
