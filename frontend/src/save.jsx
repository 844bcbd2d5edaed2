// Files that the page makes for itself, since a report has no server to ask.

import { csvFormatRows } from "d3-dsv";
import { shapeOf } from "./map/sheet.js";
import { Button } from "./parts.jsx";
import { regionById } from "./regions.js";

function save(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** `rows` gives the heading, then the rest. */
export function SaveCsv({ name, rows }) {
  // A spreadsheet would run text that begins like a formula.
  const inert = (cell) =>
    typeof cell === "string" && /^\s*[=+\-@]/.test(cell) ? `'${cell}` : cell;
  const text = () => `\ufeff${csvFormatRows(rows().map((row) => row.map(inert)))}\n`;
  return <Button onClick={() => save(`${name}.csv`, "text/csv", text())}>Save CSV</Button>;
}

/** The same features as `tagdrift export` gives for the whole alerts that `alerts` returns. */
export function SaveGeoJson({ name, alerts }) {
  const text = () =>
    JSON.stringify({ type: "FeatureCollection", features: alerts().flatMap(featuresOf) });
  return (
    <Button onClick={() => save(`${name}.geojson`, "application/geo+json", text())}>
      Save GeoJSON
    </Button>
  );
}

function featuresOf({ id, topic, story, kind, hashtag, span, day, text, window, flows, summary }) {
  const about = {
    alert: id,
    topic: topic.name,
    topic_kind: topic.kind,
    story,
    kind,
    hashtag,
    span,
    day,
    text,
  };
  const feature = (geometry, properties) => ({
    type: "Feature",
    geometry,
    properties: { ...properties, ...about, ...window.after },
  });
  const outlines = (role, listed) =>
    [...new Map(listed.map((region) => [region.id, region])).values()]
      .filter((region) => regionById.get(region.id)?.parent)
      .map((region) => feature(outline(regionById.get(region.id)), { role, ...region }));
  return [
    ...flows.map(({ from, to, share, km }) => {
      const ends = { from: from.name, from_id: from.id, to: to.name, to_id: to.id };
      return feature(route(from, to), { role: "flow", ...ends, share, km });
    }),
    ...["from", "to"].flatMap((end) =>
      outlines(
        end,
        flows.map((flow) => flow[end]),
      ),
    ),
    ...["base", "delta"].flatMap((part) => outlines(part, summary[part])),
  ];
}

function route(...ends) {
  const centres = ends.map(({ id }) => regionById.get(id)?.lonlat).filter(Boolean);
  if (centres.length < 2) return { type: "Point", coordinates: centres[0] };
  const [start, end] = centres;
  if (Math.abs(end[0] - start[0]) <= 180) return { type: "LineString", coordinates: centres };
  // The short way crosses the antimeridian, where GeoJSON asks for a cut.
  const edge = Math.sign(start[0]) * 180;
  const lat = start[1] + ((end[1] - start[1]) * (edge - start[0])) / (end[0] + 2 * edge - start[0]);
  return {
    type: "MultiLineString",
    coordinates: [
      [start, [edge, lat]],
      [[-edge, lat], end],
    ],
  };
}

/** GeoJSON winds its rings the other way from d3. */
function outline(region) {
  const { type, coordinates } = shapeOf(region);
  return { type, coordinates: coordinates.map((rings) => rings.map((ring) => ring.toReversed())) };
}
