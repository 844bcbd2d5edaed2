// A county map. `fill` is painted on the land under the borders, in sheet units; `marks` draws
// over them, in screen pixels, so that arrows and words keep their size at any width and zoom.

import { percent } from "../format.js";
import { html, useMemo, useState } from "../libraries.js";
import { Choice, useWidth } from "../parts.js";
import { shares } from "../regions.js";
import {
  bordersPath,
  countyAt,
  HEIGHT,
  landPath,
  regionPath,
  WHOLE_COUNTRY,
  WIDTH,
} from "./atlas.js";
import { Heat, Legend, SHARE_BANDS, smooth } from "./heat.js";

/** Shapes that every map on the page refers to. */
export function MapShapes() {
  return html`<svg class="shapes" aria-hidden="true">
    <defs>
      <path id="land" d=${landPath()} />
      <path id="counties" d=${bordersPath("counties")} />
      <path id="states" d=${bordersPath("states")} />
      <clipPath id="on-land"><use href="#land" /></clipPath>
    </defs>
  </svg>`;
}

export function CountyMap({ view, label, fill, outlines, marks, describe }) {
  const [ref, width] = useWidth();
  const [pointed, setPointed] = useState(null);
  const scale = (width / WIDTH) * view.zoom;
  const screen = {
    width,
    height: (width * HEIGHT) / WIDTH,
    place: ([x, y]) => [(x - view.x) * scale, (y - view.y) * scale],
  };
  const point = ({ clientX, clientY }) => {
    const box = ref.current.getBoundingClientRect();
    const [x, y] = [clientX - box.left, clientY - box.top];
    const county = countyAt([view.x + x / scale, view.y + y / scale]);
    setPointed(county && { county, x, y });
  };
  const viewBox = `${view.x} ${view.y} ${WIDTH / view.zoom} ${HEIGHT / view.zoom}`;
  return html`<div
    class="map ${view.zoom > 1 ? "zoomed" : ""}"
    ref=${ref}
    role="img"
    aria-label=${label}
    onPointerMove=${point}
    onPointerDown=${point}
    onPointerLeave=${() => setPointed(null)}
  >
    <svg viewBox=${viewBox}>
      <use href="#land" class="land" />
      <g clip-path="url(#on-land)">${fill}</g>
    </svg>
    <svg viewBox=${viewBox} class="borders">
      <use href="#counties" class="counties" />
      <use href="#states" class="states" />
      <use href="#land" class="coast" />
    </svg>
    <svg viewBox=${viewBox}>
      ${outlines}${pointed && html`<path class="pointed" d=${regionPath(pointed.county.id)} />`}
    </svg>
    <svg>${width > 0 && marks?.(screen)}</svg>
    ${
      pointed &&
      html`<div
        class="tip"
        style=${{
          left: `${pointed.x}px`,
          top: `${pointed.y}px`,
          translate: `${(-100 * pointed.x) / width}% -125%`,
        }}
      >
        <b>${pointed.county.name}</b>${describe(pointed.county.id)}
      </div>`
    }
  </div>`;
}

/** The view to draw, and the control that switches between `close` and the whole country. */
export function zooming(close, zoom, onChoose) {
  const options = [
    ["out", "Whole country"],
    ["in", "Close up"],
  ];
  return {
    view: zoom === "in" ? close : WHOLE_COUNTRY,
    zoomChoice:
      close.zoom > 1 &&
      html`<${Choice} label="Zoom" value=${zoom} options=${options} onChoose=${onChoose} />`,
  };
}

/** One day's frame as a heat map. */
export function DayMap({ frame, view, label, describe, marks }) {
  const grid = useMemo(() => smooth(shares(frame), view), [frame, view]);
  const fill = html`<${Heat} grid=${grid} bands=${SHARE_BANDS} view=${view} />`;
  return html`<${CountyMap} ...${{ view, label, describe, fill, marks }} />`;
}

export function DayLegend({ view, unit }) {
  return html`<${Legend}
    bands=${SHARE_BANDS}
    view=${view}
    title="Share of the day's ${unit}"
    label=${percent}
  />`;
}
