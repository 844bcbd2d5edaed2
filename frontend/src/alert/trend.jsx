// How the change built up: hour by hour, or day by day, in the places that gained and lost.

import { max, nice, range } from "d3-array";
import { useDocument } from "../api.js";
import { DAY_MS, HOUR_MS, listed, onClock, shortDay } from "../format.js";
import { countIn, sizeOf } from "../frames.js";
import { Card, Scale, useSize } from "../parts.jsx";
import { shortName } from "../regions.js";
import { topicParts } from "../topics.jsx";
import { endsOf } from "./ends.js";

const [LEFT_PX, TOP_PX, PLOT_PX, AXIS_PX] = [36, 24, 130, 24];
const DAYS_AROUND = 3;
const HOURS_AFTER = 6;

export function HourlyTrend({ alert }) {
  const { before, after } = alert.window;
  const days = [Date.parse(alert.day) - DAY_MS, Date.parse(alert.day)].map(
    (day) => useDocument(["hours", isoDay(day), ...topicParts(alert.topic)]).data,
  );
  const periods = days
    .flatMap(
      (day) => day?.hours.map((frame, hour) => ({ frame, at: Date.parse(day.starts[hour]) })) ?? [],
    )
    .filter(
      ({ at }) =>
        at >= Date.parse(before.start) && at < Date.parse(after.end) + HOURS_AFTER * HOUR_MS,
    )
    .map(({ frame, at }) => ({
      frame,
      label: onClock(at, alert.settings.timezone).time,
      isCompared: at >= Date.parse(after.start) && at < Date.parse(after.end),
    }));
  return <Trend alert={alert} periods={periods} title="Hour by hour" each="an hour" />;
}

export function DailyTrend({ alert, days = [] }) {
  const [first, last] = [alert.previous_day, alert.day].map(Date.parse);
  const byDay = new Map(days.map((row) => [row.day, row]));
  const end = Math.min(last + DAYS_AROUND * DAY_MS, Date.parse(days.at(-1)?.day));
  const periods = range(first - DAYS_AROUND * DAY_MS, end + 1, DAY_MS).map((at) => ({
    frame: byDay.get(isoDay(at))?.frame ?? {},
    label: shortDay(at),
    isCompared: at === last,
  }));
  return <Trend alert={alert} periods={periods} title="Day by day" each="a day" />;
}

const isoDay = (at) => new Date(at).toISOString().slice(0, 10);

function Trend({ alert, periods, title, each }) {
  const [gained, lost] = ["to", "from"].map((end) => endsOf(alert.flows, end));
  if (!periods.some(({ frame }) => sizeOf(frame))) return null;
  const names = (regions) => listed(regions.map(shortName));
  // A drift is a few points a day, which the rise and fall of the counts would hide.
  const asShares = alert.span === "drift";
  const bars = periods.map((period) => {
    const size = sizeOf(period.frame);
    const [gain, loss] = [gained, lost].map((regions) => countIn(period.frame, ...regions));
    const scale = asShares ? 100 / (size || 1) : 1;
    return { ...period, parts: [gain, size - gain - loss, loss].map((count) => count * scale) };
  });
  const unit = alert.settings.count;
  return (
    <Card
      id="trend"
      title={title}
      hint={asShares ? `Percent of each day's ${unit}.` : `Located ${unit} ${each}.`}
    >
      <Bars bars={bars} most={asShares ? 100 : null} />
      <p class="keys">
        {gained.length > 0 && (
          <span>
            <i class="key gained" /> {names(gained)}
          </span>
        )}
        <span>
          <i class="key rest" /> elsewhere
        </span>
        {lost.length > 0 && (
          <span>
            <i class="key lost" /> {names(lost)}
          </span>
        )}
      </p>
    </Card>
  );
}

function Bars({ bars, most }) {
  const [ref, width] = useSize();
  const step = Math.max(width - LEFT_PX, 0) / bars.length;
  const top =
    most ??
    nice(
      0,
      max(bars, ({ parts: [a, b, c] }) => a + b + c),
      5,
    )[1];
  const y = (value) => TOP_PX + PLOT_PX * (1 - value / top);
  const bar = Math.min(0.78 * step, 64);
  const compared = bars.flatMap(({ isCompared }, at) => (isCompared ? [at] : []));
  const every = Math.ceil(56 / Math.max(step, 1));
  const middle = (at) => LEFT_PX + (at + 0.5) * step;
  return (
    <div class="chart" ref={ref}>
      <svg height={TOP_PX + PLOT_PX + AXIS_PX} role="img" aria-label="Bars of the counts over time">
        {compared.length > 0 && (
          <>
            <rect
              class="chosen"
              x={LEFT_PX + compared[0] * step}
              width={compared.length * step}
              height={TOP_PX + PLOT_PX}
              rx="4"
            />
            <text
              x={Math.min(middle((compared[0] + compared.at(-1)) / 2), width - 26)}
              y="15"
              text-anchor="middle"
            >
              this alert
            </text>
          </>
        )}
        <Scale top={top} y={y} left={LEFT_PX} right={width} />
        {bars.map(({ parts: [gain, rest, loss], label }, at) => (
          <>
            {[
              ["gained", 0, gain],
              ["rest", gain, rest],
              ["lost", gain + rest, loss],
            ].map(([kind, from, size]) => (
              <rect
                class={kind}
                x={middle(at) - bar / 2}
                width={bar}
                y={y(from + size)}
                height={y(0) - y(size)}
              />
            ))}
            {(at - (compared[0] ?? 0)) % every === 0 && (
              <text x={middle(at)} y={y(0) + 18} text-anchor="middle">
                {label}
              </text>
            )}
          </>
        ))}
      </svg>
    </div>
  );
}
