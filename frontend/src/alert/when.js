// An alert's two windows, in words that fit its span.

import { DAY_MS, fullDay, longDay, onClock, shortDay, timeRange } from "../format.js";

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

export function daysApart({ day, previous_day }) {
  return Math.round((Date.parse(day) - Date.parse(previous_day)) / DAY_MS);
}
