// Alerts as rows under their days, each with a thumbnail of its largest flow.

import { fullDay, points, shortDay, whole } from "../format.js";
import { html } from "../libraries.js";
import { Arrow } from "../map/arrows.js";
import { centreOf, HEIGHT, roughLandPath, WIDTH } from "../map/atlas.js";
import { regionById } from "../regions.js";
import { link } from "../route.js";

const THUMBNAIL_SCALE = 0.125;

export function AlertList({ alerts, unit }) {
  const row = (alert) => html`<${AlertRow} key=${alert.id} alert=${alert} unit=${unit} />`;
  const section = ([day, own]) =>
    html`<section key=${day}>
      <h2>${fullDay(day)}</h2>
      <ul>
        ${own.map(row)}
      </ul>
    </section>`;
  return html`<div class="alerts">${d3.groups(alerts, ({ day }) => day).map(section)}</div>`;
}

function AlertRow({ alert, unit }) {
  const subject = `#${alert.hashtag}`;
  const sentence = alert.text.startsWith(subject)
    ? [html`<b><bdi>${subject}</bdi></b>`, alert.text.slice(subject.length)]
    : alert.text;
  return html`<li>
    <a href=${link(["alerts", alert.id])}>
      <${Thumbnail} flows=${alert.flows} />
      <div>
        <p class="sentence">${sentence}</p>
        <p class="details">
          <span>${whole(alert.count.before)} → ${whole(alert.count.after)} ${unit}</span>
          <span>shift of ${points(alert.shift)}</span>
          <${Badges} alert=${alert} />
        </p>
      </div>
    </a>
  </li>`;
}

export function Badges({ alert: { kind, episode, hours } }) {
  return html` ${kind === "stream_shift" && html`<span class="badge warning">Whole stream</span>`}
  ${
    episode.status === "continues" &&
    html`<span class="badge">Moving since ${shortDay(episode.since)}</span>`
  }
  ${hours.length < 24 && html`<span class="badge warning">${hours.length} of 24 hours</span>`}`;
}

function Thumbnail({ flows }) {
  const spotOf = ({ id }) =>
    regionById.has(id) ? centreOf(id).map((value) => value * THUMBNAIL_SCALE) : null;
  const [from, to] = flows.slice(0, 1).flatMap((flow) => [spotOf(flow.from), spotOf(flow.to)]);
  const dot = (spot, tone) =>
    spot && html`<circle class=${tone} cx=${spot[0]} cy=${spot[1]} r="6.5" />`;
  return html`<svg
    class="thumbnail"
    viewBox="0 0 ${WIDTH * THUMBNAIL_SCALE} ${HEIGHT * THUMBNAIL_SCALE}"
    aria-hidden="true"
  >
    <path class="land" d=${roughLandPath()} transform="scale(${THUMBNAIL_SCALE})" />
    ${dot(from, "loss")}${dot(to, "gain")}
    ${(from || to) && html`<${Arrow} from=${from} to=${to} thickness=${2} reach=${17} />`}
  </svg>`;
}
