// The live services: throughput, lag, the open day and dead letters.

import { max, sum } from "d3-array";
import { decimal, duration, percent, plural, whole } from "../format.js";
import { DeadLetters, Destinations, Lag, OpenDay, refusals } from "../live/tables.jsx";
import { Rates, useRates } from "../live/throughput.jsx";
import { Breakdown, Card, Figures, Unready } from "../parts.jsx";
import { useTitle } from "../route.js";

export function OperationsView({ status: answer }) {
  useTitle("Operations");
  const status = answer.data;
  const rates = useRates(status);
  if (!status) return <Unready answer={answer} />;
  const { namespace, time_ms, healthy, headline, lag, stored, day, destinations } = status;
  const unknown = (server) => <p class="hint">Unknown while {server} cannot be read.</p>;
  const noDay =
    stored && lag ? (
      <p class="hint">No worker has run yet.</p>
    ) : (
      unknown(stored ? "Kafka" : "Redis")
    );
  return (
    <>
      <header class="heading">
        <h1>
          Operations <span class={`badge ${healthy ? "live" : "failed"}`}>{headline}</span>
        </h1>
        <p class="hint">
          Namespace {namespace}, at {new Date(time_ms).toLocaleTimeString()}. This page updates by
          itself.
        </p>
      </header>
      <Tiles status={status} rate={rates.at(-1)} />
      <div class="pair">
        <Card id="open-day" title="The open day">
          {day ? <OpenDay status={status} /> : noDay}
        </Card>
        <Card
          id="throughput"
          title="Throughput"
          hint="Records a second, while this page has been open."
        >
          {stored ? <Rates rates={rates} /> : unknown("Redis")}
        </Card>
        <Card
          id="ingest-lag"
          title="Ingest lag"
          hint="Unread on the posts topic, as the broker sees it."
        >
          {lag ? <Lag rows={lag.ingest} heading="Partition" waiting="Records" /> : unknown("Kafka")}
        </Card>
        <Card id="score-lag" title="Scorer lag" hint="Days that have ended, and wait for a scorer.">
          {lag?.score ? (
            <Lag rows={lag.score} heading="Shard" waiting="Days" />
          ) : (
            unknown(lag ? "Redis" : "Kafka")
          )}
        </Card>
        <Card id="posts" title="Posts by how they were placed">
          {stored ? (
            <Breakdown heading="Method" counts={stored.methods} names={{ none: "not placed" }} />
          ) : (
            unknown("Redis")
          )}
        </Card>
        <Card id="dead-letters" title="Dead letters">
          {stored ? <DeadLetters status={status} /> : unknown("Redis")}
        </Card>
        {destinations?.length > 0 && (
          <Card id="destinations" title="Notifications">
            <Destinations rows={destinations} />
          </Card>
        )}
      </div>
    </>
  );
}

function Tiles({ status: { lag, stored }, rate }) {
  const posts = stored && stored.posts.located + stored.posts.unlocated;
  return (
    <div class="card tiles">
      <Figures
        items={[
          stored?.lost_records > 0 && [
            "Lost to retention",
            whole(stored.lost_records),
            "records, never read",
            "lost-records",
          ],
          ["Throughput", rate === undefined ? "–" : `${decimal(rate)}/s`, "records ingested"],
          [
            "Ingest lag",
            lag ? duration(max(lag.ingest, ({ seconds }) => seconds) ?? 0) : "–",
            lag &&
              plural(
                sum(lag.ingest, ({ records }) => records),
                "records",
              ),
          ],
          [
            "Located",
            posts ? percent(stored.posts.located / posts) : "–",
            stored && `of ${plural(posts, "posts")}`,
          ],
          [
            "Dead letters",
            stored ? whole(sum(Object.values(refusals(stored)))) : "–",
            "since the start",
          ],
          ["Alerts", stored ? whole(stored.alerts) : "–", "since the start"],
        ]}
      />
    </div>
  );
}
