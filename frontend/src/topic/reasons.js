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
      `Chance alone could explain the change: p ${pValue(p_value)}, and an alert needs p < ${alpha}.`,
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
    not_watched: () => [
      "Not watched",
      "The watch or ignore setting leaves this topic out of scoring.",
    ],
    unscored: () => ["Not scored yet", "The day has closed and is waiting for a scorer."],
    open: () => [
      "So far",
      "The day is still open. It is compared with the day before once it ends.",
    ],
  };
  const [label, sentence] = reasons[reason]?.() ?? ["No alert", reason];
  return { label, sentence };
}
