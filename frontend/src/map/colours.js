// The bands of colour. One hue from light to dark, and blue against orange: both survive every
// common colour blindness.

import { zip } from "d3-array";

const PURPLES = ["#ddd5f1", "#c4b6e6", "#a690d8", "#8768c5", "#6843ab", "#4a2486", "#2d1058"];
const BLUES = ["#cde1f1", "#a3c9e5", "#6faad5", "#3d85be", "#1b5f9e"];
const ORANGES = ["#fcdfc0", "#fbc288", "#f69d4e", "#e6751f", "#c04f08"];
const STEPS = [0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5];

const bands = (levels, colours) =>
  zip(levels, colours).map(([level, colour]) => ({ level, colour }));

/** The same on every map of shares, so that any two can be compared. */
export const SHARE_BANDS = bands([0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.4], PURPLES);

/** Five steps each way, ending under the largest change; smaller ones are mostly noise. */
export function changeBands(peak) {
  const levels = STEPS.filter((level, step) => step < 5 || level < 0.8 * peak).slice(-5);
  return [
    ...bands(
      levels.map((level) => -level),
      BLUES,
    ).reverse(),
    ...bands(levels, ORANGES),
  ];
}

/** The furthest band that a value reaches, if any. */
export function colourOf(value, scale) {
  const reached = scale.filter(({ level }) => value / level >= 1);
  return (value < 0 ? reached[0] : reached.at(-1))?.colour;
}
