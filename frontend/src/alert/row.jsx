// An alert as it is listed: its sentence, and a line of details.

import { plural, shortDay } from "../format.js";
import { regionById, shortName } from "../regions.js";
import { link } from "../route.js";
import { topicLabel } from "../topics.jsx";
import { changeText, mainEnds } from "./ends.js";
import { daysApart, sizes } from "./when.js";

const RELATED_SHOWN = 4;

export function Sentence({ alert: { text, topic } }) {
  const subject = topicLabel(topic);
  if (!text.startsWith(subject)) return text;
  return (
    <>
      <bdi class="subject">{subject}</bdi>
      {text.slice(subject.length)}
    </>
  );
}

/** `lead` goes before the sentence: a time, or a small map. */
export function AlertRow({ alert, unit, lead, inStory }) {
  const { from, to: main = from } = mainEnds(alert);
  const size = sizes(alert, unit);
  const related = alert.related.slice(0, RELATED_SHOWN).map(topicLabel);
  return (
    <li>
      <a href={link(["alerts", alert.id])}>
        {lead}
        <div>
          <p class="sentence">
            <Sentence alert={alert} />
          </p>
          <p class="details">
            <Badges alert={alert} inStory={inStory} />
            {main && (
              <span>
                {shortName(regionById.get(main.id))} {changeText(alert, alert.regions[main.id])}
              </span>
            )}
            <span>
              {size.change} {size.unit}
            </span>
            {related.length > 0 && (
              <span>
                with <bdi>{related.join(", ")}</bdi>
              </span>
            )}
          </p>
        </div>
      </a>
    </li>
  );
}

export function isPartial({ span, hours }) {
  return span === "day" && hours.length < 24;
}

export function Badges({ alert, inStory }) {
  const { kind, span, episode, hours, day } = alert;
  const badges = [
    [kind === "onset", "Onset", "moved"],
    [span === "hours", "Hourly"],
    [span === "drift", `Drift over ${plural(daysApart(alert), "days")}`],
    [
      !inStory && episode.status === "continues" && episode.since < day,
      `Moving since ${shortDay(episode.since)}`,
    ],
    [episode.status === "ends", "Back to usual", "calm"],
    [isPartial(alert), `${hours.length} of 24 hours`, "warning"],
  ];
  return badges.map(
    ([applies, text, tone = ""]) => applies && <span class={`badge ${tone}`}>{text}</span>,
  );
}
