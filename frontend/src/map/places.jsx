// A map in words: its top places, and a table in which any place can be looked up.

import { sort, sum } from "d3-array";
import { useState } from "preact/hooks";
import { fold } from "../fold.js";
import { listed, percent, whole } from "../format.js";
import { countIn } from "../frames.js";
import { Table } from "../parts.jsx";
import { fullName, regionById, regions } from "../regions.js";

const LISTED = 10;

/** "Houston (41%) and Dallas (22%)", from the API's `places`. */
export function topPlaces(places = {}, size) {
  return listed(
    sort(Object.entries(places), ([, count]) => -count).map(
      ([id, count]) => `${fullName(regionById.get(id))} (${percent(count / size)})`,
    ),
  );
}

/** `columns` are [heading, frame]. */
export function PlaceTable({ columns }) {
  const [typed, setTyped] = useState(null);
  const rows = () => {
    const used = new Set(columns.flatMap(([, frame]) => Object.keys(frame)));
    const wanted = fold(typed);
    const found = wanted
      ? regions.filter(({ name }) => fold(name).includes(wanted)).slice(0, 200)
      : [...used].map((id) => regionById.get(id));
    const count = (frame, region) => (wanted ? countIn(frame, region) : (frame[region.id] ?? 0));
    const counted = found.map((region) => [
      region,
      columns.map(([, frame]) => count(frame, region)),
    ]);
    return sort(counted, ([, counts]) => -sum(counts)).slice(0, LISTED);
  };
  return (
    <details class="places" onToggle={({ target }) => setTyped(target.open ? "" : null)}>
      <summary>Counts by place</summary>
      {typed !== null && (
        <>
          <input
            type="search"
            aria-label="Find a place"
            placeholder="Find a place…"
            value={typed}
            onInput={({ target }) => setTyped(target.value)}
          />
          <Table
            rows={rows()}
            columns={[
              ["Place", ([region]) => region.name],
              ...columns.map(([heading], at) => [
                heading,
                ([, counts]) => whole(counts[at]),
                "number",
              ]),
            ]}
          />
        </>
      )}
    </details>
  );
}
