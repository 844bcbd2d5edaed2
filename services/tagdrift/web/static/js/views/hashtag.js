// One hashtag: its days on a timeline, and a slider that plays them on the map.

import { useDocument } from "../api.js";
import { fullDay, longDay, plural } from "../format.js";
import { Timeline } from "../hashtag/timeline.js";
import { Verdict, Verdicts } from "../hashtag/verdicts.js";
import { html, isLive, useEffect, useMemo, useState } from "../libraries.js";
import { centreOf, viewAround } from "../map/atlas.js";
import { DayLegend, DayMap, zooming } from "../map/map.js";
import { Card, Empty, Unready } from "../parts.js";
import { link } from "../route.js";

const PLAY_MS = 700;

export const SEE_ALL = html`<code>tagdrift dashboard --replay DIR</code> serves what it leaves out.`;

export function HashtagView({ name, ...props }) {
  const answer = useDocument(["hashtags", name]);
  if (!answer.data) {
    const missing = html`<bdi>#${name}</bdi> was not used, or is too small to be in this report.
      ${SEE_ALL}`;
    return html`<${Unready} answer=${answer} missing=${missing} />`;
  }
  const { hashtag, days, only } = answer.data;
  const alerts = days.filter(({ reason }) => reason === "moved").length;
  return html` <header class="heading">
      <p class="eyebrow"><a href="#/hashtags">Hashtags</a></p>
      <h1><bdi>#${hashtag}</bdi></h1>
      ${
        days.length > 0 &&
        html`<p class="hint">
          Used on ${plural(days.length, "days")} from ${longDay(days[0].day)} to
          ${longDay(days.at(-1).day)}, with
          ${
            alerts
              ? html`<a href=${link(["alerts"], { hashtag })}>${plural(alerts, "alerts")}</a>`
              : "no alert"
          }
        </p>`
      }
    </header>
    ${
      only &&
      html`<p class="note">
        To stay small, this report follows it only from ${longDay(only[0])} to ${longDay(only[1])}.
        ${SEE_ALL}
      </p>`
    }
    ${
      days.length
        ? html`<${Days} hashtag=${hashtag} days=${days} ...${props} />`
        : html`<${Empty} title="No located post has used this hashtag">
            Check the spelling, or <a href="#/hashtags">choose another</a>.
          <//> `
    }`;
}

function Days({ hashtag, days, overview: { settings }, query, setQuery }) {
  const [playing, setPlaying] = useState(false);
  const alerted = days.filter(({ alert }) => alert);
  const usual = isLive ? days.at(-1) : (alerted.at(-1) ?? d3.greatest(days, ({ count }) => count));
  const chosen = query.day ? (days.find(({ day }) => day >= query.day) ?? days.at(-1)) : usual;
  const index = days.indexOf(chosen);
  const choose = ({ day }) => setQuery({ day });
  const jump = (row) => (setPlaying(false), choose(row));
  useEffect(() => {
    if (!playing) return;
    if (index === days.length - 1) return setPlaying(false);
    const timer = setTimeout(() => choose(days[index + 1]), PLAY_MS);
    return () => clearTimeout(timer);
  }, [playing, index]);
  const toggle = () => {
    if (!playing && index === days.length - 1) choose(days[0]);
    setPlaying(!playing);
  };

  const close = useMemo(() => viewAround(mainCounties(days).map(centreOf)), [days]);
  const { view, zoomChoice } = zooming(close, query.zoom || "out", (zoom) => setQuery({ zoom }));
  const unit = settings.count;
  const step = (text, row) =>
    html`<button aria-disabled=${!row} onClick=${() => row && jump(row)}>${text}</button>`;
  const earlier = alerted.findLast(({ day }) => day < chosen.day);
  const later = alerted.find(({ day }) => day > chosen.day);
  const steps =
    alerted.length > 0 &&
    html`<div class="controls">
      ${step("← Earlier alert", earlier)} ${step("Later alert →", later)}
    </div>`;

  return html` <div class="pair wide-left">
      <${Card}
        id="map"
        title=${fullDay(chosen.day)}
        hint="${plural(chosen.count, unit)}${chosen.reason === "open" ? " so far" : ""}"
        controls=${zoomChoice}
      >
        ${
          chosen.frame
            ? html`<${DayMap}
                  frame=${chosen.frame}
                  view=${view}
                  label="Heat map of ${fullDay(chosen.day)}"
                  describe=${(fips) => plural(chosen.frame[fips] ?? 0, unit)}
                />
                <${DayLegend} view=${view} unit=${unit} />`
            : html`<${Empty} title="No map">
                To stay small, this report leaves out this hashtag's daily maps. ${SEE_ALL}
              <//> `
        }
        <div class="player">
          <button class="primary" onClick=${toggle}>${playing ? "Pause" : "Play"}</button>
          <input
            type="range"
            aria-label="Day"
            aria-valuetext=${fullDay(chosen.day)}
            min="0"
            max=${days.length - 1}
            value=${index}
            list="alert-days"
            onInput=${({ target }) => jump(days[target.valueAsNumber])}
          />
          <datalist id="alert-days">
            ${days.map(({ alert }, at) => alert && html`<option value=${at} />`)}
          </datalist>
        </div>
      <//>
      <${Card} id="timeline" title="Over time" controls=${steps}>
        <${Timeline} days=${days} chosen=${chosen} unit=${unit} onChoose=${jump} />
        <p class="keys">
          ${alerted.length > 0 && html`<span><i class="key diamond" /> alert</span>`}
          ${days.at(-1).reason === "open" && html`<span><i class="key open" /> still open</span>`}
        </p>
        <${Verdict} row=${chosen} settings=${settings} announced=${!playing} />
      <//>
    </div>
    <${Verdicts} ...${{ hashtag, days, chosen, settings }} />`;
}

/** The busiest counties, which together hold nine tenths of the hashtag over all its days. */
function mainCounties(days) {
  const counts = days.flatMap(({ frame = {} }) => Object.entries(frame));
  const totals = d3.rollups(
    counts,
    (own) => d3.sum(own, ([, count]) => count),
    ([fips]) => fips,
  );
  const ranked = d3.sort(totals, ([, total]) => -total);
  const running = d3.cumsum(ranked, ([, total]) => total);
  return ranked.slice(0, d3.bisectLeft(running, 0.9 * running.at(-1)) + 1).map(([fips]) => fips);
}
