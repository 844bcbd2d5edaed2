// The live services: health, throughput, lag, the open day and dead letters.

import { useDocument } from "../api.js";
import { decimal, duration, longDay, percent, plural, whole } from "../format.js";
import { html, useEffect, useState } from "../libraries.js";
import { Bar, Breakdown, Card, Figures, Table, Unready } from "../parts.js";

const KEPT_SAMPLES = 100;
const LISTED_PARTITIONS = 12; // of more than this, only those that are behind
const DEAD_LETTERS = {
  late: "Late: the day had closed",
  future: "Dated in the future",
  unreadable: "Unreadable",
  lost: "Lost to retention",
};

export function OperationsView() {
  const answer = useDocument(["status"]);
  const rates = useRates(answer.data);
  if (!answer.data) return html`<${Unready} answer=${answer} />`;
  const { namespace, time_ms, healthy, problems, lag, stored, day } = answer.data;
  const placed = stored && stored.posts.located + stored.posts.unlocated;
  const behind = lag && d3.sum(lag.ingest, ({ records }) => records);
  const unknown = (server) => html`<p class="hint">Unknown while ${server} is not answering.</p>`;

  return html` <header class="heading">
      <h1>
        Operations
        <span class="badge ${healthy ? "live" : "failed"}">
          ${healthy ? "Healthy" : "Needs attention"}
        </span>
      </h1>
      <p class="hint">
        Namespace ${namespace}, at ${new Date(time_ms).toLocaleTimeString()}. This page updates by
        itself.
      </p>
    </header>
    ${
      !healthy &&
      html`<div class="note failed" role="alert">
        ${problems.map((problem) => html`<p class="cause">${problem}</p>`)} Check that Kafka, Redis
        and the workers are running, and that <code>--kafka</code>, <code>--redis</code> and
        <code>--namespace</code> are theirs.
      </div>`
    }
    <div class="card tiles">
      <${Figures}
        items=${[
          ["Throughput", rates.length ? `${decimal(rates.at(-1))}/s` : "–", "records ingested"],
          [
            "Ingest lag",
            lag ? duration(d3.max(lag.ingest, ({ seconds }) => seconds) ?? 0) : "–",
            lag && plural(behind, "records"),
          ],
          [
            "Located",
            placed ? percent(stored.posts.located / placed) : "–",
            stored && `of ${plural(placed, "posts")}`,
          ],
          [
            "Dead letters",
            stored ? whole(d3.sum(Object.values(stored.dead_letters))) : "–",
            "since the start",
          ],
          ["Alerts", stored ? whole(stored.alerts) : "–", "since the start"],
        ]}
      />
    </div>
    <div class="pair">
      <${Card} id="open-day" title="The open day">
        ${
          day
            ? html`<${OpenDay} day=${day} stored=${stored} />`
            : stored && lag
              ? html`<p class="hint">No service has run yet.</p>`
              : unknown(stored ? "Kafka" : "Redis")
        }
      <//>
      <${Card}
        id="throughput"
        title="Throughput"
        hint="Records a second, while this page has been open."
      >
        ${stored ? html`<${Rates} rates=${rates} />` : unknown("Redis")}
      <//>

      <${Card}
        id="ingest-lag"
        title="Ingest lag"
        hint="Unread on the posts topic, as the broker sees it."
      >
        ${lag ? html`<${Lag} rows=${lag.ingest} />` : unknown("Kafka")}
      <//>
      <${Card} id="score-lag" title="Scorer lag" hint="Unread on the topic of closed days.">
        ${lag ? html`<${Lag} rows=${lag.score} />` : unknown("Kafka")}
      <//>
      <${Card} id="posts" title="Posts by how they were placed">
        ${
          stored
            ? html`<${Breakdown}
                heading="Method"
                counts=${stored.methods}
                names=${{ none: "not placed" }}
              />`
            : unknown("Redis")
        }
      <//>
      <${Card} id="dead-letters" title="Dead letters">
        ${
          stored
            ? html`<${Breakdown}
                heading="Reason"
                counts=${stored.dead_letters}
                names=${DEAD_LETTERS}
              />`
            : unknown("Redis")
        }
      <//>
    </div>`;
}

/** Records a second between one snapshot and the next; the store only keeps running totals. */
function useRates(status) {
  const [samples, setSamples] = useState([]);
  useEffect(() => {
    const sample = status?.stored && [status.time_ms, d3.sum(Object.values(status.stored.posts))];
    setSamples((earlier) => (sample ? [...earlier.slice(-KEPT_SAMPLES), sample] : []));
  }, [status]);
  // A restored Redis counts backwards once.
  return d3.pairs(samples, ([fromMs, from], [toMs, to]) =>
    Math.max(0, (1000 * (to - from)) / (toMs - fromMs)),
  );
}

function Rates({ rates }) {
  if (!rates.length) return html`<p class="hint">Measuring…</p>`;
  const [, top] = d3.nice(0, Math.max(...rates, 1), 5);
  return html`<div class="rates" role="img" aria-label="Now ${decimal(rates.at(-1))} a second">
    <p class="hint"><span>${whole(top)}</span><span>0</span></p>
    <div>${rates.map((rate) => html`<i style=${{ height: `${(100 * rate) / top}%` }} />`)}</div>
  </div>`;
}

function OpenDay({ day: { open, overdue_s }, stored }) {
  const megabytes = (bytes) => `${whole(bytes / 1e6)} MB`;
  const rows = [
    ["Past its midnight by", overdue_s > 0 && duration(overdue_s)],
    ["Last closed day", stored.last_closed_day ? longDay(stored.last_closed_day) : "none yet"],
    ["Waiting for a scorer", plural(stored.unscored_shards, "shards")],
    [
      "From close to last alert",
      stored.close_to_last_alert_s !== null && `${decimal(stored.close_to_last_alert_s)} s`,
    ],
    [
      "Redis memory",
      stored.used_bytes &&
        [stored.used_bytes, stored.limit_bytes].filter(Boolean).map(megabytes).join(" of "),
    ],
    [
      "X budget today",
      stored.x && `${whole(stored.x.spent)} of ${plural(stored.x.budget, "posts")}`,
    ],
  ];
  return html`<${Figures}
      items=${[["Earliest day not closed", open.day ? longDay(open.day) : "None", open.text]]}
    />
    <dl class="scores spaced">
      ${rows.map(
        ([name, value]) =>
          value &&
          html`<div>
            <dt>${name}</dt>
            <dd class="number">${value}</dd>
          </div>`,
      )}
    </dl>`;
}

function Lag({ rows }) {
  if (!rows.length)
    return html`<p class="hint">
      The topic does not exist yet. <code>tagdrift up</code> creates it.
    </p>`;
  const largest = d3.max(rows, ({ records }) => records) || 1;
  const shown = rows.length > LISTED_PARTITIONS ? rows.filter(({ records }) => records) : rows;
  const rest = rows.length - shown.length;
  if (!shown.length) return html`<p>All ${rest} partitions are caught up.</p>`;
  return html`<${Table}
      rows=${shown}
      columns=${[
        [
          "Partition",
          (row) =>
            html`${row.partition} ${row.stalled && html`<span class="badge failed">Stalled</span>`}`,
        ],
        ["Records", ({ records }) => whole(records), "number"],
        ["Oldest", ({ records, seconds }) => (records ? duration(seconds) : "–"), "number"],
        ["", ({ records }) => html`<${Bar} share=${records / largest} />`, "roomy wide"],
      ]}
    />
    ${
      rest > 0 && html`<p class="hint spaced">Caught up: ${plural(rest, "other partitions")}.</p>`
    }`;
}
