// The list of topics: those that alerted, then the most used.

import { max } from "d3-array";
import { useDocument } from "../api.js";
import { fold } from "../fold.js";
import { longDay, plural, whole } from "../format.js";
import { NoPosts } from "../live/health.jsx";
import { Bar, Choice, Empty, More, rowLimit, SEE_ALL, Table, Unready } from "../parts.jsx";
import { link, useTitle } from "../route.js";
import { TopicLink, topicLabel, topicLink } from "../topics.jsx";

const HASHTAGS = "hashtag,group";

export function HashtagsView({ query, ...props }) {
  return <TopicsView query={{ kind: HASHTAGS, ...query }} {...props} />;
}

export function TopicsView({ overview, status, query, setQuery }) {
  useTitle("Topics");
  const { search, prefix, kind = "" } = query;
  const answer = useDocument(["topics"], { search, prefix, kind, limit: rowLimit(query) });
  const { topics, total, since } = answer.data ?? {};
  const typed = search || prefix || "";
  const lookedUp = fold(typed) && { kind: kind === "word" ? kind : "hashtag", name: fold(typed) };
  const largest = max(topics ?? [], ({ topic, count }) => (topic.kind === "stream" ? 0 : count));
  const alertsLink = ({ topic, alerts }) =>
    alerts > 0 && (
      <a class="badge moved" href={link(["alerts"], topic)}>
        {plural(alerts, "alerts")}
      </a>
    );
  const isIdle = !overview.totals && !overview.first_day;
  return (
    <>
      <header class="heading">
        <h1>Topics</h1>
        <p class="hint">
          Those that alerted, then the most used{since && ` on closed days since ${longDay(since)}`}
        </p>
      </header>
      {overview.left_out?.topics > 0 && (
        <p class="note">
          To stay small, this report leaves out{" "}
          {plural(overview.left_out.topics, "less used topics")}. {SEE_ALL}
        </p>
      )}
      <div class="filters" role="search">
        <label>
          Topic
          <input
            type="search"
            placeholder="Contains…"
            value={typed}
            onInput={({ target }) => setQuery({ prefix: "", search: target.value })}
            onKeyDown={({ key }) =>
              key === "Enter" &&
              lookedUp &&
              location.assign(topicLink(topics?.[0]?.topic ?? lookedUp))
            }
          />
        </label>
        <Choice
          label="Kind"
          value={kind}
          options={[
            ["", "All"],
            [HASHTAGS, "Hashtags"],
            ["word", "Words"],
          ]}
          onChoose={(chosen) => setQuery({ kind: chosen })}
        />
      </div>
      {!topics && <Unready answer={answer} />}
      {total === 0 && isIdle && <NoPosts status={status} />}
      {total === 0 && !isIdle && (
        <Empty title={typed ? "No listed topic matches" : "No topics to list"}>
          The list leaves out days that are still open.{" "}
          {lookedUp ? (
            <a href={topicLink(lookedUp)}>
              Look up <bdi>{topicLabel(lookedUp)}</bdi>
            </a>
          ) : (
            "Type a topic to look it up"
          )}
          .
        </Empty>
      )}
      {total > 0 && (
        <>
          <div class="card">
            <Table
              rows={topics}
              columns={[
                ["Topic", ({ topic }) => <TopicLink topic={topic} />, "breakable"],
                ["Alerts", alertsLink],
                [
                  `${overview.settings.count}, summed by day`,
                  ({ count }) => whole(count),
                  "number wraps",
                ],
                [
                  "",
                  ({ topic, count }) => topic.kind !== "stream" && <Bar share={count / largest} />,
                  "roomy wide",
                ],
              ]}
            />
          </div>
          <More shown={topics.length} total={total} setQuery={setQuery} />
        </>
      )}
    </>
  );
}
