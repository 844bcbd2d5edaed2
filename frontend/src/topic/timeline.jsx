// A topic's volume and movement over time, on one axis of days, with its alerts marked.

import { least, max, nice, range } from "d3-array";
import { DAY_MS, shortDay } from "../format.js";
import { Scale, useSize } from "../parts.jsx";

const [LEFT_PX, PANEL_PX, TITLE_PX, AXIS_PX] = [38, 96, 42, 26];
const LEAST_DAY_PX = 9;

const dayNumber = (day) => Date.parse(day) / DAY_MS;

/** A long history is shown in stretches, which stay put while the chosen day moves within one. */
function stretch(days, chosen, width) {
  const [first, last] = [days[0], days.at(-1)].map(({ day }) => dayNumber(day));
  const fitting = Math.max(7, Math.floor((width - LEFT_PX) / LEAST_DAY_PX));
  const length = Math.min(Math.max(last - first + 1, 7), fitting);
  const stride = Math.ceil(length / 2);
  const wanted = first + stride * Math.round((dayNumber(chosen.day) - first - length / 2) / stride);
  return [Math.max(first, Math.min(wanted, last - length + 1)), length];
}

export function Timeline({ days, chosen, unit, onChoose }) {
  const [ref, width] = useSize();
  const [start, length] = stretch(days, chosen, width);
  const shown = days.filter(
    ({ day }) => dayNumber(day) >= start && dayNumber(day) < start + length,
  );
  const step = Math.max(width - LEFT_PX, 0) / length;
  const x = ({ day }) => LEFT_PX + (dayNumber(day) - start + 0.5) * step;
  const bar = Math.min(step * 0.7, 36);
  const scored = shown.filter((row) => row.scores);
  const isMeasured = days.some((row) => row.scores);
  const height = (isMeasured ? 2 : 1) * (TITLE_PX + PANEL_PX) + AXIS_PX;

  const volume = (y) =>
    shown.map((row) => (
      <rect
        class={`volume ${row.alerts ? "moved" : row.reason === "open" ? "open" : ""}`}
        rx="1.5"
        x={x(row) - bar / 2}
        width={bar}
        y={y(row.count) - 1}
        height={y(0) - y(row.count) + 1}
      />
    ));
  const movement = (y) => {
    const spot = (row) => `${x(row)} ${y(row.scores.emd_km)}`;
    const follows = (row, at) => at > 0 && dayNumber(row.day) - dayNumber(scored[at - 1].day) === 1;
    return (
      <>
        <path
          class="movement"
          d={scored.map((row, at) => (follows(row, at) ? "L" : "M") + spot(row)).join("")}
        />
        {scored.map((row) =>
          row.reason === "moved" ? (
            <path class="moved" d={`M${spot(row)}m0-7l7 7-7 7-7-7z`} />
          ) : (
            <circle r="3" transform={`translate(${spot(row)})`} />
          ),
        )}
      </>
    );
  };
  const every = Math.ceil(64 / Math.max(step, 1));
  const ticks = range(start + Math.floor(every / 2), start + length - (every - 1) / 2, every).map(
    (number) => new Date(number * DAY_MS).toISOString(),
  );
  const choose = ({ clientX }) => {
    const pointer = clientX - ref.current.getBoundingClientRect().left;
    onChoose(least(shown, (row) => Math.abs(x(row) - pointer)));
  };
  return (
    <div class="chart timeline" ref={ref}>
      {/* biome-ignore lint/a11y/useKeyWithClickEvents: the slider chooses the same days */}
      <svg
        height={height}
        role="img"
        onClick={choose}
        aria-label="Volume and movement by day. The table below has the figures."
      >
        <rect
          class="chosen"
          x={x(chosen) - step / 2}
          width={step}
          y={TITLE_PX - 10}
          height={height - TITLE_PX + 12 - AXIS_PX}
          rx="4"
        />
        <Panel
          title={`Volume: ${unit} a day`}
          most={max(shown, (row) => row.count)}
          width={width}
          draw={volume}
        />
        {isMeasured && (
          <g transform={`translate(0 ${TITLE_PX + PANEL_PX})`}>
            <Panel
              title="Movement since the day before: EMD, km"
              most={max(scored, (row) => row.scores.emd_km)}
              width={width}
              draw={movement}
            />
          </g>
        )}
        {ticks.map((day) => (
          <text x={x({ day })} y={height - 4} text-anchor="middle">
            {shortDay(day)}
          </text>
        ))}
      </svg>
    </div>
  );
}

function Panel({ title, most = 0, width, draw }) {
  const [, top] = nice(0, Math.max(most, 5), 5);
  const y = (value) => TITLE_PX + PANEL_PX * (1 - value / top);
  return (
    <>
      <text class="title" y={TITLE_PX - 16}>
        {title}
      </text>
      <Scale top={top} y={y} left={LEFT_PX} right={width} />
      {draw(y)}
    </>
  );
}
