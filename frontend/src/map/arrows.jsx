// Flows as arrows, in screen pixels. A missing end is "elsewhere".

import { least, range } from "d3-array";

const BOW = 0.16;

const along = ([x, y], angle, distance) => [
  x + distance * Math.cos(angle),
  y + distance * Math.sin(angle),
];
const heading = ([x, y], [toX, toY]) => Math.atan2(toY - y, toX - x);
const span = ([x, y], [toX, toY]) => Math.hypot(toX - x, toY - y);

/** The centre line, bowed to one side so that arrows along one route stay apart. */
function route({ from, to, bow }) {
  const [angle, length] = [heading(from, to), span(from, to)];
  const upward = Math.cos(angle) > 0 ? -1 : 1;
  const control = along(along(from, angle, length / 2), angle + Math.PI / 2, upward * bow * length);
  return (t) =>
    [0, 1].map((i) => (1 - t) ** 2 * from[i] + 2 * t * (1 - t) * control[i] + t ** 2 * to[i]);
}

/** A shaft that widens from its tail, and a head. */
function arrowPath(arrow) {
  const { from, to, thickness, gap = 0 } = arrow;
  const [at, length] = [route(arrow), Math.max(span(from, to), 1)];
  const head = Math.min(1.5 * thickness + 6, 0.55 * length);
  const tip = 1 - Math.min(gap / length, 0.2);
  const neck = tip - head / length;
  const beside = (t, offset) => along(at(t), heading(at(t), at(t + 0.01)) + Math.PI / 2, offset);
  const half = Math.min(thickness / 2, 0.3 * head);
  const side = (sign) => [
    ...range(17).map((step) =>
      beside((neck * step) / 16, sign * half * (0.25 + (0.75 * step) / 16)),
    ),
    beside(neck, sign * 0.56 * head),
  ];
  return `M${[...side(1), at(tip), ...side(-1).reverse()].join("L")}Z`;
}

/** Where an arrow lies, for other marks to keep clear of. */
export function spotsUnder(arrow) {
  const steps = Math.min(Math.ceil(span(arrow.from, arrow.to) / 6) + 1, 60);
  const [x, y] = arrow.caption ?? [];
  const words = arrow.caption ? range(-24, 25, 8).map((across) => [x + across, y]) : [];
  return [...range(steps + 1).map((step) => route(arrow)(step / steps)), ...words];
}

/**
 * Gives each arrow, largest first, the course that keeps it clearest of those before and of `ends`.
 * One that lacks an end is `reach` long and `isOpen`; it lies as near to `toward` as there is room.
 */
export function routeApart(arrows, ends, reach, screen) {
  const taken = [...ends];
  const crowding = (option) => {
    // Near its own ends, an arrow cannot help meeting others.
    const own = ends.filter((end) => span(end, option.from) < 1 || span(end, option.to) < 1);
    const isNear = (spot, others, distance) => others.some((other) => span(spot, other) < distance);
    return spotsUnder(option).filter(
      (spot) => !isNear(spot, own, reach / 4) && isNear(spot, taken, reach / 5),
    ).length;
  };
  const isOff = ([x, y]) => x < 8 || y < 8 || x > screen.width - 8 || y > screen.height - 8;
  const routed = new Map();
  const isOpen = ({ from, to }) => !(from && to);
  for (const arrow of [...arrows.filter((one) => !isOpen(one)), ...arrows.filter(isOpen)]) {
    const anchor = arrow.from ?? arrow.to;
    const options = isOpen(arrow)
      ? [0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6]
          .map((turn) => along(anchor, heading(anchor, arrow.toward) + (turn * Math.PI) / 6, reach))
          .map((end) => ({
            ...arrow,
            from: arrow.from ?? end,
            to: arrow.to ?? end,
            bow: 0,
            isOpen: true,
            caption: along(
              end,
              heading(anchor, end),
              12 + 18 * Math.abs(Math.cos(heading(anchor, end))),
            ),
          }))
      : [1, -1, 2, -2].map((times) => ({ ...arrow, bow: times * BOW }));
    const best = least(options, (one) => crowding(one) + 99 * spotsUnder(one).filter(isOff).length);
    taken.push(...spotsUnder(best));
    routed.set(arrow, best);
  }
  return arrows.map((arrow) => routed.get(arrow));
}

export function Arrow(arrow) {
  return (
    <path
      class={`arrow ${arrow.isOpen ? "open" : ""} ${arrow.muted ? "muted" : ""}`}
      d={arrowPath(arrow)}
    />
  );
}

/** Says what the open end of an arrow is, lest it seem to be the place that it points at. */
export function OpenEnd({ caption }) {
  return (
    caption && (
      <text class="open-end" x={caption[0]} y={caption[1] + 4}>
        elsewhere
      </text>
    )
  );
}

/** Rings around a place where a topic broke out. */
export function Burst({ spot: [x, y], radius }) {
  return [1, 0.62].map((part) => <circle class="burst" cx={x} cy={y} r={part * radius} />);
}
