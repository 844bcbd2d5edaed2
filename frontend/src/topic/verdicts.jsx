// The verdict on the chosen day, and a table of those around it.

import { Sentence } from "../alert/row.jsx";
import { knownAt } from "../alert/when.js";
import { longDay, plural, points, whole } from "../format.js";
import { topPlaces } from "../map/places.jsx";
import { Card, Table } from "../parts.jsx";
import { link } from "../route.js";
import { topicLink } from "../topics.jsx";
import { explain } from "./reasons.js";

const TABLE_DAYS = 31;

export function Verdict({ row, settings }) {
  const { label, sentence } = explain(row, settings);
  const isQuiet = !["moved", "open", "unscored"].includes(row.reason);
  const lead = row.alerts ? "Against the day before" : "No alert";
  return (
    <div class={`verdict ${row.alerts ? "moved" : ""}`}>
      {row.alerts && (
        <>
          <h3>{plural(row.alerts.length, "alerts")}</h3>
          {row.alerts.map((alert) => (
            <p>
              {alert.span === "hours" && `${knownAt(alert, settings.timezone)}: `}
              <a href={link(["alerts", alert.id])}>
                <Sentence alert={alert} />
              </a>
            </p>
          ))}
        </>
      )}
      {!row.alerts?.some(({ span }) => span === "day") && (
        <>
          <h3>{isQuiet ? `${lead}: ${label.toLowerCase()}` : label}</h3>
          <p>{sentence}</p>
        </>
      )}
      {row.hours && <p>Only {row.hours} of 24 hours could be compared.</p>}
    </div>
  );
}

export function Verdicts({ topic, days, chosen, settings }) {
  const centred = days.indexOf(chosen) - Math.floor(TABLE_DAYS / 2);
  const from = Math.max(0, Math.min(centred, days.length - TABLE_DAYS));
  const dayLink = ({ day }) => (
    <a class="quiet" href={topicLink(topic, { day })}>
      {longDay(day)}
    </a>
  );
  const outcome = (row) =>
    row.alerts ? (
      <a class="badge moved" href={link(["alerts", row.alerts.at(-1).id])}>
        {plural(row.alerts.length, "alerts")}
      </a>
    ) : (
      explain(row, settings).label
    );
  const hint = days.length > TABLE_DAYS && `The ${TABLE_DAYS} days nearest the one shown.`;
  return (
    <Card id="verdicts" title="Day by day" hint={hint}>
      <Table
        rows={days.slice(from, from + TABLE_DAYS).reverse()}
        rowProps={(row) => ({ class: row === chosen ? "chosen" : "" })}
        columns={[
          ["Day", dayLink],
          [settings.count, ({ count }) => whole(count), "number"],
          ["Top places", ({ places, count }) => topPlaces(places, count)],
          ["Shift", ({ shift }) => (shift ? points(shift) : "–"), "number roomy"],
          ["Outcome", outcome, "roomy"],
        ]}
      />
    </Card>
  );
}
