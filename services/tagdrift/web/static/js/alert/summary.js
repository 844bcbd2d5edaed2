// The paper's summary: the few regions that best rebuild the first day, and the change.

import { percent, shortDay, signed, whole } from "../format.js";
import { html, useState } from "../libraries.js";
import { centreOf, regionPath, WHOLE_COUNTRY } from "../map/atlas.js";
import { Labels } from "../map/labels.js";
import { CountyMap } from "../map/map.js";
import { Card, Table } from "../parts.js";
import { regions, shortName } from "../regions.js";
import { RegionLink } from "./change.js";

export function Summary({ alert, describe }) {
  const { base, delta, loss, coverage } = alert.summary;
  const unit = alert.settings.count;
  const hint = html`The few regions that best rebuild both days, by having far more or far fewer
  ${unit} than their size predicts. Coverage ${percent(coverage)}; loss ${whole(loss)} ${unit},
  summed over counties.`;
  return html`<${Card} id="summary" title="Summary" hint=${hint}>
    <div class="pair">
      <${SummaryPart}
        title="Where it was on ${shortDay(alert.previous_day)}"
        heading=${unit}
        describe=${describe}
        rows=${base.map((row) => ({
          ...row,
          size: row.count,
          value: whole(row.count),
          tone: "base",
        }))}
      />
      <${SummaryPart}
        title="The change by ${shortDay(alert.day)}"
        heading="Change in ${unit}"
        describe=${describe}
        rows=${delta.map((row) => ({
          ...row,
          size: Math.abs(row.change),
          value: signed(row.change),
          tone: row.change < 0 ? "loss" : "gain",
        }))}
      />
    </div>
  <//>`;
}

function SummaryPart({ title, heading, rows, describe }) {
  const [pointedId, setPointedId] = useState(null);
  const drawn = rows.filter(({ level }) => level !== "country");
  const pointed = drawn.find(({ id }) => id === pointedId);
  const largest = d3.max(drawn, ({ size }) => size) || 1;
  // Parents come later in the tree, so this paints large regions under those inside them.
  const outlines = d3
    .sort(drawn, ({ id }) => -regions.findIndex((region) => region.id === id))
    .map(
      (row) =>
        html`<path
          class="outline ${row.tone} ${pointed && pointed !== row ? "muted" : ""}"
          d=${regionPath(row.id)}
          fill-opacity=${(0.4 * row.size) / largest}
        />`,
    );
  const marks = (screen) => {
    const labels = (pointed ? [pointed] : drawn).map((row) => ({
      ...row,
      spot: screen.place(centreOf(row.id)),
      name: shortName(row),
    }));
    return html`<${Labels} labels=${labels} screen=${screen} />`;
  };
  const name = (row) =>
    html`<span
      class="region"
      onPointerEnter=${() => setPointedId(row.id)}
      onfocusin=${() => setPointedId(row.id)}
    >
      <i class="key ${drawn.includes(row) ? row.tone : ""}" />
      <span><${RegionLink} region=${row} /></span>
    </span>`;

  return html`<figure
    onPointerLeave=${() => setPointedId(null)}
    onfocusout=${() => setPointedId(null)}
  >
    <figcaption><b>${title}</b></figcaption>
    <${CountyMap}
      view=${WHOLE_COUNTRY}
      label="Map of the regions listed below"
      ...${{ outlines, marks, describe }}
    />
    <${Table}
      rows=${rows}
      columns=${[
        ["Region", name],
        [heading, ({ value }) => value, "number"],
      ]}
    />
  </figure>`;
}
