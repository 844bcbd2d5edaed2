// One alert.

import { Change, flowEnds } from "../alert/change.js";
import { TwoDays } from "../alert/days.js";
import { Posts, Scores } from "../alert/evidence.js";
import { Badges } from "../alert/list.js";
import { Summary } from "../alert/summary.js";
import { useDocument } from "../api.js";
import { hourRanges, longDay, points, pValue, shortDay, whole } from "../format.js";
import { html, isLive, useMemo } from "../libraries.js";
import { viewAround } from "../map/atlas.js";
import { zooming } from "../map/map.js";
import { Card, Figures, Unready } from "../parts.js";
import { address, link } from "../route.js";

const NEARBY_KM = 900;

export function AlertView({ name: id, ...props }) {
  const [alert, frames] = [useDocument(["alerts", id]), useDocument(["alerts", id, "frames"])];
  if (!alert.data || !frames.data) {
    const missing = isLive
      ? "No stored alert has this id; its day may have been pruned."
      : "This report has no alert with this id.";
    return html`<${Unready} answer=${alert.data ? frames : alert} missing=${missing} />`;
  }
  return html`<${AlertPage} alert=${alert.data} frames=${frames.data} ...${props} />`;
}

function AlertPage({ alert, frames, overview, query, setQuery }) {
  const { hashtag, count, settings, hours } = alert;
  const ends = useMemo(() => flowEnds(alert.flows, frames), [alert, frames]);
  const close = useMemo(() => viewAround([...ends.values()].map(({ spot }) => spot)), [ends]);
  // A short move is lost on the whole country; one to or from far and wide needs all of it.
  const isLocal = ({ from, to, km }) => km < NEARBY_KM || (ends.has(from.id) && ends.has(to.id));
  const zoomOf = (option, usual) =>
    zooming(close, query[option] || usual, (zoom) => setQuery({ [option]: zoom }));
  const change = zoomOf("zoom", alert.flows.slice(0, 1).every(isLocal) ? "in" : "out");
  const describe = (fips) =>
    `${whole(frames.before[fips] ?? 0)} → ${whole(frames.after[fips] ?? 0)} ${settings.count}`;
  const shared = { alert, frames, describe };
  const [movement, activity] = alert.text.split(/(?<=; )(?=activity)/);

  return html` <header class="heading">
      <p class="eyebrow">
        <a href="#/alerts">Alerts</a><span aria-hidden="true">/</span>
        <span>${shortDay(alert.previous_day)} → ${longDay(alert.day)} </span>
        <${Badges} alert=${alert} />
      </p>
      <h1>${movement}<span>${activity}</span></h1>
      <div class="facts">
        <${Figures}
          items=${[
            [settings.count, `${whole(count.before)} → ${whole(count.after)}`],
            ["Largest shift in share", points(alert.shift)],
            ["Significance", `p ${pValue(alert.p_value)}`],
          ]}
        />
        <div class="controls">
          ${
            isLive &&
            html`<a
              class="button"
              href="api${address(["alerts", alert.id, "geojson"])}"
              download="${alert.id}.geojson"
            >
              GeoJSON
            </a> `
          }
          ${
            hashtag &&
            html`<a class="button primary" href=${link(["hashtags", hashtag], { day: alert.day })}>
              <span>All days of <bdi>#${hashtag}</bdi></span>
            </a> `
          }
        </div>
      </div>
    </header>
    ${
      hours.length < 24 &&
      html`<p class="note">
        Only ${hourRanges(hours)} (${settings.timezone}) of each day is compared, because the stream
        does not cover the other hours on both. The maps and counts show those hours.
      </p>`
    }
    ${
      !hashtag &&
      html`<p class="note">
        Most hashtags shifted alike, which points to a changed filter or a regional outage. On this
        day a hashtag alerts only if it moved beyond this shift.
      </p>`
    }
    <${Card} id="change" title="What changed" controls=${change.zoomChoice}>
      <${Change} ...${shared} view=${change.view} ends=${ends} />
    <//>
    <${TwoDays} ...${shared} ...${zoomOf("dayzoom", "out")} query=${query} setQuery=${setQuery} />
    <div class="pair">
      <${Posts} alert=${alert} overview=${overview} /><${Scores} alert=${alert} />
    </div>
    <${Summary} ...${shared} />`;
}
