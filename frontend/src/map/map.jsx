// A map. `fill` is painted under the borders and `outlines` over them, in sheet units; `marks`
// draws on top in screen pixels, so that arrows and words keep their size at any width and zoom.

import { rollups, sort, sum } from "d3-array";
import { useEffect, useMemo, useState } from "preact/hooks";
import { whole } from "../format.js";
import { countIn } from "../frames.js";
import { Choice, useSize } from "../parts.jsx";
import { regionById, shapeOwner } from "../regions.js";
import { Borders } from "./borders.jsx";
import { isGlobal } from "./sheet.js";
import { screenOf, wholeView } from "./view.js";

const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

/** The layers alone, as on a story's card. */
export function Picture({ view, fill, outlines, marks, plain, children, ...attributes }) {
  const [ref, width, height] = useSize();
  const screen = screenOf(view, width, height);
  const viewBox = screen.box.join(" ");
  return (
    <div
      class={`map ${view.aspect ? "" : "close"}`}
      style={{ aspectRatio: view.aspect?.toString() }}
      ref={ref}
      {...attributes}
    >
      {width > 0 && height > 0 && (
        <>
          <svg viewBox={viewBox} aria-hidden="true">
            {fill?.(screen)}
          </svg>
          <Borders sheet={view.sheet} screen={screen} plain={plain} />
          <svg viewBox={viewBox} aria-hidden="true">
            {outlines}
          </svg>
          <svg aria-hidden="true">{marks?.(screen)}</svg>
          {children?.(screen)}
        </>
      )}
    </div>
  );
}

/** A map that gives a place's counts in `frames` to a pointer, a tap or the arrow keys. */
export function RegionMap({ label, frames, unit, pick = (leaf) => leaf, outlines, ...layers }) {
  const { view } = layers;
  const [pointed, setPointed] = useState(null);
  const clear = () => setPointed(null);
  useEffect(() => {
    addEventListener("pointerdown", clear, true); // a tap's tip stays until the next tap
    return () => removeEventListener("pointerdown", clear, true);
  }, []);
  const point = ({ clientX, clientY, currentTarget }) => {
    const { left, top, width, height } = currentTarget.getBoundingClientRect();
    const spot = screenOf(view, width, height).spotAt([clientX - left, clientY - top]);
    const leaf = view.sheet.leafAt(spot);
    setPointed(leaf && { region: pick(leaf), spot });
  };
  const step = (event) => {
    if (event.key === "Escape") clear();
    if (!STEPS[event.key]) return;
    event.preventDefault();
    const order = busiest(frames, pick);
    const region = order[Math.max(order.indexOf(pointed?.region) + STEPS[event.key], 0)];
    if (region) setPointed({ region, spot: view.sheet.centreOf(shapeOwner(region)) });
  };
  const counts = (region) => frames.map((frame) => whole(countIn(frame, region))).join(" → ");
  return (
    <Picture
      {...layers}
      role="group"
      tabindex="0"
      aria-label={`${label}. The arrow keys go through its places, the busiest first.`}
      onClick={point}
      onPointerMove={(event) => event.pointerType === "mouse" && point(event)}
      onPointerLeave={(event) => event.pointerType === "mouse" && clear()}
      onKeyDown={step}
      onBlur={clear}
      outlines={[
        outlines,
        pointed && <path class="pointed" d={view.sheet.pathOf(pointed.region)} />,
      ]}
    >
      {(screen) => (
        <div role="status">
          {pointed && (
            <Tip screen={screen} spot={pointed.spot}>
              <b>{pointed.region.name}</b>
              {counts(pointed.region)} {unit}
            </Tip>
          )}
        </div>
      )}
    </Picture>
  );
}

function busiest(frames, pick) {
  const totals = rollups(
    frames.flatMap(Object.entries),
    (own) => sum(own, ([, count]) => count),
    ([id]) => pick(regionById.get(id)),
  );
  return sort(totals, ([, total]) => -total).map(([region]) => region);
}

function Tip({ screen: { place, width, height }, spot, children }) {
  const [x, y] = place(spot).map((at, axis) => Math.min(Math.max(at, 0), axis ? height : width));
  const translate = `${(-100 * x) / width}% ${y < 70 ? "35%" : "-135%"}`;
  return (
    <div class="tip" style={{ left: `${x}px`, top: `${y}px`, translate }}>
      {children}
    </div>
  );
}

/** The view to draw, and the control that switches between `close` and the whole map. */
export function useZoom(close, zoom, onChoose) {
  const whole = useMemo(() => wholeView(close.sheet), [close.sheet]);
  const options = [
    ["out", isGlobal() ? "Whole world" : "Whole map"],
    ["in", "Close up"],
  ];
  return {
    view: zoom === "in" ? close : whole,
    zoomChoice: close.zoom !== 1 && (
      <Choice label="Zoom" value={zoom} options={options} onChoose={onChoose} />
    ),
  };
}
