// The list of alerts, newest first.

import { useDocument } from "../api.js";
import { fullDay, longDay, plural, points, shortDay, whole } from "../format.js";
import { html, isLive, useState } from "../libraries.js";
import { Arrow } from "../map/arrows.js";
import { centreOf, HEIGHT, roughLandPath, WIDTH } from "../map/atlas.js";
import { Empty, More, PAGE_ROWS, Unready } from "../parts.js";
import { regionById, regions } from "../regions.js";
import { link } from "../route.js";

const THUMBNAIL_SCALE = 0.125;

export function AlertsView({ overview, query, setQuery }) {
  const [limit, setLimit] = useState(PAGE_ROWS);
  const { hashtag = "", day = "", region = "" } = query;
  const answer = useDocument(["alerts"], { hashtag, day, region, limit });
  const { alerts, total } = answer.data ?? {};
  const filtered = Boolean(hashtag || day || region);
  const bind = (name) => ({ value: query[name] ?? "", onInput: ({ target }) => setQuery({ [name]: target.value }) });
  const options = (level) => d3
    .sort(regions.filter((known) => known.level === level), ({ name }) => name)
    .map(({ id, name }) => html`<option value=${id}>${name}</option>`);
  const chosen = regionById.get(region);

  return html`
    <header class="heading">
      <h1>Alerts</h1>
      <p class="hint" role="status">
        ${alerts ? plural(total, filtered ? "matching alerts" : "alerts") : "Alerts"}
        ${overview.first_day && ` from ${longDay(overview.first_day)} to ${longDay(overview.last_day)}, newest first`}
      </p>
    </header>
    ${overview.left_out?.alerts > 0 && html`<p class="note">To stay small, this report leaves out the ${plural(overview.left_out.alerts, "oldest alerts")}. <code>alerts.jsonl</code> has them all.</p>`}
    <div class="filters" role="search">
      <label>Hashtag<input type="search" placeholder="Starts with…" ...${bind("hashtag")} /></label>
      <label>Day<input type="date" min=${overview.first_day} max=${overview.last_day} ...${bind("day")} /></label>
      <label>Region<select ...${bind("region")}>
        <option value="">Anywhere</option>
        ${chosen && !["region", "state"].includes(chosen.level) && html`<option value=${region}>${chosen.name}</option>`}
        <optgroup label="Census regions">${options("region")}</optgroup>
        <optgroup label="States">${options("state")}</optgroup>
      </select></label>
      ${filtered && html`<a class="button" href="#/alerts">Clear</a>`}
    </div>
    ${!alerts && html`<${Unready} answer=${answer} />`}
    ${total === 0 && (filtered ? html`<${Empty} title="No alert matches">
      <a href="#/alerts">Clear the filters</a>, or <a href=${link(["hashtags"], { hashtag })}>open the hashtag</a> to see why it did not alert.
    <//>` : html`<${NoAlerts} overview=${overview} />`)}
    ${total > 0 && html`<div class="alerts">
      ${d3.groups(alerts, (alert) => alert.day).map(([date, rows]) => html`<section key=${date}>
        <h2>${fullDay(date)}</h2>
        <ul>${rows.map((alert) => html`<${AlertRow} key=${alert.id} alert=${alert} unit=${overview.settings.count} />`)}</ul>
      </section>`)}
    </div>
    <${More} shown=${alerts.length} total=${total} onMore=${() => setLimit(limit + 2 * PAGE_ROWS)} />`}`;
}

function NoAlerts({ overview: { first_day, settings } }) {
  if (isLive && !first_day) {
    return html`<${Empty} title="No posts yet">
      Start the workers with <code>tagdrift up</code>, then send posts with <code>tagdrift feed FILE</code> or <code>tagdrift listen x</code>. Alerts appear here by themselves.
    <//>`;
  }
  return html`<${Empty} title=${isLive ? "No alerts yet" : "Nothing moved enough to alert"}>
    A hashtag is compared once it has ${plural(settings.min_count, settings.count)} on two closed days in a row. <a href="#/hashtags">Each hashtag's page</a> says why it did not alert.
    ${!isLive && html` <code>tagdrift sweep</code> tries other thresholds.`}
  <//>`;
}

function AlertRow({ alert, unit }) {
  const subject = `#${alert.hashtag}`;
  const sentence = alert.text.startsWith(subject) ? html`<b><bdi>${subject}</bdi></b>${alert.text.slice(subject.length)}` : alert.text;
  return html`<li><a href=${link(["alerts", alert.id])}>
    <${Thumbnail} flows=${alert.flows} />
    <div>
      <p class="sentence">${sentence}</p>
      <p class="details">
        <span>${whole(alert.count.before)} → ${whole(alert.count.after)} ${unit}</span>
        <span>shift of ${points(alert.shift)}</span>
        <${Badges} alert=${alert} />
      </p>
    </div>
  </a></li>`;
}

export function Badges({ alert: { kind, episode, hours } }) {
  return html`
    ${kind === "stream_shift" && html`<span class="badge warning">Whole stream</span>`}
    ${episode.status === "continues" && html`<span class="badge">Moving since ${shortDay(episode.since)}</span>`}
    ${hours.length < 24 && html`<span class="badge warning">${hours.length} of 24 hours</span>`}`;
}

function Thumbnail({ flows }) {
  const spotOf = ({ id }) => (regionById.has(id) ? centreOf(id).map((value) => value * THUMBNAIL_SCALE) : null);
  const [from, to] = flows.slice(0, 1).flatMap((flow) => [spotOf(flow.from), spotOf(flow.to)]);
  const dot = (spot, tone) => spot && html`<circle class=${tone} cx=${spot[0]} cy=${spot[1]} r="6.5" />`;
  return html`<svg class="thumbnail" viewBox="0 0 ${WIDTH * THUMBNAIL_SCALE} ${HEIGHT * THUMBNAIL_SCALE}" aria-hidden="true">
    <path class="land" d=${roughLandPath()} transform="scale(${THUMBNAIL_SCALE})" />
    ${dot(from, "loss")}${dot(to, "gain")}
    ${(from || to) && html`<${Arrow} from=${from} to=${to} thickness=${2} reach=${17} />`}
  </svg>`;
}
