// A hashtag's volume and movement over time, on one axis of days, with its alerts marked.

import { compact, DAY_MS, shortDay } from "../format.js";
import { html } from "../libraries.js";
import { useWidth } from "../parts.js";

const [LEFT_PX, PANEL_PX, TITLE_PX, AXIS_PX] = [38, 96, 42, 26];
const LEAST_DAY_PX = 9;

const dayNumber = (day) => Date.parse(day) / DAY_MS;

export function Timeline({ days, chosen, unit, onChoose }) {
  const [ref, width] = useWidth();
  const [first, last] = [days[0], days.at(-1)].map(({ day }) => dayNumber(day));
  const fitting = Math.max(7, Math.floor((width - LEFT_PX) / LEAST_DAY_PX));
  const length = Math.min(Math.max(last - first + 1, 7), fitting);
  // A long history is shown in stretches, which stay put while the chosen day moves within one.
  const stride = Math.ceil(length / 2);
  const wanted = first + stride * Math.round((dayNumber(chosen.day) - first - length / 2) / stride);
  const start = Math.max(first, Math.min(wanted, last - length + 1));
  const shown = days.filter(
    ({ day }) => dayNumber(day) >= start && dayNumber(day) < start + length,
  );
  const step = Math.max(width - LEFT_PX, 0) / length;
  const x = (day) => LEFT_PX + (dayNumber(day) - start + 0.5) * step;
  const bar = Math.min(step * 0.7, 36);
  const tone = ({ reason }) => (["moved", "open"].includes(reason) ? reason : "");
  const height = 2 * (TITLE_PX + PANEL_PX) + AXIS_PX;

  const panel = (index, title, values, draw) => {
    const [, top] = d3.nice(0, Math.max(d3.max(values) ?? 0, 5), 5);
    const y = (value) => TITLE_PX + PANEL_PX * (1 - value / top);
    return html`<g transform="translate(0 ${index * (TITLE_PX + PANEL_PX)})">
      <text class="title" y=${TITLE_PX - 16}>${title}</text>
      ${[0, top].map(
        (tick) =>
          html`<line x1=${LEFT_PX} x2=${width} y1=${y(tick)} y2=${y(tick)} />
            <text x=${LEFT_PX - 6} y=${y(tick) + 4} text-anchor="end">${compact(tick)}</text>`,
      )}
      ${draw(y)}
    </g>`;
  };
  const volume = (y) =>
    shown.map(
      (row) =>
        html`<rect
          class="volume ${tone(row)}"
          rx="1.5"
          x=${x(row.day) - bar / 2}
          width=${bar}
          y=${y(row.count) - 1}
          height=${y(0) - y(row.count) + 1}
        />`,
    );
  const scored = shown.filter((row) => row.scores);
  const movement = (y) => {
    const spot = (row) => `${x(row.day)} ${y(row.scores.emd_km)}`;
    const follows = (row, index) =>
      index > 0 && dayNumber(row.day) - dayNumber(scored[index - 1].day) === 1;
    return html`<path
        class="movement"
        d=${scored.map((row, index) => (follows(row, index) ? "L" : "M") + spot(row)).join("")}
      />
      ${scored.map((row) =>
        row.reason === "moved"
          ? html`<path class="moved" d="M${spot(row)}m0-7l7 7-7 7-7-7z" />`
          : html`<circle r="3" transform="translate(${spot(row)})" />`,
      )}`;
  };
  const every = Math.ceil(64 / Math.max(step, 1));
  const ticks = d3
    .range(start + Math.floor(every / 2), start + length - (every - 1) / 2, every)
    .map((number) => new Date(number * DAY_MS).toISOString());
  const choose = ({ clientX }) => {
    const pointer = clientX - ref.current.getBoundingClientRect().left;
    onChoose(d3.least(shown, ({ day }) => Math.abs(x(day) - pointer)));
  };

  return html`<div class="timeline" ref=${ref}>
    <svg
      height=${height}
      role="img"
      onClick=${choose}
      aria-label="Volume and movement by day. The table below has the figures."
    >
      <rect
        class="chosen"
        x=${x(chosen.day) - step / 2}
        width=${step}
        y=${TITLE_PX - 10}
        height=${height - TITLE_PX + 12 - AXIS_PX}
        rx="4"
      />
      ${panel(
        0,
        `Volume: ${unit} a day`,
        shown.map((row) => row.count),
        volume,
      )}
      ${panel(
        1,
        "Movement since the day before: EMD, km",
        scored.map((row) => row.scores.emd_km),
        movement,
      )}
      ${ticks.map(
        (day) =>
          html`<text x=${x(day)} y=${height - 4} text-anchor="middle">${shortDay(day)}</text>`,
      )}
    </svg>
  </div>`;
}
