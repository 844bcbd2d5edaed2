// What a replay read, and the settings that it ran with.

import { whole } from "../format.js";
import { Breakdown, Card, Table } from "../parts.jsx";
import { useTitle } from "../route.js";

const OUTCOMES = {
  located: "Placed on the map",
  unlocated: "No usable location",
  duplicate: "Duplicates and edits",
  late: "Late",
  rejected: "In rejects.jsonl",
  control: "Notices, not posts",
};

export function ReplayView({ overview: { title, totals, settings } }) {
  useTitle("Replay");
  const counts = Object.fromEntries(Object.keys(OUTCOMES).map((name) => [name, totals[name] ?? 0]));
  const written = (value) => {
    if (Array.isArray(value)) return value.join(", ") || "none";
    return typeof value === "object"
      ? JSON.stringify(value ?? {}).slice(1, -1) || "none"
      : String(value);
  };
  return (
    <>
      <header class="heading">
        <h1>This replay</h1>
        <p class="hint">
          {whole(totals.read ?? 0)} records from <bdi>{title}</bdi>
        </p>
      </header>
      <div class="pair">
        <Card title="Records">
          <div class="stack">
            <Breakdown heading="Outcome" counts={counts} names={OUTCOMES} />
            <Breakdown heading="Placed by" counts={totals.located_by ?? {}} />
          </div>
        </Card>
        <Card title="Settings">
          <Table
            rows={Object.entries(settings)}
            columns={[
              ["Setting", ([name]) => <code>--{name.replaceAll("_", "-")}</code>],
              ["Value", ([, value]) => written(value), "breakable"],
            ]}
          />
        </Card>
      </div>
    </>
  );
}
