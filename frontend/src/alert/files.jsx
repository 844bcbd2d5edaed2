// Saving a list of alerts. A served page has `tagdrift export` and the API for their GeoJSON.

import { embedded, isServed } from "../embedded.js";
import { SaveCsv, SaveGeoJson } from "../save.jsx";
import { endsOf } from "./ends.js";

const names = (flows, end) =>
  endsOf(flows, end)
    .map(({ name }) => name)
    .join("; ");

const COLUMNS = {
  id: (alert) => alert.id,
  story: (alert) => alert.story,
  day: (alert) => alert.day,
  known_at: (alert) => alert.window.after.end,
  topic_kind: (alert) => alert.topic.kind,
  topic: (alert) => alert.topic.name,
  kind: (alert) => alert.kind,
  span: (alert) => alert.span,
  from: (alert) => names(alert.flows, "from"),
  to: (alert) => names(alert.flows, "to"),
  count_before: (alert) => alert.count.before,
  count_after: (alert) => alert.count.after,
  shift: (alert) => alert.shift,
  p_value: (alert) => alert.p_value,
  text: (alert) => alert.text,
};

export function SaveAlerts({ name, cards }) {
  const rows = () => [
    Object.keys(COLUMNS),
    ...cards().map((card) => Object.values(COLUMNS).map((cell) => cell(card))),
  ];
  const alerts = () => cards().map(({ id }) => embedded.documents[`alerts/${id}`]);
  return (
    <div class="controls">
      <SaveCsv name={name} rows={rows} />
      {!isServed && <SaveGeoJson name={name} alerts={alerts} />}
    </div>
  );
}
