// The geography projected onto a sheet that is SHEET_WIDTH wide, or as high if it is tall.

import { median, quantile, sort } from "d3-array";
import {
  geoAlbersUsa,
  geoAzimuthalEqualArea,
  geoContains,
  geoDistance,
  geoEqualEarth,
  geoPath,
} from "d3-geo";
import { merge, mesh } from "topojson-client";
import { areaOf, exactLeaves, geography, regions, shapeOwner } from "../regions.js";

export const SHEET_WIDTH = 1000;
const EARTH_RADIUS_KM = 6371;
const MERIDIAN_STEP = 60;
const SEARCHED_LEAVES = 200; // those whose centres are nearest to the pointer

/** Keeps each answer for as long as its key, an object, lives. */
function remembered(compute) {
  const known = new WeakMap();
  return (key) => known.get(key) ?? known.set(key, compute(key)).get(key);
}

const geometries = () => geography.topology.objects.leaves.geometries;

/** A MultiPolygon in longitude and latitude. */
export const shapeOf = remembered((region) =>
  merge(
    geography.topology,
    exactLeaves(shapeOwner(region)).map(({ node }) => geometries()[node]),
  ),
);

/** The land without its far, nearly empty islands, which a map of the whole leaves out. */
const shapeInView = remembered(({ topology, out_of_view }) => {
  const far = new Set(out_of_view);
  return far.size
    ? merge(
        topology,
        geometries().filter((_, node) => !far.has(node)),
      )
    : shapeOf(regions.at(-1));
});

const areaBorders = remembered(({ topology }) => {
  const areas = new Map(geometries().map((shape, node) => [shape, areaOf(regions[node])]));
  const apart = (a, b) => a !== b && (a.role === "area" || b.role === "area");
  return mesh(topology, topology.objects.leaves, (a, b) => apart(areas.get(a), areas.get(b)));
});
const leafBorders = remembered(({ topology }) => mesh(topology, topology.objects.leaves));
const sheetsOf = remembered(() => new Map());

export const isGlobal = () => geography.projection === "equal_earth";

/** The sheet that shows these regions best. The world's turns, so that its edge parts none. */
export function sheetFor(shown = []) {
  const meridian = isGlobal() ? meridianFor(shown.map(({ lonlat }) => lonlat[0])) : 0;
  const sheets = sheetsOf(geography);
  return sheets.get(meridian) ?? sheets.set(meridian, makeSheet(meridian)).get(meridian);
}

function meridianFor(longitudes) {
  const sorted = sort(longitudes);
  const gaps = sorted.map((east, at) => ({
    east,
    width: east - (sorted[at - 1] ?? sorted.at(-1) - 360),
  }));
  const widest = sort(gaps, ({ width }) => -width)[0];
  if (!widest || widest.width < 200) return 0;
  const middle = widest.east + (360 - widest.width) / 2;
  return (Math.round(middle / MERIDIAN_STEP) * MERIDIAN_STEP + 360) % 360;
}

function makeSheet(meridian) {
  const root = regions.at(-1);
  const [lon, lat] = root.lonlat;
  const projection = {
    albers_usa: geoAlbersUsa,
    equal_earth: () => geoEqualEarth().rotate([-meridian - 10, 0]), // the edge is in Bering Strait
    local: () => geoAzimuthalEqualArea().rotate([-lon, -lat]),
  }
    [geography.projection]()
    .precision(0);
  const path = geoPath(projection).digits(2);
  const inView = shapeInView(geography);
  projection.fitSize([SHEET_WIDTH, SHEET_WIDTH], inView);

  const pathOf = remembered((region) => path(shapeOf(region)) ?? "");
  const centreOf = remembered(
    (region) => projection(region.lonlat) ?? path.centroid(shapeOf(region)),
  );
  const leaves = regions.slice(0, geometries().length);
  const sample = leaves.filter((_, node) => node % Math.ceil(leaves.length / 100) === 0);
  const outline = remembered((shape) => new Path2D(path(shape) ?? ""));
  return {
    pathOf,
    centreOf,
    bounds: path.bounds(inView),
    boundsOf: remembered((region) => path.bounds(shapeOf(region))),
    kmPerUnit: EARTH_RADIUS_KM / projection.scale(),
    leafCount: leaves.length,
    leafWidth: Math.sqrt(median(sample, (leaf) => path.area(shapeOf(leaf)))),
    land: () => outline(shapeOf(root)),
    areaBorders: () => outline(areaBorders(geography)),
    leafBorders: () => outline(leafBorders(geography)),
    holds: (region, spot) => geoContains(shapeOf(region), projection.invert(spot)),
    leafAt(spot) {
      const lonlat = projection.invert(spot);
      const distances = leaves.map((leaf) => geoDistance(leaf.lonlat, lonlat));
      const reach = quantile(distances, Math.min(SEARCHED_LEAVES / leaves.length, 1));
      const near = leaves.filter(({ node }) => distances[node] <= reach);
      return sort(near, ({ node }) => distances[node]).find((leaf) =>
        geoContains(shapeOf(leaf), lonlat),
      );
    },
  };
}
