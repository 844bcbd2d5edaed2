// One topic: its days on a timeline, and on a map that plays them.

import { group } from "d3-array";
import { useMemo } from "preact/hooks";
import { useDocument } from "../api.js";
import { fold } from "../fold.js";
import { longDay, plural } from "../format.js";
import { Button, Card, Empty, SEE_ALL, Unready } from "../parts.jsx";
import { regionById } from "../regions.js";
import { link, useTitle } from "../route.js";
import { SaveCsv } from "../save.jsx";
import { Player } from "../topic/player.jsx";
import { Timeline } from "../topic/timeline.jsx";
import { Verdict, Verdicts } from "../topic/verdicts.jsx";
import { KINDS, TopicLink, topicLabel, topicParts } from "../topics.jsx";

const MOST_ALERTS = 10_000;

/** Under #/hashtags/, a group goes by its name too. */
export function HashtagView({ parts: [name], ...props }) {
  const kind = Object.hasOwn(props.overview.settings.groups, fold(name)) ? "group" : "hashtag";
  return <TopicView parts={[kind, name]} {...props} />;
}

export function TopicView({ parts: [kind, typed = ""], ...props }) {
  const topic = { kind, name: fold(typed) };
  useTitle(topicLabel(topic));
  const answer = useDocument(["topics", ...topicParts(topic)]);
  const alerts = useDocument(["alerts"], { ...topic, limit: MOST_ALERTS }).data?.alerts;
  const days = useMemo(() => {
    const byDay = group((alerts ?? []).toReversed(), ({ day }) => day);
    return answer.data?.days.map((row) => ({ ...row, alerts: byDay.get(row.day) }));
  }, [answer.data, alerts]);
  const { settings } = props.overview;
  const groups = <Groups topic={topic} groups={settings.groups} />;
  if (!days) {
    const missing = (
      <>
        <bdi>{topicLabel(topic)}</bdi> was not used, or is too small to be in this report. {SEE_ALL}
      </>
    );
    return (
      <>
        {groups}
        <Unready answer={answer} missing={missing} />
      </>
    );
  }
  const { only, total, since } = answer.data;
  return (
    <>
      <header class="heading facts">
        <div>
          <p class="eyebrow">
            <a href="#/topics">Topics</a>
            <span aria-hidden="true">/</span>
            {KINDS[kind]}
          </p>
          <h1>
            <bdi>{topicLabel(topic)}</bdi>
          </h1>
          {days.length > 0 && (
            <p class="hint">
              {since &&
                `${plural(total, settings.count)}, summed over closed days since ${longDay(since)}; `}
              {alerts?.length ? (
                <a href={link(["alerts"], topic)}>{plural(alerts.length, "alerts")}</a>
              ) : (
                "no alert"
              )}
            </p>
          )}
        </div>
        {days.some(({ frame }) => frame) && (
          <SaveCsv name={topic.name || kind} rows={() => countRows(topic, days)} />
        )}
      </header>
      {groups}
      {only && (
        <p class="note">
          To stay small, this report follows it only from {longDay(only[0])} to {longDay(only[1])}.{" "}
          {SEE_ALL}
        </p>
      )}
      {days.length ? (
        <Days topic={topic} days={days} {...props} />
      ) : (
        <Empty title="It has no counts of its own">
          Check the spelling, or{" "}
          <a href={link(["topics"], { search: topic.name })}>search the topics</a>.
          {kind === "word" && " A word is kept only on days when enough people use it."}
        </Empty>
      )}
    </>
  );
}

function countRows({ kind, name }, days) {
  const rows = days.flatMap(({ day, frame = {} }) =>
    Object.entries(frame).map(([id, count]) => [
      kind,
      name,
      day,
      id,
      regionById.get(id).name,
      count,
    ]),
  );
  return [["topic_kind", "topic", "day", "region_id", "region", "count"], ...rows];
}

/** What a group holds, or which groups hold this topic. */
function Groups({ topic: { kind, name }, groups }) {
  if (kind === "group") {
    return (
      Object.hasOwn(groups, name) && (
        <p class="note">
          It counts <bdi>{groups[name].join(", ")}</bdi>.
        </p>
      )
    );
  }
  return Object.entries(groups)
    .filter(([, members]) => members.some((member) => fold(member) === name))
    .map(([holder]) => (
      <p class="note" id="member">
        It is counted in the group <TopicLink topic={{ kind: "group", name: holder }} />.
      </p>
    ));
}

function Days({ topic, days, overview: { settings, totals }, query, setQuery }) {
  const alerted = days.filter(({ alerts }) => alerts);
  const busiest = days.reduce((best, row) => (row.count > best.count ? row : best));
  const usual = totals ? (alerted.at(-1) ?? busiest) : days.at(-1);
  const chosen = query.day ? (days.find(({ day }) => day >= query.day) ?? days.at(-1)) : usual;
  const choose = ({ day }) => setQuery({ day, hour: "" });
  const step = (text, row) => (
    <Button aria-disabled={!row} onClick={() => row && choose(row)}>
      {text}
    </Button>
  );
  const steps = alerted.length > 0 && (
    <div class="controls">
      {step(
        "← Earlier alert",
        alerted.findLast(({ day }) => day < chosen.day),
      )}
      {step(
        "Later alert →",
        alerted.find(({ day }) => day > chosen.day),
      )}
    </div>
  );
  return (
    <>
      <div class="pair wide-left">
        <Player {...{ topic, days, chosen, settings, query, setQuery }} />
        <Card id="timeline" title="Over time" controls={steps}>
          <Timeline days={days} chosen={chosen} unit={settings.count} onChoose={choose} />
          <p class="keys">
            {alerted.length > 0 && (
              <span>
                <i class="key gained" /> alert
              </span>
            )}
            {days.at(-1).reason === "open" && (
              <span>
                <i class="key open" /> still open
              </span>
            )}
          </p>
          <Verdict row={chosen} settings={settings} />
        </Card>
      </div>
      <Verdicts {...{ topic, days, chosen, settings }} />
    </>
  );
}
