// Names on a map. None is left out: each goes beside its spot, where it hides the least.

import { least, range, sum } from "d3-array";

const LINE_PX = 14;
const NARROW_PX = 560; // as for .ends in views.css
const MOST_LETTERS = 26;
const DIRECTIONS = range(16).map((step) => ((step + 4) * Math.PI) / 8);

const pen = document.createElement("canvas").getContext("2d");

function widthOf(text = "") {
  pen.font = "600 12px Inter, system-ui, sans-serif";
  return 1.04 * pen.measureText(text).width;
}

function sharedArea(a, b) {
  const across = (a.w + b.w) / 2 - Math.abs(a.x - b.x);
  const down = (a.h + b.h) / 2 - Math.abs(a.y - b.y);
  return Math.max(across + 2, 0) * Math.max(down + 2, 0);
}

const dot = ([x, y], size) => ({ x, y, w: size, h: size });

/** `labels` are {spot, name, value, tone}, most important first. `avoid` are spots on arrows. */
export function Labels({ labels, screen, avoid = [] }) {
  // A small map keeps the names, and leaves the figures to the text beside it.
  const isTerse = innerWidth < NARROW_PX && labels.length > 2;
  const placed = [];
  for (const label of labels) {
    const name =
      label.name.length > MOST_LETTERS ? `${label.name.slice(0, MOST_LETTERS)}…` : label.name;
    const value = isTerse ? undefined : label.value;
    const w = Math.max(widthOf(name), widthOf(value)) + 10;
    const h = (value ? 2 : 1) * LINE_PX + 5;
    const others = labels.filter((other) => other !== label).map(({ spot }) => spot);
    const box = least(boxesAround(label.spot, w, h, screen), (option) =>
      cost(option, label.spot, others, placed, avoid),
    );
    placed.push({ ...label, ...box, name, value });
  }
  return (
    <g class="labels">
      {placed.map(({ spot, x, y }) => (
        <line x1={spot[0]} y1={spot[1]} x2={x} y2={y} />
      ))}
      {placed.map(({ x, y, w, h, name, value, tone }) => (
        <g transform={`translate(${x} ${y})`} class={tone}>
          <rect x={-w / 2} y={-h / 2} width={w} height={h} rx="5" />
          <text y={value ? -3 : 4} class={value ? "name" : ""}>
            {name}
          </text>
          {value && <text y={LINE_PX - 3}>{value}</text>}
        </g>
      ))}
    </g>
  );
}

function boxesAround([x, y], w, h, { width, height }) {
  const within = (centre, size, room) =>
    Math.min(Math.max(centre, size / 2 + 1), room - size / 2 - 1);
  return [9, 22, 40, 64, 96].flatMap((gap) =>
    DIRECTIONS.map((angle) => {
      const [right, down] = [Math.cos(angle), Math.sin(angle)];
      const edge = 1 / Math.max(Math.abs(right), Math.abs(down));
      return {
        x: within(x + right * (edge * (w / 2) + gap), w, width),
        y: within(y + down * (edge * (h / 2) + gap), h, height),
        w,
        h,
      };
    }),
  );
}

function cost(box, spot, otherSpots, placed, avoid) {
  const gap = ([x, y]) =>
    Math.hypot(
      Math.max(Math.abs(x - box.x) - box.w / 2, 0),
      Math.max(Math.abs(y - box.y) - box.h / 2, 0),
    );
  const leader = (from, { x, y }) =>
    range(1, 8).map((step) =>
      dot([from[0] + ((x - from[0]) * step) / 8, from[1] + ((y - from[1]) * step) / 8], 1),
    );
  const hits = (marks, target) => marks.filter((mark) => sharedArea(mark, target) > 0).length;
  return (
    gap(spot) +
    // A label that is nearer to another place than to its own would be read as that one's.
    60 * otherSpots.filter((other) => gap(other) < gap(spot)).length +
    400 *
      hits(
        [spot, ...otherSpots].map((at) => dot(at, 8)),
        box,
      ) +
    9 *
      hits(
        avoid.map((at) => dot(at, 6)),
        box,
      ) +
    sum(placed, (other) => {
      const crossings = hits(leader(spot, box), other) + hits(leader(other.spot, other), box);
      return (sharedArea(box, other) > 0 ? 1000 : 0) + sharedArea(box, other) + 30 * crossings;
    })
  );
}
