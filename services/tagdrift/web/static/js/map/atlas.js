// The country on a sheet of WIDTH by HEIGHT, with Alaska and Hawaii inset.

import { embedded } from "../libraries.js";
import { counties, isWithin, regionById } from "../regions.js";

export const [WIDTH, HEIGHT] = [980, 600];
const SHEET_SCALE = 1250;
export const KM_PER_UNIT = 6371 / SHEET_SCALE;
export const WHOLE_COUNTRY = { zoom: 1, x: 0, y: 0 };

const { topology } = embedded;
const projection = d3.geoAlbersUsa().scale(SHEET_SCALE).translate([510, 298]).precision(0);
const pathOf = d3.geoPath(projection).digits(1);
const countyShapes = new Map(
  topology.objects.counties.geometries.map((shape) => [shape.id, shape]),
);

function remembered(compute) {
  const known = new Map();
  return (key) => known.get(key) ?? known.set(key, compute(key)).get(key);
}

const borders = (layer) => topojson.mesh(topology, topology.objects[layer], (a, b) => a !== b);
const merged = (shapes) => topojson.merge(topology, shapes);
const land = remembered(() => merged(topology.objects.states.geometries));
const regionShape = remembered((id) =>
  merged(
    counties
      .filter((county) => isWithin(county, { id }))
      .map((county) => countyShapes.get(county.id)),
  ),
);

export const landPath = remembered(() => pathOf(land()));
export const bordersPath = remembered((layer) => pathOf(borders(layer)));
export const regionPath = remembered((id) => pathOf(regionShape(id)));
export const centreOf = remembered(
  (id) => projection(regionById.get(id).lonlat) ?? pathOf.centroid(regionShape(id)),
);

/** The land with only the corners that a thumbnail can show. */
export const roughLandPath = remembered(() => {
  const rings = [];
  const add = (x, y) => rings.at(-1).push([Math.round(x), Math.round(y)]);
  const isFar = (x, y, [lastX, lastY]) => Math.hypot(x - lastX, y - lastY) > 7;
  d3.geoPath(projection, {
    moveTo: (x, y) => rings.push([]) && add(x, y),
    lineTo: (x, y) => isFar(x, y, rings.at(-1).at(-1)) && add(x, y),
    closePath() {},
  })(land());
  return rings.map((ring) => (ring.length > 2 ? `M${ring.join("L")}Z` : "")).join("");
});

export function countyAt(spot) {
  const lonlat = projection.invert(spot);
  const distance = ({ id }) => Math.hypot(centreOf(id)[0] - spot[0], centreOf(id)[1] - spot[1]);
  return d3
    .sort(
      counties.filter((county) => distance(county) < 60),
      distance,
    )
    .slice(0, 25)
    .find(({ id }) => d3.geoContains(topojson.feature(topology, countyShapes.get(id)), lonlat));
}

/** The closest view that holds these spots with room around them. */
export function viewAround(spots) {
  if (!spots.length) return WHOLE_COUNTRY;
  const [[left, right], [top, bottom]] = [0, 1].map((axis) =>
    d3.extent(spots, (spot) => spot[axis]),
  );
  const fits = (zoom) =>
    (right - left) * zoom < 0.6 * WIDTH && (bottom - top) * zoom < 0.6 * HEIGHT;
  const isTight = Math.hypot(right - left, bottom - top) * KM_PER_UNIT < 120 && spots.length > 1;
  const zoom = [...(isTight ? [10] : []), 4, 2].find(fits);
  if (!zoom) return WHOLE_COUNTRY;
  return { zoom, x: (left + right - WIDTH / zoom) / 2, y: (top + bottom - HEIGHT / zoom) / 2 };
}
