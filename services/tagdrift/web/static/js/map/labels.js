// Names on a map, each put where it hides the least.

import { html } from "../libraries.js";

const LINE_PX = 14;
const LETTER_PX = 6.9;

const collide = (a, b) =>
  Math.abs(a.x - b.x) < (a.w + b.w) / 2 && Math.abs(a.y - b.y) < (a.h + b.h) / 2;

/** `labels` are {spot, name, value, tone}, most important first; one with no room is left out. */
export function Labels({ labels, screen, avoid = [] }) {
  const marks = [...avoid, ...labels.map(({ spot }) => spot)].map(([x, y]) => ({
    x,
    y,
    w: 10,
    h: 10,
  }));
  const placed = [];
  for (const label of labels.slice(0, Math.ceil(screen.width / 90))) {
    const [w, h] = [
      LETTER_PX * Math.max(label.name.length, label.value.length) + 16,
      2 * LINE_PX + 6,
    ];
    const [x, y] = label.spot;
    const boxes = [14, 32].flatMap((gap) =>
      [
        [0, 1],
        [0, -1],
        [1, 0],
        [-1, 0],
        [0.8, 0.8],
        [-0.8, 0.8],
        [0.8, -0.8],
        [-0.8, -0.8],
      ].map(([right, down]) => ({
        x: x + right * (w / 2 + gap),
        y: y + down * (h / 2 + gap),
        w,
        h,
      })),
    );
    const free = boxes.filter(
      (box) =>
        Math.abs(box.x - screen.width / 2) < (screen.width - w) / 2 &&
        Math.abs(box.y - screen.height / 2) < (screen.height - h) / 2 &&
        !placed.some((other) => collide(box, other)),
    );
    const best = d3.least(free, (box) => marks.filter((mark) => collide(box, mark)).length);
    if (best) placed.push({ ...label, ...best });
  }
  return html`<g class="labels">
    ${placed.map(({ spot, x, y }) => html`<line x1=${spot[0]} y1=${spot[1]} x2=${x} y2=${y} />`)}
    ${placed.map(
      ({ x, y, w, h, name, value, tone }) =>
        html`<g transform="translate(${x} ${y})">
          <rect x=${-w / 2} y=${-h / 2} width=${w} height=${h} rx="5" />
          <text y="-3">${name}</text><text y=${LINE_PX - 3} class=${tone}>${value}</text>
        </g>`,
    )}
  </g>`;
}
