// The test and the measures, each explained in a line and set beside the topic's quiet days.

import { extent } from "d3-array";
import { decimal, km, plural, points, pValue } from "../format.js";
import { Card } from "../parts.jsx";

const COMPASS = "north northeast east southeast south southwest west northwest".split(" ");

function measuresOf({ scores, settings }) {
  const direction = COMPASS[Math.round(scores.bearing_deg / 45) % 8];
  const emd = settings.unnormalised_emd
    ? "The least travel that moves the smaller map's counts onto the larger's."
    : `The least travel, per ${settings.count.slice(0, -1)}, that turns one map into the other.`;
  return [
    ["emd_km", "Earth mover's distance", km, emd],
    ["emd_log", "EMD_log", decimal, "The same, but how many moved counts for more than how far."],
    [
      "centroid_km",
      "Centroid distance",
      km,
      `How far the average position moved, here to the ${direction}.`,
    ],
    [
      "ck",
      "CK",
      decimal,
      "How unlike the two heat maps look. Scattered maps score 0.6 by chance alone, so read it only beside the same topic's.",
    ],
    [
      "cosine",
      "Cosine similarity",
      decimal,
      "How alike the counts are, place by place: 0 is no place in common. Lower means more change.",
    ],
  ];
}

/** `days` are the topic's. Only a pair of whole days is comparable with them. */
export function Scores({ alert, days = [] }) {
  const { scores, settings, kind, span } = alert;
  const isComparable = span === "day" && kind !== "onset";
  const quiet = isComparable ? days.filter((day) => day.scores && day.reason !== "moved") : [];
  const against = kind === "onset" ? "gather it so closely" : "change the map so much";
  const tests = [
    [
      "Significance",
      `p ${pValue(alert.p_value)}`,
      `How often chance alone would ${against}. This test raised the alert, which needs p under ${settings.alpha}.`,
    ],
    [
      "Largest shift",
      points(alert.shift),
      `The most that any one zone's share ${kind === "onset" ? "differs from the stream's" : "changed"}; an alert needs ${points(settings.min_shift)}. A zone can hold several of the labelled places.`,
    ],
  ];
  const measures = measuresOf(alert).map(([field, name, format, meaning]) => [
    name,
    format(scores[field]),
    meaning,
    quiet.length > 0 && beside(field, format, scores, quiet),
  ]);
  const hotelling = [
    "Hotelling's test",
    `p ${pValue(scores.hotelling_p)}`,
    "How often chance alone would move the average position so far. It does not decide the alert.",
  ];
  const rows = kind === "onset" ? tests : [...tests, ...measures, hotelling];
  const hint = quiet.length
    ? `Beside the ${plural(quiet.length, "days")} on which this topic was measured and did not alert.`
    : kind !== "onset" && "This topic has no comparable quiet day to set them beside.";
  return (
    <Card id="scores" title="Scores" hint={hint}>
      <dl class="scores">
        {rows.map(([name, value, meaning, standing]) => (
          <div>
            <dt>{name}</dt>
            <dd class="number">{value}</dd>
            <dd class="hint">
              {meaning} {standing}
            </dd>
          </div>
        ))}
      </dl>
    </Card>
  );
}

function beside(field, format, scores, quiet) {
  const [least, most] = extent(quiet, (day) => day.scores[field]);
  const [isBelow, isAbove] = [scores[field] < least, scores[field] > most];
  const isLarge = field === "cosine" ? isBelow : isAbove;
  const standing = isBelow ? "Below" : isAbove ? "Above" : "Within";
  const usual = least === most ? format(least) : `${format(least)} to ${format(most)}`;
  return (
    <span class={`standing ${isLarge ? "large" : ""}`}>
      {standing} its usual {usual}.
    </span>
  );
}
