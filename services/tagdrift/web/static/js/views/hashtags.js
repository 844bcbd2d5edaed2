// The list of hashtags: those that alerted, then the most used.

import { useDocument } from "../api.js";
import { foldHashtag, longDay, plural, whole } from "../format.js";
import { html, useState } from "../libraries.js";
import { Bar, Empty, More, PAGE_ROWS, Table, Unready } from "../parts.js";
import { link } from "../route.js";
import { SEE_ALL } from "./hashtag.js";

export function HashtagsView({ overview, query: { prefix = "" }, setQuery }) {
  const [limit, setLimit] = useState(PAGE_ROWS);
  const answer = useDocument(["hashtags"], { prefix, limit });
  const { hashtags, total, since } = answer.data ?? {};
  const typed = foldHashtag(prefix);
  const target = link(["hashtags", typed]);
  const largest = d3.max(hashtags ?? [], ({ count }) => count);
  const unit = overview.settings.count;

  return html` <header class="heading">
      <h1>Hashtags</h1>
      <p class="hint">
        Those that alerted, then the most used${since && ` on closed days since ${longDay(since)}`}
      </p>
    </header>
    ${
      overview.left_out?.hashtags > 0 &&
      html`<p class="note">
        To stay small, this report leaves out at least
        ${plural(overview.left_out.hashtags, "less used hashtags")}. ${SEE_ALL}
      </p>`
    }
    <div class="filters" role="search">
      <label>
        Hashtag
        <input
          type="search"
          placeholder="Starts with…"
          value=${prefix}
          onInput=${(event) => setQuery({ prefix: event.target.value })}
          onKeyDown=${({ key }) => key === "Enter" && typed && location.assign(target)}
        />
      </label>
      ${
        typed &&
        html`<a class="button" href=${target}>
          <span>Open <bdi>#${typed}</bdi></span>
        </a> `
      }
    </div>
    ${!hashtags && html`<${Unready} answer=${answer} />`}
    ${
      total === 0 &&
      html`<${Empty} title=${typed ? "No listed hashtag starts like that" : "No hashtags to list"}>
        The list leaves out open days and the least used hashtags. Type a whole hashtag and press
        Enter to look it up.
      <//>`
    }
    ${
      total > 0 &&
      html`<div class="card">
          <${Table}
            rows=${hashtags}
            columns=${[
              [
                "Hashtag",
                (row) =>
                  html`<a href=${link(["hashtags", row.hashtag])}><bdi>#${row.hashtag}</bdi></a>`,
              ],
              [
                "Alerts",
                (row) =>
                  row.alerts > 0 &&
                  html`<a class="badge moved" href=${link(["alerts"], { hashtag: row.hashtag })}>
                    ${plural(row.alerts, "alerts")}
                  </a> `,
              ],
              [`${unit}, summed by day`, ({ count }) => whole(count), "number"],
              ["", ({ count }) => html`<${Bar} share=${count / largest} />`, "roomy wide"],
            ]}
          />
        </div>
        <${More}
          shown=${hashtags.length}
          total=${total}
          onMore=${() => setLimit(limit + 2 * PAGE_ROWS)}
        />`
    }`;
}
