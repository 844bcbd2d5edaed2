// The list of alerts, newest first.

import { AlertList } from "../alert/list.js";
import { useDocument } from "../api.js";
import { longDay, plural } from "../format.js";
import { html, isLive, useState } from "../libraries.js";
import { Empty, More, PAGE_ROWS, Unready } from "../parts.js";
import { regionById, regions } from "../regions.js";
import { link } from "../route.js";

export function AlertsView({ overview, query, setQuery }) {
  const [limit, setLimit] = useState(PAGE_ROWS);
  const { hashtag, prefix, day, region } = query;
  const answer = useDocument(["alerts"], { hashtag, prefix, day, region, limit });
  const { alerts, total } = answer.data ?? {};
  const filtered = Boolean(hashtag || prefix || day || region);

  return html` <header class="heading">
      <h1>Alerts</h1>
      <p class="hint" role="status">
        ${alerts ? plural(total, filtered ? "matching alerts" : "alerts") : "Alerts"}
        ${
          overview.first_day &&
          ` from ${longDay(overview.first_day)} to ${longDay(overview.last_day)}, newest first`
        }
      </p>
    </header>
    ${
      overview.left_out?.alerts > 0 &&
      html`<p class="note">
        To stay small, this report leaves out the
        ${plural(overview.left_out.alerts, "oldest alerts")}. <code>alerts.jsonl</code> has them
        all.
      </p>`
    }
    <${Filters} ...${{ overview, query, setQuery, filtered }} />
    ${!alerts && html`<${Unready} answer=${answer} />`}
    ${
      total === 0 &&
      (filtered
        ? html`<${Empty} title="No alert matches">
            <a href="#/alerts">Clear the filters</a>, or
            <a href=${link(["hashtags"], { prefix: hashtag || prefix })}>open the hashtag</a> to see
            why it did not alert.
          <//>`
        : html`<${NoAlerts} overview=${overview} />`)
    }
    ${
      total > 0 &&
      html`<${AlertList} alerts=${alerts} unit=${overview.settings.count} />
        <${More}
          shown=${alerts.length}
          total=${total}
          onMore=${() => setLimit(limit + 2 * PAGE_ROWS)}
        />`
    }`;
}

function Filters({ overview, query, setQuery, filtered }) {
  const bind = (name) => ({
    value: query[name] ?? "",
    onInput: ({ target }) => setQuery({ [name]: target.value }),
  });
  const options = (level) =>
    d3
      .sort(
        regions.filter((known) => known.level === level),
        ({ name }) => name,
      )
      .map(({ id, name }) => html`<option value=${id}>${name}</option>`);
  const chosen = regionById.get(query.region);
  return html`<div class="filters" role="search">
    <label>
      Hashtag
      <input
        type="search"
        placeholder="Starts with…"
        value=${query.hashtag || query.prefix || ""}
        onInput=${({ target }) => setQuery({ hashtag: "", prefix: target.value })}
      />
    </label>
    <label>
      Day
      <input type="date" min=${overview.first_day} max=${overview.last_day} ...${bind("day")} />
    </label>
    <label>
      Region
      <select ...${bind("region")}>
        <option value="">Anywhere</option>
        ${
          chosen &&
          !["region", "state"].includes(chosen.level) &&
          html`<option value=${chosen.id}>${chosen.name}</option>`
        }
        <optgroup label="Census regions">${options("region")}</optgroup>
        <optgroup label="States">${options("state")}</optgroup>
      </select>
    </label>
    ${filtered && html`<a class="button" href="#/alerts">Clear</a>`}
  </div>`;
}

function NoAlerts({ overview: { first_day, settings } }) {
  if (isLive && !first_day) {
    return html`<${Empty} title="No posts yet">
      Start the workers with <code>tagdrift up</code>, then send posts with
      <code>tagdrift feed FILE</code> or <code>tagdrift listen x</code>. Alerts appear here by
      themselves.
    <//>`;
  }
  return html`<${Empty} title=${isLive ? "No alerts yet" : "Nothing moved enough to alert"}>
    A hashtag is compared once it has ${plural(settings.min_count, settings.count)} on two closed
    days in a row. <a href="#/hashtags">Each hashtag's page</a> says why it did not alert.
    ${!isLive && html` <code>tagdrift sweep</code> tries other thresholds.`}
  <//>`;
}
