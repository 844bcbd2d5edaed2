// Flows as arrows, in screen pixels. A missing end is "elsewhere".

import { html } from "../libraries.js";

const BOW = 0.16;
const SPOKES = [1, 3, 5, 7].map((eighth) => (eighth * Math.PI) / 4);

const along = ([x, y], angle, distance) => [
  x + distance * Math.cos(angle),
  y + distance * Math.sin(angle),
];
const heading = ([x, y], [toX, toY]) => Math.atan2(toY - y, toX - x);
const span = ([x, y], [toX, toY]) => Math.hypot(toX - x, toY - y);

/** The centre line, bowed to one side so that arrows along one route stay apart. */
function route(from, to, bow = BOW) {
  const [angle, length] = [heading(from, to), span(from, to)];
  const upward = Math.cos(angle) > 0 ? -1 : 1;
  const control = along(along(from, angle, length / 2), angle + Math.PI / 2, upward * bow * length);
  return (t) =>
    [0, 1].map((i) => (1 - t) ** 2 * from[i] + 2 * t * (1 - t) * control[i] + t ** 2 * to[i]);
}

/** A shaft that widens from its tail, and a head. */
function arrowPath(from, to, thickness, bow, gap = 0) {
  const [at, length] = [route(from, to, bow), Math.max(span(from, to), 1)];
  const head = Math.min(1.5 * thickness + 6, 0.55 * length);
  const tip = 1 - Math.min(gap / length, 0.2);
  const neck = tip - head / length;
  const beside = (t, offset) => along(at(t), heading(at(t), at(t + 0.01)) + Math.PI / 2, offset);
  const side = (sign) => [
    ...d3
      .range(17)
      .map((step) =>
        beside(
          (neck * step) / 16,
          sign * Math.min(thickness / 2, 0.3 * head) * (0.25 + (0.75 * step) / 16),
        ),
      ),
    beside(neck, sign * 0.56 * head),
  ];
  return `M${[...side(1), at(tip), ...side(-1).reverse()].join("L")}Z`;
}

/** Where an arrow lies, for labels to keep clear of. */
export function spotsUnder({ from, to, reach, bow }) {
  if (from && to) return d3.ticks(0, 1, 40).map(route(from, to, bow));
  return SPOKES.flatMap((angle) =>
    [0.6, 0.8, 1].map((part) => along(from || to, angle, part * reach)),
  );
}

/** Gives each arrow, largest first, the bow that keeps it clearest of those before and of `ends`. */
export function bowedApart(arrows, ends) {
  const taken = [...ends];
  return arrows.map((arrow) => {
    const crowding = (option) =>
      spotsUnder(option)
        .slice(6, -6)
        .filter((spot) => taken.some((other) => span(spot, other) < arrow.reach / 4)).length;
    const best = d3.least(
      [1, -1, 2, -2].map((times) => ({ ...arrow, bow: times * BOW })),
      crowding,
    );
    taken.push(...spotsUnder(best));
    return best;
  });
}

/** A flow with one end everywhere is a ring of short arrows, pointing in or out. */
export function Arrow({ from, to, thickness, reach, gap, bow, muted }) {
  const spokes = SPOKES.map((angle) => {
    const ends = [0.4, 1].map((part) => along(from || to, angle, part * reach));
    return arrowPath(...(from ? ends : ends.reverse()), thickness / 2, 0);
  });
  const path = from && to ? arrowPath(from, to, thickness, bow, gap) : spokes.join("");
  return html`<path class="arrow ${muted ? "muted" : ""}" d=${path} />`;
}
