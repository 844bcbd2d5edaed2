// The paper's summary: the few regions that best rebuild the first map, and the change.

import { max, sort, sum } from "d3-array";
import { useMemo, useState } from "preact/hooks";
import { signed, whole } from "../format.js";
import { Labels } from "../map/labels.jsx";
import { RegionMap } from "../map/map.jsx";
import { topPlaces } from "../map/places.jsx";
import { wholeView } from "../map/view.js";
import { Card, RegionLink, Table } from "../parts.jsx";
import { lineage, regionById, shapeOwner, shortName } from "../regions.js";

const LABELLED = 5;
const NEARLY_NONE = 0.06; // of the whole

/** A row holds what lies in its region but in no listed region within it; the root, all the rest. */
function rowsOf(entries, field) {
  const listed = new Map(entries.map((entry) => [regionById.get(entry.id), entry[field]]));
  const holder = (region) => lineage(region.parent).find((above) => listed.has(above));
  const rows = [...listed].map(([region, total]) => {
    const inner = [...listed].filter(([other]) => holder(other) === region);
    const name = inner.length ? `The rest of ${region.name}` : region.name;
    return {
      region,
      name: region.parent ? name : inner.length ? "Everywhere else" : "Everywhere",
      value: total - sum(inner, ([, own]) => own),
    };
  });
  const all = sum(rows, ({ value }) => Math.abs(value));
  const isEmpty = ({ region, value }) =>
    region.parent &&
    (value === 0 || (region.role === "wide" && Math.abs(value) < NEARLY_NONE * all));
  return sort(
    rows.map((row) => ({ ...row, isEmpty: isEmpty(row) })),
    ({ value }) => -Math.abs(value),
  );
}

export function Summary({ alert, frames, places, placed: { sheet } }) {
  const { base, delta } = alert.summary;
  const unit = alert.settings.count;
  const view = useMemo(() => wholeView(sheet), [sheet]);
  const shared = { view, unit, frames: [frames.before, frames.after] };
  const hint = `The few regions with far more, or far fewer, ${unit} than their size predicts.`;
  return (
    <Card id="summary" title="Summary" hint={hint}>
      <div class="pair">
        <Part
          {...shared}
          title="Where it was"
          words={
            alert.count.before > 0 && `Most in ${topPlaces(places.before, alert.count.before)}`
          }
          heading={unit}
          rows={rowsOf(base, "count").map((row) => ({
            ...row,
            text: whole(row.value),
            tone: "base",
          }))}
          dots={frames.before}
          none="listed for having almost none"
        />
        <Part
          {...shared}
          title="The change"
          words={`Now most in ${topPlaces(places.after, alert.count.after)}`}
          heading={`Change in ${unit}`}
          rows={rowsOf(delta, "change").map((row) => ({
            ...row,
            text: signed(row.value),
            tone: row.value < 0 ? "loss" : "gain",
          }))}
          dots={frames.after}
          none="listed for hardly changing"
        />
      </div>
      <p class="keys">Dots are the places counted: before on the first map, after on the second.</p>
    </Card>
  );
}

function Part({ title, words, heading, rows, dots, none, ...map }) {
  const [pointedId, setPointedId] = useState(null);
  const { sheet } = map.view;
  const largest = max(rows, ({ value }) => Math.abs(value)) || 1;
  const colour = ({ value, tone, isEmpty }) =>
    `color-mix(in srgb, var(--${tone}-fill) ${isEmpty ? 0 : 12 + (48 * Math.abs(value)) / largest}%, var(--land))`;
  // Parents come later in the tree, so this paints large regions under those inside them.
  const fill = () =>
    sort(rows, ({ region }) => -shapeOwner(region).node).map((row) => (
      <path d={sheet.pathOf(row.region)} style={{ fill: colour(row) }} />
    ));
  const named = rows.filter(({ region }) => region.parent);
  const pointed = named.filter(({ region }) => region.id === pointedId);
  const marks = (screen) => {
    const most = max(Object.values(dots));
    const exact = Object.entries(dots).filter(([id]) => regionById.get(id).role === "leaf");
    const labelled = pointed.length
      ? pointed
      : named.filter((row) => !row.isEmpty).slice(0, LABELLED);
    const labels = labelled.map(({ region, text, tone }) => ({
      spot: screen.place(sheet.centreOf(region)),
      name: `${shortName(region)} ${text}`,
      tone,
    }));
    return (
      <>
        {exact.map(([id, count]) => {
          const [x, y] = screen.place(sheet.centreOf(regionById.get(id)));
          return (
            <circle
              class="counted"
              cx={x}
              cy={y}
              r={1 + (screen.width / 170) * Math.sqrt(count / most)}
            />
          );
        })}
        <Labels labels={labels} screen={screen} />
      </>
    );
  };
  const name = (row) => (
    <span class="region">
      <i class="key" style={{ background: colour(row) }} />
      <span>
        <RegionLink region={{ id: row.region.id, name: row.name }} />{" "}
        {row.isEmpty && <span class="hint">{none}</span>}
      </span>
    </span>
  );
  return (
    <figure>
      <figcaption>
        <b>{title}</b>
      </figcaption>
      <RegionMap
        {...{ ...map, fill, marks }}
        plain
        label="Map of the regions listed below"
        outlines={pointed.map(({ region }) => <path class="pointed" d={sheet.pathOf(region)} />)}
      />
      <p class="top-places">{words}</p>
      <Table
        rows={rows}
        rowProps={({ region }) => ({
          onPointerEnter: () => setPointedId(region.id),
          onPointerLeave: ({ pointerType }) => pointerType === "mouse" && setPointedId(null),
          onFocusIn: () => setPointedId(region.id),
          onFocusOut: () => setPointedId(null),
        })}
        columns={[
          ["Region", name],
          [heading, ({ text }) => text, "number"],
        ]}
      />
    </figure>
  );
}
