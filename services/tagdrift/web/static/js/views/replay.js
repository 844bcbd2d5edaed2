// What a replay read, and the settings that it ran with.

import { whole } from "../format.js";
import { html } from "../libraries.js";
import { Breakdown, Card, Table } from "../parts.js";

const OUTCOMES = {
  located: "Placed in a county",
  unlocated: "No usable location",
  duplicate: "Duplicates and edits",
  late: "Late",
  rejected: "In rejects.jsonl",
  control: "Notices, not posts",
};

export function ReplayView({ overview: { title, totals, settings } }) {
  const counts = Object.fromEntries(Object.keys(OUTCOMES).map((name) => [name, totals[name] ?? 0]));
  return html` <header class="heading">
      <h1>This replay</h1>
      <p class="hint">${whole(totals.read ?? 0)} records from <bdi>${title}</bdi></p>
    </header>
    <div class="pair">
      <${Card} title="Records">
        <div class="stack">
          <${Breakdown} heading="Outcome" counts=${counts} names=${OUTCOMES} />
          <${Breakdown} heading="Placed by" counts=${totals.located_by ?? {}} />
        </div>
      <//>
      <${Card} title="Settings">
        <${Table}
          rows=${Object.entries(settings)}
          columns=${[
            ["Setting", ([name]) => html`<code>--${name.replaceAll("_", "-")}</code>`],
            [
              "Value",
              ([, value]) =>
                typeof value === "object"
                  ? JSON.stringify(value).slice(1, -1) || "none"
                  : String(value),
            ],
          ]}
        />
      <//>
    </div>`;
}
