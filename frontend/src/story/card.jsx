// A story in a list: its track, and its alerts in time order.

import { AlertRow } from "../alert/row.jsx";
import { knownAt } from "../alert/when.js";
import { longDay, plural, shortDay } from "../format.js";
import { shortName } from "../regions.js";
import { link } from "../route.js";
import { topicLabel } from "../topics.jsx";
import { stopsOf, Track, topicsOf } from "./track.jsx";

const [MOST_TOPICS, MOST_STOPS, MOST_ALERTS] = [3, 5, 5];

/** `topics` and `way`: "rain", #houwx and Dallas → Houston. */
export function headline(alerts) {
  const topics = topicsOf(alerts)
    .filter(({ kind }, at) => !at || kind !== "stream")
    .map(topicLabel);
  const more = topics.length > MOST_TOPICS ? ` and ${topics.length - MOST_TOPICS} more` : "";
  const stops = stopsOf(alerts);
  const names = stops.map(({ region }) => shortName(region));
  if (names.length > MOST_STOPS) names.splice(2, names.length - MOST_STOPS + 1, "…");
  const lone = stops[0]?.isStart ? "out of " : stops[0]?.alert.kind === "onset" ? "in " : "into ";
  return {
    topics: topics.slice(0, MOST_TOPICS).join(", ") + more,
    way: (names.length === 1 ? lone : "") + names.join(" → "),
  };
}

export function Headline({ alerts }) {
  const { topics, way } = headline(alerts);
  return (
    <>
      <bdi class="subject">{topics}</bdi>
      {way && ` · ${way}`}
    </>
  );
}

export function dayRange(alerts) {
  const [first, last] = [alerts[0].day, alerts.at(-1).day];
  return first === last ? longDay(last) : `${shortDay(first)} to ${longDay(last)}`;
}

export function StoryAlerts({ alerts, settings }) {
  return (
    <ol class="rows timed">
      {alerts.map((alert) => (
        <AlertRow
          key={alert.id}
          alert={alert}
          unit={settings.count}
          inStory
          lead={<time dateTime={alert.window.after.end}>{knownAt(alert, settings.timezone)}</time>}
        />
      ))}
    </ol>
  );
}

export function StoryCard({ story: { id, alerts }, settings }) {
  // Of a long story, the card has the alerts at which it reached somewhere new.
  const telling = new Set([
    alerts[0],
    ...stopsOf(alerts).map(({ alert }) => alert),
    alerts.at(-1),
    ...alerts,
  ]);
  const first = new Set([...telling].slice(0, MOST_ALERTS));
  const target = link(["stories", id]);
  return (
    <article class="card story">
      <header>
        <h2>
          <a class="quiet" href={target}>
            <Headline alerts={alerts} />
          </a>
        </h2>
        <p class="hint">{dayRange(alerts)}</p>
      </header>
      <a href={target} tabindex="-1" aria-label="The story's map">
        <Track alerts={alerts} size="small" />
      </a>
      <div>
        <StoryAlerts alerts={alerts.filter((alert) => first.has(alert))} settings={settings} />
        {alerts.length > first.size && (
          <a class="rest" href={target}>
            All {plural(alerts.length, "alerts")}
          </a>
        )}
      </div>
    </article>
  );
}
