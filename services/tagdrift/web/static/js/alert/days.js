// The two days as heat maps: side by side, or in one place, flipping as in the paper's study.

import { fullDay, plural } from "../format.js";
import { html, useEffect, useState } from "../libraries.js";
import { DayLegend, DayMap } from "../map/map.js";
import { Card, Choice } from "../parts.js";

const FLIP_MS = 900;

export function TwoDays({ alert, frames, view, zoomChoice, describe, query, setQuery }) {
  const flipping = query.days === "flip";
  const [side, setSide] = useState("before");
  const [playing, setPlaying] = useState(!matchMedia("(prefers-reduced-motion)").matches);
  const flip = () => setSide((shown) => (shown === "before" ? "after" : "before"));
  useEffect(() => {
    const timer = flipping && playing ? setInterval(flip, FLIP_MS) : null;
    return () => clearInterval(timer);
  }, [flipping, playing]);

  const unit = alert.settings.count;
  const days = { before: alert.previous_day, after: alert.day };
  const controls = html`<div class="controls">
    ${
      flipping &&
      html` <button onClick=${() => setPlaying(!playing)}>${playing ? "Pause" : "Play"}</button>
        <button onClick=${() => (setPlaying(false), flip())}>Other day</button>`
    }
    <${Choice}
      label="Layout"
      value=${flipping ? "flip" : ""}
      onChoose=${(layout) => setQuery({ days: layout })}
      options=${[
        ["", "Side by side"],
        ["flip", "Flip"],
      ]}
    />
    ${zoomChoice}
  </div>`;
  return html`<${Card} id="days" title="Before and after" controls=${controls}>
    <div class=${flipping ? "flip" : "pair"}>
      ${Object.entries(days).map(
        ([name, day]) =>
          html`<figure class=${flipping && name !== side ? "behind" : ""}>
            <figcaption>
              <b>${fullDay(day)}</b> <span>${plural(alert.count[name], unit)}</span>
            </figcaption>
            <${DayMap}
              frame=${frames[name]}
              view=${view}
              describe=${describe}
              label="Heat map of ${fullDay(day)}"
            />
          </figure>`,
      )}
    </div>
    <${DayLegend} view=${view} unit=${unit} />
  <//>`;
}
