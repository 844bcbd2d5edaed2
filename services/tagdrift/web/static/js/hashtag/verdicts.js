// The verdict on the chosen day, and a table of those around it.

import { longDay, points, whole } from "../format.js";
import { html } from "../libraries.js";
import { Card, Table } from "../parts.js";
import { link } from "../route.js";
import { explain } from "./reasons.js";

const TABLE_DAYS = 31;

export function Verdict({ row, settings, announced }) {
  const { label, sentence } = explain(row, settings);
  const isQuiet = !["moved", "open", "unscored"].includes(row.reason);
  return html`<div class="verdict ${row.reason}" aria-live=${announced ? "polite" : "off"}>
    <h3>${isQuiet ? `No alert: ${label.toLowerCase()}` : label}</h3>
    <p>${sentence}</p>
    ${row.hours && html`<p>Only ${row.hours} of 24 hours could be compared.</p>`}
    ${row.alert && html`<a href=${link(["alerts", row.alert])}>Open the alert</a>`}
  </div>`;
}

export function Verdicts({ hashtag, days, chosen, settings }) {
  const centred = days.indexOf(chosen) - Math.floor(TABLE_DAYS / 2);
  const from = Math.max(0, Math.min(centred, days.length - TABLE_DAYS));
  const dayLink = ({ day }) =>
    html`<a class="quiet" href=${link(["hashtags", hashtag], { day })}>${longDay(day)}</a>`;
  const outcome = (row) =>
    row.alert
      ? html`<a class="badge moved" href=${link(["alerts", row.alert])}>Alert</a>`
      : explain(row, settings).label;
  const hint = days.length > TABLE_DAYS && `The ${TABLE_DAYS} days nearest the one shown.`;
  return html`<${Card} id="verdicts" title="Day by day" hint=${hint}>
    <${Table}
      rows=${days.slice(from, from + TABLE_DAYS).reverse()}
      rowClass=${(row) => (row === chosen ? "chosen" : "")}
      columns=${[
        ["Day", dayLink, "nowrap"],
        [settings.count, ({ count }) => whole(count), "number"],
        ["EMD", ({ scores }) => (scores ? `${whole(scores.emd_km)} km` : "–"), "number roomy"],
        ["Shift", ({ shift }) => (shift ? points(shift) : "–"), "number roomy"],
        ["Outcome", outcome, "nowrap"],
        ["Why", (row) => explain(row, settings).sentence, "hint roomy"],
      ]}
    />
  <//>`;
}
