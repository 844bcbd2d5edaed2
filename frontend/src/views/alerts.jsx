// The list of alerts under their days, newest first.

import { groups } from "d3-array";
import { AlertRow } from "../alert/row.jsx";
import { AlertSearch } from "../alert/search.jsx";
import { fullDay } from "../format.js";
import { Track } from "../story/track.jsx";

export function AlertsView(props) {
  const unit = props.overview.settings.count;
  const section = ([day, alerts]) => (
    <section class="alerts" key={day}>
      <h2>{fullDay(day)}</h2>
      <ul class="rows">
        {alerts.map((alert) => (
          <AlertRow
            key={alert.id}
            alert={alert}
            unit={unit}
            lead={<Track alerts={[alert]} size="tiny" />}
          />
        ))}
      </ul>
    </section>
  );
  return (
    <AlertSearch list="alerts" title="Alerts" alertsOf={(alert) => alert} {...props}>
      {(alerts) => groups(alerts, ({ day }) => day).map(section)}
    </AlertSearch>
  );
}
