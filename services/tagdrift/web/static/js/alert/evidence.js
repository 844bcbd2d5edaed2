// The scores, each explained in a line, and the posts that say why.

import { decimal, pValue, whole } from "../format.js";
import { html } from "../libraries.js";
import { Card } from "../parts.js";

const COMPASS = [
  "north",
  "northeast",
  "east",
  "southeast",
  "south",
  "southwest",
  "west",
  "northwest",
];

export function Scores({ alert: { scores, settings, unusual } }) {
  const direction = COMPASS[Math.round(scores.bearing_deg / 45) % 8];
  const one = settings.count.slice(0, -1);
  const emd = settings.unnormalised_emd
    ? "The least travel that moves the smaller day's counts onto the larger's."
    : `The least travel that turns one day's map into the other's, per ${one}.`;
  const rows = [
    ["Earth mover's distance", `${whole(scores.emd_km)} km`, emd],
    [
      "EMD_log",
      decimal(scores.emd_log),
      "The same at a cost of log(1 + km), so how many moved counts for more than how far.",
    ],
    [
      "CK",
      decimal(scores.ck),
      "How badly one heat map predicts the other under video compression. 0 is unmoved.",
    ],
    [
      "Cosine similarity",
      decimal(scores.cosine),
      "How alike the county counts are: 1 is unmoved, 0 is no county in common.",
    ],
    [
      "Centroid distance",
      `${whole(scores.centroid_km)} km`,
      `How far the average position moved, here to the ${direction}.`,
    ],
    [
      "Hotelling's test",
      `p ${pValue(scores.hotelling_p)}`,
      "The chance of so large a centroid move from sampling alone. Lower is surer.",
    ],
  ];
  return html`<${Card} id="scores" title="Scores" hint=${unusual.text}>
    <dl class="scores">
      ${rows.map(
        ([name, value, meaning]) =>
          html`<div>
            <dt>${name}</dt>
            <dd class="number">${value}</dd>
            <dd class="hint">${meaning}</dd>
          </div>`,
      )}
    </dl>
  <//>`;
}

export function Posts({ alert: { posts, kind }, overview: { simulated, totals } }) {
  const none =
    kind === "stream_shift"
      ? "A shift of the whole stream has no posts of its own."
      : "No post with text is left to show.";
  const gone = totals
    ? "The replay's report.html and alerts.jsonl have the text."
    : "The text is no longer kept: it expires a day after the close.";
  return html`<${Card}
    id="posts"
    title="Why it moved"
    hint="Representative posts from the regions that gained."
  >
    ${!posts.length && html`<p>${none}</p>`}
    <ul class="posts">
      ${posts.map(
        ({ id, url, terms, text }) =>
          html`<li>
            ${
              text
                ? html`<blockquote dir="auto">${text}</blockquote>`
                : html`<p class="hint">${gone}</p>`
            }
            <p class="terms">
              ${terms.map((term) => html`<bdi class="badge">${term}</bdi>`)}
              ${
                url?.startsWith("https://") && !simulated
                  ? html`<a href=${url} target="_blank" rel="noreferrer">Open the post</a>`
                  : html`<bdi class="hint">Post ${id}</bdi>`
              }
            </p>
          </li>`,
      )}
    </ul>
  <//>`;
}
