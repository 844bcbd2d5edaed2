// Numbers and days, in words.

const formatter = (options) => new Intl.NumberFormat("en-US", options).format;
const withMinus = (format) => (value) => format(value).replace("-", "−");
const dayFormatter = (options) => {
  // A day is a label in the store's own zone; reading it as UTC keeps it from shifting.
  const { format } = new Intl.DateTimeFormat("en-US", { timeZone: "UTC", ...options });
  return (day) => format(new Date(day));
};

export const whole = formatter({ maximumFractionDigits: 0 });
export const compact = formatter({ notation: "compact" });
export const decimal = withMinus(formatter({ maximumSignificantDigits: 3 }));
export const signed = withMinus(formatter({ signDisplay: "exceptZero", maximumFractionDigits: 0 }));
export const shortDay = dayFormatter({ month: "short", day: "numeric" });
export const longDay = dayFormatter({ month: "short", day: "numeric", year: "numeric" });
export const fullDay = dayFormatter({
  weekday: "short",
  month: "short",
  day: "numeric",
  year: "numeric",
});

export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;

export const listed = (items) => new Intl.ListFormat("en-GB").format(items);
export const km = (distance) => `${distance < 10 ? decimal(distance) : whole(distance)} km`;

const clocks = new Map();

/** An instant on the store's clock: `day` "Oct 24", `time` "10:00" and `zone` "CDT". */
export function onClock(instant, timeZone) {
  if (!clocks.has(timeZone)) {
    const time = { hour: "2-digit", minute: "2-digit", hourCycle: "h23", timeZoneName: "short" };
    const options = { timeZone, month: "short", day: "numeric", ...time };
    clocks.set(timeZone, new Intl.DateTimeFormat("en-US", options));
  }
  const parts = clocks.get(timeZone).formatToParts(new Date(instant));
  const named = Object.fromEntries(parts.map(({ type, value }) => [type, value]));
  return {
    day: `${named.month} ${named.day}`,
    time: `${named.hour}:${named.minute}`,
    zone: named.timeZoneName,
  };
}

/** "Oct 24, 07:00–10:00 CDT". */
export function timeRange({ start, end }, timeZone) {
  const [from, to] = [start, end].map((instant) => onClock(instant, timeZone));
  const until = from.day === to.day ? `–${to.time}` : ` – ${to.day}, ${to.time}`;
  return `${from.day}, ${from.time}${until} ${to.zone}`;
}

export function percent(share) {
  const value = share * 100;
  if (value > 0 && value < 0.05) return "<0.1%";
  return `${value < 9.95 ? Number(value.toFixed(1)) : whole(value)}%`;
}

export function points(share) {
  return percent(share).replace(/^1%/, "1 point").replace("%", " points");
}

export function plural(count, noun) {
  return `${whole(count)} ${count === 1 ? noun.replace(/ies$/, "y").replace(/s$/, "") : noun}`;
}

export function pValue(p) {
  if (p < 1e-300) return "<\u00a01e-300";
  return `=\u00a0${p < 0.0001 ? p.toExponential(0) : Number(p.toPrecision(2))}`;
}

export function duration(seconds) {
  if (seconds < 90) return `${whole(seconds)} s`;
  if (seconds < 5400) return `${whole(seconds / 60)} min`;
  if (seconds < 172_800) return `${whole(seconds / 3600)} h`;
  return `${whole(seconds / 86_400)} days`;
}

/** [0, 1, 2, 20] reads "00:00–03:00, 20:00–21:00". */
export function hourRanges(hours) {
  const clock = (hour) => `${String(hour).padStart(2, "0")}:00`;
  const ends = hours.filter((hour) => !hours.includes(hour + 1));
  return hours
    .filter((hour) => !hours.includes(hour - 1))
    .map((start, run) => `${clock(start)}–${clock(ends[run] + 1)}`)
    .join(", ");
}
