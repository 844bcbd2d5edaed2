// Why a topic did or did not alert on a day: a short label, and a sentence.

import { plural, points, pValue } from "../format.js";

export function explain({ reason, count, p_value, shift, text }, settings) {
  const { min_count, alpha, min_shift, count: unit } = settings;
  const needed = `Both days need ${plural(min_count, unit)}`;
  const reasons = {
    moved: () => [
      "Alert",
      text ?? `A region's share changed by ${points(shift)} (p ${pValue(p_value)}).`,
    ],
    not_significant: () => [
      "Not significant",
      `Chance alone could explain the change (p ${pValue(p_value)}). An alert needs p under ${alpha}, or less when many topics are tested.`,
    ],
    small_shift: () => [
      "Too small a shift",
      `The change is real (p ${pValue(p_value)}), but it is ${points(shift)} ` +
        `and an alert needs ${points(min_shift)}.`,
    ],
    usual_wobble: () => [
      "Usual wobble",
      `A change of ${points(shift)} is within what this topic does on ordinary days.`,
    ],
    stream_shift: () => [
      "Moved with the stream",
      "The whole stream shifted on this day, and this topic moved no further.",
    ],
    precision: () => [
      "Only precision changed",
      "People said more or less exactly where they are, but stayed in the same regions.",
    ],
    clock: () => [
      "Followed the clock",
      "It crossed the map with the time of day, as a holiday does.",
    ],
    no_rise: () => ["Nowhere rose", "Shares changed, but no place gained enough of its own."],
    related: () => [
      "Told with another word",
      "It moved in the same posts as another word, whose alert names it.",
    ],
    habit: () => ["A weekly habit", "It has made this move on the same weekday several times."],
    repeat: () => ["Already told", "An earlier alert has told of this move."],
    settling: () => ["Settling back", "It is on its way back to its usual map."],
    too_few: () => [`Too few ${unit}`, `${needed} to be compared, and this one has ${count}.`],
    too_few_before: () => [
      "Too few the day before",
      `${needed} to be compared, and the day before has fewer.`,
    ],
    no_previous_day: () => ["Nothing to compare", "There are no posts from the day before."],
    no_common_hours: () => [
      "No hours to compare",
      "Gaps in the stream leave no hours with this topic that both days cover.",
    ],
    not_watched: () => ["Not watched", "The settings leave this topic out of day-to-day tests."],
    unscored: () => ["Not scored yet", "The day has closed and is waiting for a scorer."],
    open: () => [
      "So far",
      "The day is still open. It is compared with the day before once it ends.",
    ],
  };
  const [label, sentence] = reasons[reason]?.() ?? ["No alert", reason];
  return { label, sentence };
}
