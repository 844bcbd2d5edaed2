// The two windows as maps: side by side, or in one place, flipping as in the paper's study.

import { useEffect, useMemo, useState } from "preact/hooks";
import { plural } from "../format.js";
import { useZoom } from "../map/map.jsx";
import { topPlaces } from "../map/places.jsx";
import { Legend, ShadedMap, useShares } from "../map/shaded.jsx";
import { styleFor } from "../map/shading.js";
import { Button, Card, Choice } from "../parts.jsx";
import { captions } from "./when.js";

const FLIP_MS = 900;
const OTHER = { before: "after", after: "before" };

export function TwoWindows({ alert, frames, places, close, query, setQuery }) {
  const usualZoom = close.zoom > 2 ? "in" : "out";
  const { view, zoomChoice } = useZoom(close, query.dayzoom || usualZoom, (dayzoom) =>
    setQuery({ dayzoom }),
  );
  const style = useMemo(() => styleFor(view, [frames.before, frames.after]), [view, frames]);
  const shadings = {
    before: useShares(frames.before, view, style),
    after: useShares(frames.after, view, style),
  };
  const flipping = query.days === "flip";
  // A pause is in the address, so that a shared link shows the same side.
  const paused = Object.keys(OTHER).find((name) => name === query.paused);
  const [playingSide, setPlayingSide] = useState("before");
  const side = paused ?? playingSide;
  useEffect(() => {
    const timer =
      flipping && !paused && setInterval(() => setPlayingSide((shown) => OTHER[shown]), FLIP_MS);
    return () => clearInterval(timer);
  }, [flipping, paused]);

  const unit = alert.settings.count;
  const isCalm = matchMedia("(prefers-reduced-motion)").matches;
  const controls = (
    <div class="controls">
      {flipping && (
        <>
          <Button onClick={() => setQuery({ paused: paused ? "" : side })}>
            {paused ? "Play" : "Pause"}
          </Button>
          <Button onClick={() => setQuery({ paused: OTHER[side] })}>Show {OTHER[side]}</Button>
        </>
      )}
      <Choice
        label="Layout"
        value={flipping ? "flip" : ""}
        onChoose={(days) => setQuery({ days, paused: days && isCalm ? "before" : "" })}
        options={[
          ["", "Side by side"],
          ["flip", "Flip"],
        ]}
      />
      {zoomChoice}
    </div>
  );
  return (
    <Card id="days" title="Before and after" controls={controls}>
      <div class={flipping ? "flip" : "pair"}>
        {Object.entries(captions(alert)).map(([name, caption]) => (
          <figure class={flipping && name !== side ? "behind" : ""}>
            <figcaption>
              <b>{caption}</b> <span>{plural(alert.count[name], unit)}</span>
            </figcaption>
            <ShadedMap
              {...{ view, unit }}
              shading={shadings[name]}
              frames={[frames[name]]}
              label={`Map of ${caption}`}
            />
            <p class="top-places">{topPlaces(places[name], alert.count[name])}</p>
          </figure>
        ))}
      </div>
      <Legend shadings={Object.values(shadings)} unit={unit} />
    </Card>
  );
}
