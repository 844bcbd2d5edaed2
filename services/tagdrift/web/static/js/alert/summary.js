// The paper's summary: the few regions that best rebuild the first day, and the change.

import { decimal, percent, shortDay, signed, whole } from "../format.js";
import { html, useState } from "../libraries.js";
import { centreOf, regionPath } from "../map/atlas.js";
import { Labels } from "../map/labels.js";
import { CountyMap } from "../map/map.js";
import { Card, Table } from "../parts.js";
import { regions, shortName } from "../regions.js";
import { RegionLink } from "./change.js";

const toneOf = ({ change }) => (change === undefined ? "base" : change < 0 ? "loss" : "gain");
const valueOf = ({ change, count }) => (change === undefined ? whole(count) : signed(change));

export function Summary({ alert, view, describe }) {
  const [pointed, setPointed] = useState(null);
  const { base, delta, loss, coverage } = alert.summary;
  const unit = alert.settings.count;
  const drawn = [...delta, ...base].filter(({ level }) => level !== "country");
  // Parents come later in the tree, so this paints large regions under those inside them.
  const outlines = d3
    .sort(drawn, ({ id }) => -regions.findIndex((region) => region.id === id))
    .map((row) => html`<path class="outline ${toneOf(row)} ${pointed && pointed !== row ? "muted" : ""}" d=${regionPath(row.id)} />`);
  const marks = (screen) => {
    const labels = (drawn.includes(pointed) ? [pointed] : drawn)
      .filter((row, index, rows) => rows.findIndex(({ id }) => id === row.id) === index)
      .map((row) => ({ spot: screen.place(centreOf(row.id)), name: shortName(row), value: valueOf(row), tone: toneOf(row) }));
    return html`<${Labels} labels=${labels} screen=${screen} />`;
  };
  const table = (rows, heading) => html`<${Table} rows=${rows} columns=${[
    [heading, (row) => html`<span class="region" onPointerEnter=${() => setPointed(row)} onfocusin=${() => setPointed(row)}>
      <i class="key ${row.level === "country" ? "" : toneOf(row)}" /><span><${RegionLink} region=${row} /></span></span>`],
    [unit, valueOf, "number"],
  ]} />`;

  return html`<${Card} id="summary" title="Summary" hint="The few regions that best rebuild both days. They hold ${percent(coverage)} of the ${unit}; the error over all counties is ${decimal(loss)}.">
    <div class="split">
      <div>
        <${CountyMap} view=${view} label="Map of the summary's regions" ...${{ outlines, marks, describe }} />
        <p class="keys"><span><i class="key gain" /> rose</span><span><i class="key loss" /> fell</span><span><i class="key base" /> where it was</span></p>
      </div>
      <div class="stack" onPointerLeave=${() => setPointed(null)} onfocusout=${() => setPointed(null)}>
        ${table(delta, `Change by ${shortDay(alert.day)}`)}
        ${table(base, `Where it was on ${shortDay(alert.previous_day)}`)}
      </div>
    </div>
  <//>`;
}
