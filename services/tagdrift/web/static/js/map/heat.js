// The paper's heat map: county shares smoothed by a Gaussian kernel, darker where there is more.

import { html, useMemo } from "../libraries.js";
import { centreOf, HEIGHT, KM_PER_UNIT, WIDTH } from "./atlas.js";

// The kernel peaks at 1 and holds as much as a disc of this radius, so that a value reads as
// "the share within about this distance". A closer view shows finer detail.
const RADIUS_KM_BY_ZOOM = { 1: 100, 2: 75, 4: 40, 10: 20 };
const CELL = 4;
const [COLUMNS, ROWS] = [WIDTH / CELL, HEIGHT / CELL];

// One hue from light to dark, and blue against orange: both survive every common colour blindness.
const PURPLES = ["#ddd5f1", "#c4b6e6", "#a690d8", "#8768c5", "#6843ab", "#4a2486", "#2d1058"];
const BLUES = ["#cde1f1", "#a3c9e5", "#6faad5", "#3d85be", "#1b5f9e"];
const ORANGES = ["#fcdfc0", "#fbc288", "#f69d4e", "#e6751f", "#c04f08"];

/** The same on every map of a day, so that any two can be compared. */
export const SHARE_BANDS = d3
  .zip([0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.4], PURPLES)
  .map(([level, colour]) => ({ level, colour }));

/** Five steps each way, ending under the largest change; smaller ones are mostly noise. */
export function changeBands(grid) {
  const peak = d3.max(grid, Math.abs);
  const levels = [0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5]
    .filter((level, step) => step < 5 || level < 0.8 * peak)
    .slice(-5);
  return [
    ...levels.map((level, step) => ({ level: -level, colour: BLUES[step] })).reverse(),
    ...levels.map((level, step) => ({ level, colour: ORANGES[step] })),
  ];
}

export function smooth(byCounty, view) {
  const grid = new Float32Array(COLUMNS * ROWS);
  const sigma = (RADIUS_KM_BY_ZOOM[view.zoom] * view.zoom) / Math.SQRT2 / KM_PER_UNIT / CELL;
  const weights = (centre, size) =>
    d3
      .range(Math.max(0, Math.floor(centre - 4 * sigma)), Math.min(size, centre + 4 * sigma))
      .map((cell) => [cell, Math.exp(-(((cell + 0.5 - centre) / sigma) ** 2) / 2)]);
  for (const [fips, share] of byCounty) {
    const [x, y] = centreOf(fips);
    const across = weights(((x - view.x) * view.zoom) / CELL, COLUMNS);
    for (const [row, down] of weights(((y - view.y) * view.zoom) / CELL, ROWS)) {
      for (const [column, weight] of across) grid[row * COLUMNS + column] += share * down * weight;
    }
  }
  return grid;
}

export function Heat({ grid, bands, view }) {
  return useMemo(() => {
    const { contour } = d3.contours().size([COLUMNS, ROWS]);
    const negated = grid.map((value) => -value);
    const outline = (level) =>
      d3.geoPath().digits(2)(contour(level < 0 ? negated : grid, Math.abs(level)));
    return html`<g
      class="heat"
      transform="translate(${view.x} ${view.y}) scale(${CELL / view.zoom})"
    >
      ${d3
        .sort(bands, ({ level }) => Math.abs(level))
        .map(({ level, colour }) => html`<path d=${outline(level)} fill=${colour} />`)}
    </g>`;
  }, [grid]);
}

export function Legend({ bands, view, title, label }) {
  return html`<div class="legend">
    <p>${title} within about ${RADIUS_KM_BY_ZOOM[view.zoom]} km</p>
    <ol>
      ${bands.map(
        ({ level, colour }) =>
          html`<li><span style=${{ background: colour }} />${label(level)}</li>`,
      )}
    </ol>
  </div>`;
}
