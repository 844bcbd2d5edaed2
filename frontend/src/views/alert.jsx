// One alert.

import { useMemo } from "preact/hooks";
import { Change } from "../alert/change.jsx";
import { changeText, endsOf, placeEnds } from "../alert/ends.js";
import { Posts } from "../alert/posts.jsx";
import { Badges, isPartial, Sentence } from "../alert/row.jsx";
import { Scores } from "../alert/scores.jsx";
import { Summary } from "../alert/summary.jsx";
import { DailyTrend, HourlyTrend } from "../alert/trend.jsx";
import { knownAt, sizes } from "../alert/when.js";
import { TwoWindows } from "../alert/windows.jsx";
import { useDocument } from "../api.js";
import { isServed } from "../embedded.js";
import { hourRanges, listed, longDay, shortDay, timeRange } from "../format.js";
import { countIn } from "../frames.js";
import { closeView } from "../map/view.js";
import { Figures, Unready } from "../parts.jsx";
import { regionById, shortName } from "../regions.js";
import { link, useTitle } from "../route.js";
import { SaveCsv, SaveGeoJson } from "../save.jsx";
import { TopicLink, topicLabel, topicLink, topicParts } from "../topics.jsx";

export function AlertView({ parts: [id], ...props }) {
  const answers = [
    useDocument(["alerts", id]),
    useDocument(["alerts", id, "frames"], {}, { once: true }),
    useDocument(["alerts", id, "places"], {}, { once: true }),
  ];
  const [alert, frames, places] = answers.map(({ data }) => data);
  useTitle(alert ? `${knownAt(alert, alert.settings.timezone)}: ${alert.text}` : "Alert");
  const unready = answers.find(({ data }) => !data);
  const missing = isServed
    ? "No stored alert has this id; its day may have been pruned."
    : "This report has no alert with this id.";
  if (unready) return <Unready answer={unready} missing={missing} />;
  return <AlertPage {...{ alert, frames, places }} {...props} />;
}

function AlertPage({ alert, frames, places, overview, query, setQuery }) {
  const { kind, span, topic, settings } = alert;
  const days = useDocument(["topics", ...topicParts(topic)], {}, { once: true }).data?.days;
  const placed = useMemo(() => placeEnds(alert, frames), [frames]);
  const close = useMemo(() => {
    const ends = [...placed.ends.values()];
    return closeView(
      placed.sheet,
      ends.map(({ spot }) => spot),
      ends.map(({ region }) => region),
    );
  }, [placed]);
  const shared = { alert, frames, places, placed, close, query, setQuery };
  return (
    <>
      <Heading alert={alert} frames={frames} />
      {isPartial(alert) && (
        <p class="note">
          Only {hourRanges(alert.hours)} ({settings.timezone}) of each day is compared, because the
          stream does not cover the other hours on both. The maps and counts show those hours.
        </p>
      )}
      {topic.kind === "stream" && (
        <p class="note">
          The stream as a whole shifted. That may be the news itself, a changed filter or a regional
          outage.
        </p>
      )}
      {alert.net_of_stream && (
        <p class="note">
          The whole stream shifted too. The flows and the scores of the test are what is left once
          that is taken out, so they can differ from the map and its labels, which are as counted.
        </p>
      )}
      {alert.one_retweet && (
        <p class="note">Where it gained, most posts are retweets of one post.</p>
      )}
      <Change {...shared} />
      {span === "hours" && <HourlyTrend alert={alert} />}
      {span !== "hours" && (span === "drift" || kind === "onset") && (
        <DailyTrend alert={alert} days={days} />
      )}
      <div class="pair">
        <Posts alert={alert} overview={overview} />
        <Scores alert={alert} days={days} />
      </div>
      {kind !== "onset" && <TwoWindows {...shared} />}
      {kind !== "onset" && <Summary {...shared} />}
    </>
  );
}

function Heading({ alert, frames }) {
  const { settings, topic, related, day } = alert;
  const size = sizes(alert, settings.count);
  const side = (end, tone) => {
    const regions = endsOf(alert.flows, end);
    const counts = [frames.before, frames.after].map((frame) => countIn(frame, ...regions));
    const names =
      regions.length > 3
        ? `${regions.length} places that ${tone === "gain" ? "gained" : "lost"}`
        : listed(regions.map(shortName));
    return regions.length > 0 && [names, changeText(alert, counts), null, tone];
  };
  const rows = () => [
    ["region_id", "region", "before", "after"],
    ...Object.keys({ ...frames.before, ...frames.after })
      .sort()
      .map((id) => [id, regionById.get(id).name, frames.before[id] ?? 0, frames.after[id] ?? 0]),
  ];
  return (
    <header class="heading">
      <p class="eyebrow">
        <a href={link(["stories", alert.story])}>Its story</a>
        <span aria-hidden="true">/</span>
        <span>
          {alert.span === "hours"
            ? timeRange(alert.window.after, settings.timezone)
            : `${shortDay(alert.previous_day)} → ${longDay(day)}`}
        </span>
        <Badges alert={alert} />
      </p>
      <h1>
        <Sentence alert={alert} />
      </h1>
      {related.length > 0 && (
        <p class="eyebrow">
          In the same posts:
          {related.map((word) => (
            <TopicLink class="badge" topic={word} query={{ day }} />
          ))}
        </p>
      )}
      <div class="facts">
        <Figures
          items={[side("to", "gain"), side("from", "loss"), [`All ${size.unit}`, size.change]]}
        />
        <div class="controls">
          <SaveCsv name={alert.id} rows={rows} />
          <SaveGeoJson name={alert.id} alerts={() => [alert]} />
          <a class="button primary" href={topicLink(topic, { day })}>
            <span>
              All days of <bdi>{topic.kind === "stream" ? "the stream" : topicLabel(topic)}</bdi>
            </span>
          </a>
        </div>
      </div>
    </header>
  );
}
