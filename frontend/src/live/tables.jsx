// The parts of the status snapshot, each as a table.

import { max } from "d3-array";
import { decimal, duration, longDay, plural, whole } from "../format.js";
import { Bar, Breakdown, Figures, Table } from "../parts.jsx";

const LISTED_PARTITIONS = 12; // of more than this, only those with records waiting
const DEAD_LETTERS = {
  late: "Late: the day had closed",
  future: "Dated in the future",
  unreadable: "Unreadable",
};

const failed = (text) => <span class="badge failed">{text}</span>;

export function OpenDay({ status: { day, stored, workers } }) {
  const megabytes = (bytes) => `${whole(bytes / 1e6)} MB`;
  const dollars = (usd) => `$${usd.toFixed(2)}`;
  const rows = [
    ["Past its end by", day.overdue_s > 0 && duration(day.overdue_s)],
    ["Last closed day", stored.last_closed_day ? longDay(stored.last_closed_day) : "none yet"],
    ["Workers running", workers && `${workers.ingest} ingest, ${workers.score} score`],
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
      stored.x && `${dollars(stored.x.spent_usd)} of ${dollars(stored.x.budget_usd)}`,
    ],
  ];
  return (
    <>
      <Figures
        items={[
          ["Earliest day not closed", day.open.day ? longDay(day.open.day) : "None", day.open.text],
        ]}
      />
      <dl class="scores spaced">
        {rows
          .filter(([, value]) => value)
          .map(([name, value]) => (
            <div>
              <dt>{name}</dt>
              <dd class="number">{value}</dd>
            </div>
          ))}
      </dl>
    </>
  );
}

export function Lag({ rows, heading, waiting }) {
  const largest = max(rows, ({ records }) => records) || 1;
  const shown = rows.length > LISTED_PARTITIONS ? rows.filter(({ records }) => records) : rows;
  const rest = rows.length - shown.length;
  if (!shown.length) return <p>Nothing is waiting.</p>;
  const state = ({ stalled, behind }) =>
    stalled ? failed("Stalled") : behind && <span class="badge warning">Behind</span>;
  return (
    <>
      <Table
        rows={shown}
        columns={[
          [
            heading,
            (row) => (
              <>
                {row.partition} {state(row)}
              </>
            ),
          ],
          [waiting, ({ records }) => whole(records), "number"],
          ["Oldest", ({ records, seconds }) => (records ? duration(seconds) : "–"), "number"],
          ["", ({ records }) => <Bar share={records / largest} />, "roomy wide"],
        ]}
      />
      {rest > 0 && <p class="hint spaced">Nothing waits on {plural(rest, "others")}.</p>}
    </>
  );
}

export function Destinations({ rows }) {
  const state = ({ stalled, running }) =>
    stalled ? failed("Stalled") : !running && failed("Stopped");
  return (
    <Table
      rows={rows}
      columns={[
        [
          "Destination",
          (row) => (
            <>
              {row.name} {state(row)}
            </>
          ),
        ],
        ["Alerts waiting", ({ records }) => whole(records), "number"],
        ["Oldest", ({ records, seconds }) => (records ? duration(seconds) : "–"), "number"],
      ]}
    />
  );
}

/** Records lost to retention are no dead letters to an operator; they have their own figure. */
export function refusals({ dead_letters }) {
  return Object.fromEntries(Object.entries(dead_letters).filter(([reason]) => reason !== "lost"));
}

export function DeadLetters({ status: { stored, recent_dead_letters: recent } }) {
  return (
    <div class="stack">
      <Breakdown heading="Reason" counts={refusals(stored)} names={DEAD_LETTERS} />
      {recent?.length > 0 && (
        <Table
          rows={recent}
          columns={[
            ["Recent causes", ({ detail }) => <bdi>{detail}</bdi>, "breakable"],
            ["Count", ({ count }) => whole(count), "number"],
            ["Latest", ({ last_ms }) => new Date(last_ms).toLocaleTimeString(), "number"],
          ]}
        />
      )}
      <p class="hint">
        <code>tagdrift dead-letters</code> prints each one, with its partition and offset.
      </p>
    </div>
  );
}
