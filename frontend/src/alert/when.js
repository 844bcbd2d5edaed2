// An alert's two windows, in words that fit its span.

import {
  DAY_MS,
  fullDay,
  HOUR_MS,
  longDay,
  onClock,
  shortDay,
  timeRange,
  whole,
} from "../format.js";

/** When it was known: "Oct 24, 10:00" for hours, otherwise its day. */
export function knownAt({ span, day, window }, timeZone) {
  if (span !== "hours") return shortDay(day);
  const clock = onClock(window.after.end, timeZone);
  return `${clock.day}, ${clock.time}`;
}

export function captions({ span, day, previous_day, window, settings }) {
  const caption = (own, first) => {
    if (span === "hours") return timeRange(own, settings.timezone);
    const days = Math.round((Date.parse(own.end) - Date.parse(own.start)) / DAY_MS);
    const last = Date.parse(first) + (days - 1) * DAY_MS;
    return days > 1 ? `${shortDay(first)} to ${longDay(last)}` : fullDay(first);
  };
  return { before: caption(window.before, previous_day), after: caption(window.after, day) };
}

const lengthOf = ({ start, end }) => Date.parse(end) - Date.parse(start);

/** An hourly alert sets a few hours against many. This scales a count of those to the few. */
export function atSameLength({ span, window }, before) {
  return span === "hours" ? (before * lengthOf(window.after)) / lengthOf(window.before) : before;
}

/** The sizes of the two frames, "404 → 599", and what they count: "authors", "authors in 3 h". */
export function sizes(alert, unit) {
  const { span, window, count } = alert;
  const hours = span === "hours" ? ` in ${whole(lengthOf(window.after) / HOUR_MS)} h` : "";
  return {
    change: `${whole(atSameLength(alert, count.before))} → ${whole(count.after)}`,
    unit: unit + hours,
  };
}

export function daysApart({ day, previous_day }) {
  return Math.round((Date.parse(day) - Date.parse(previous_day)) / DAY_MS);
}
