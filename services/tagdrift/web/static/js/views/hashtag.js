// One hashtag: its days on a timeline, and a slider that plays them on the map.

import { useDocument } from "../api.js";
import { fullDay, longDay, plural, points, whole } from "../format.js";
import { explain } from "../hashtag/reasons.js";
import { Timeline } from "../hashtag/timeline.js";
import { html, isLive, useEffect, useState } from "../libraries.js";
import { WHOLE_COUNTRY } from "../map/atlas.js";
import { DayLegend, DayMap } from "../map/map.js";
import { Card, Empty, Table, Unready } from "../parts.js";
import { link } from "../route.js";

const PLAY_MS = 700;
const TABLE_DAYS = 31;

export const SEE_ALL = html`<code>tagdrift dashboard --replay DIR</code> shows everything.`;

export function HashtagView({ name, ...props }) {
  const answer = useDocument(["hashtags", name]);
  if (!answer.data) {
    const missing = html`<bdi>#${name}</bdi> was not used, or is too small to be in this report. ${SEE_ALL}`;
    return html`<${Unready} answer=${answer} missing=${missing} />`;
  }
  const { hashtag, days, only } = answer.data;
  const alerts = days.filter(({ reason }) => reason === "moved").length;
  return html`
    <header class="heading">
      <p class="eyebrow"><a href="#/hashtags">Hashtags</a></p>
      <h1><bdi>#${hashtag}</bdi></h1>
      ${days.length > 0 && html`<p class="hint">
        Used on ${plural(days.length, "days")} from ${longDay(days[0].day)} to ${longDay(days.at(-1).day)}, with${" "}
        ${alerts ? html`<a href=${link(["alerts"], { hashtag })}>${plural(alerts, "alerts")}</a>` : "no alert"}
      </p>`}
    </header>
    ${only && html`<p class="note">To stay small, this report follows it only from ${longDay(only[0])} to ${longDay(only[1])}. ${SEE_ALL}</p>`}
    ${days.length
      ? html`<${Days} hashtag=${hashtag} days=${days} ...${props} />`
      : html`<${Empty} title="No located post has used this hashtag">Check the spelling, or <a href="#/hashtags">choose another</a>.<//>`}`;
}

function Days({ hashtag, days, overview: { settings }, query, setQuery }) {
  const [playing, setPlaying] = useState(false);
  const usual = (!isLive && days.findLast(({ alert }) => alert)) || days.at(-1);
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

  const unit = settings.count;
  const { label, sentence } = explain(chosen, settings);
  const step = (text, row) => html`<button aria-disabled=${!row} onClick=${() => row && jump(row)}>${text}</button>`;
  const steps = days.some(({ alert }) => alert) && html`<div class="controls">
    ${step("← Earlier alert", days.slice(0, index).findLast(({ alert }) => alert))}
    ${step("Later alert →", days.slice(index + 1).find(({ alert }) => alert))}
  </div>`;
  const from = Math.max(0, Math.min(index - Math.floor(TABLE_DAYS / 2), days.length - TABLE_DAYS));

  return html`
    <div class="pair wide-left">
      <${Card} id="map" title=${fullDay(chosen.day)} controls=${html`<p class="hint">${plural(chosen.count, unit)}${chosen.reason === "open" && " so far"}</p>`}>
        ${chosen.frame
          ? html`<${DayMap} frame=${chosen.frame} view=${WHOLE_COUNTRY} label="Heat map of ${fullDay(chosen.day)}" describe=${(fips) => plural(chosen.frame[fips] ?? 0, unit)} />
            <${DayLegend} view=${WHOLE_COUNTRY} unit=${unit} />`
          : html`<${Empty} title="No map">To stay small, this report leaves out this hashtag's daily maps. ${SEE_ALL}<//>`}
        <div class="player">
          <button class="primary" onClick=${toggle}>${playing ? "Pause" : "Play"}</button>
          <input type="range" aria-label="Day" aria-valuetext=${fullDay(chosen.day)} min="0" max=${days.length - 1} value=${index} list="alert-days"
            onInput=${({ target }) => jump(days[target.valueAsNumber])} />
          <datalist id="alert-days">${days.map(({ alert }, at) => alert && html`<option value=${at} />`)}</datalist>
        </div>
      <//>
      <${Card} id="timeline" title="Over time" controls=${steps}>
        <${Timeline} days=${days} chosen=${chosen} unit=${unit} onChoose=${jump} />
        <p class="keys"><span><i class="key diamond" /> alert</span>${days.at(-1).reason === "open" && html`<span><i class="key open" /> still open</span>`}</p>
        <div class="verdict ${chosen.reason}" aria-live=${playing ? "off" : "polite"}>
          <h3>${chosen.reason === "moved" || chosen.reason === "open" ? label : `No alert: ${label.toLowerCase()}`}</h3>
          <p>${sentence} ${chosen.hours && `Only ${chosen.hours} of 24 hours could be compared.`}</p>
          ${chosen.alert && html`<a href=${link(["alerts", chosen.alert])}>Open the alert</a>`}
        </div>
      <//>
    </div>
    <${Card} id="verdicts" title="Day by day" hint=${days.length > TABLE_DAYS && `The ${TABLE_DAYS} days nearest the one shown.`}>
      <${Table} rows=${days.slice(from, from + TABLE_DAYS).reverse()} rowClass=${(row) => (row === chosen ? "chosen" : "")} columns=${[
        ["Day", ({ day }) => html`<a class="quiet" href=${link(["hashtags", hashtag], { day })} onClick=${() => scrollTo(0, 0)}>${longDay(day)}</a>`, "nowrap"],
        [unit, ({ count }) => whole(count), "number"],
        ["EMD", ({ scores }) => (scores ? `${whole(scores.emd_km)} km` : "–"), "number roomy"],
        ["Shift", ({ shift }) => (shift ? points(shift) : "–"), "number roomy"],
        ["Outcome", (row) => (row.alert ? html`<a class="badge moved" href=${link(["alerts", row.alert])}>Alert</a>` : explain(row, settings).label)],
        ["Why", (row) => explain(row, settings).sentence, "hint roomy"],
      ]} />
    <//>`;
}
