// The map of the change, with every listed flow drawn on it. An onset shows where it broke out.

import { max } from "d3-array";
import { useMemo, useState } from "preact/hooks";
import { km, percent, plural, whole } from "../format.js";
import { countIn, shareChange, shares } from "../frames.js";
import { Arrow, OpenEnd, routeApart, spotsUnder } from "../map/arrows.jsx";
import { Labels } from "../map/labels.jsx";
import { useZoom } from "../map/map.jsx";
import { PlaceTable } from "../map/places.jsx";
import { Legend, ShadedMap } from "../map/shaded.jsx";
import { shade, styleFor } from "../map/shading.js";
import { Bar, Button, Card, RegionLink } from "../parts.jsx";

const FIRST_FLOWS = 6;

export function Change({ alert, frames, placed, close, query, setQuery }) {
  const { view, zoomChoice } = useZoom(close, query.zoom || "in", (zoom) => setQuery({ zoom }));
  const [pointed, setPointed] = useState(null);
  const isOnset = alert.kind === "onset";
  const unit = alert.settings.count;
  const shading = useMemo(() => {
    const style = styleFor(view, [frames.before, frames.after]);
    return shade(isOnset ? shares(frames.after) : shareChange(frames), view, style, !isOnset);
  }, [frames, view]);
  const flows = query.flows === "all" ? alert.flows : alert.flows.slice(0, FIRST_FLOWS);
  const isListed = ({ region }) =>
    flows.some(({ from, to }) => [from.id, to.id].includes(region.id));
  // The sentence may name a region whose own flows are all small.
  const ends = [...placed.ends.values()].filter(
    (end) => isListed(end) || alert.text.includes(end.name),
  );

  const marks = (screen) => {
    const size = Math.min(1, Math.sqrt(screen.width / 760));
    const labels = ends.map((end) => ({ ...end, spot: screen.place(end.spot) }));
    const arrows = isOnset ? [] : arrowsOf(flows, placed, screen, size);
    return (
      <>
        {arrows
          .map((arrow, at) => <Arrow {...arrow} muted={pointed && pointed !== flows[at]} />)
          .reverse()}
        {arrows.map(OpenEnd)}
        <Labels labels={labels} screen={screen} avoid={arrows.flatMap(spotsUnder)} />
        {labels.map(({ spot: [x, y], tone }) => (
          <circle class={`end ${tone}`} cx={x} cy={y} r={4 * size} />
        ))}
      </>
    );
  };
  return (
    <Card id="change" title={isOnset ? "Where it broke out" : "What changed"} controls={zoomChoice}>
      <div class="split">
        <div>
          <ShadedMap
            {...{ view, shading, unit, marks }}
            label={`Map: ${alert.text}`}
            frames={[frames.before, frames.after]}
            outlines={ends.map(({ region, tone }) => (
              <path class={`outline ${tone}`} d={view.sheet.pathOf(region)} />
            ))}
          />
          <Legend shadings={[shading]} unit={unit} />
          <ul class="ends">
            {ends.map(({ name, value, tone }) => (
              <li class={tone}>
                {name} <b>{value}</b>
              </li>
            ))}
          </ul>
        </div>
        <div>
          {isOnset ? (
            <Outbreak {...{ alert, frames, ends }} />
          ) : (
            <Flows {...{ alert, flows, pointed, setPointed, setQuery }} />
          )}
          <PlaceTable
            columns={[
              ["Before", frames.before],
              ["After", frames.after],
            ]}
          />
        </div>
      </div>
    </Card>
  );
}

function arrowsOf(flows, { ends, elsewhere }, screen, size) {
  const largest = max(flows, ({ share }) => share);
  const spotOf = ({ id }) => (ends.has(id) ? screen.place(ends.get(id).spot) : null);
  const arrows = flows.map((flow) => ({
    from: spotOf(flow.from),
    to: spotOf(flow.to),
    toward: screen.place(ends.has(flow.from.id) ? elsewhere.to : elsewhere.from),
    thickness: Math.max(2, (9 * size * flow.share) / largest),
    // Room for each head, where several arrive.
    gap: (flows.some((other) => other !== flow && other.to.id === flow.to.id) ? 14 : 6) * size,
  }));
  const spots = [...ends.values()].map(({ spot }) => screen.place(spot));
  return routeApart(arrows, spots, 64 * size, screen);
}

function Flows({ alert, flows, pointed, setPointed, setQuery }) {
  const largest = max(flows, ({ share }) => share);

  return (
    <>
      <h3>Flows</h3>
      <p class="hint">The share of all {alert.settings.count} that each arrow carries.</p>
      <ol class="flows">
        {flows.map((flow) => (
          <li
            class={flow === pointed ? "chosen" : ""}
            onPointerEnter={() => setPointed(flow)}
            onPointerLeave={({ pointerType }) => pointerType === "mouse" && setPointed(null)}
            onFocusIn={() => setPointed(flow)}
            onFocusOut={() => setPointed(null)}
          >
            <p>
              <RegionLink region={flow.from} /> →{" "}
              <b>
                <RegionLink region={flow.to} />
              </b>
            </p>
            <b class="number">{percent(flow.share)}</b>
            <Bar share={flow.share / largest} />
            <span class="hint number">{km(flow.km)}</span>
          </li>
        ))}
      </ol>
      {flows.length < alert.flows.length && (
        <Button onClick={() => setQuery({ flows: "all" })}>
          Show {plural(alert.flows.length - flows.length, "smaller flows")}
        </Button>
      )}
      {!flows.length && <p>No flow between two regions stands out.</p>}
    </>
  );
}

function Outbreak({ alert: { count, settings }, frames, ends }) {
  return (
    <>
      <h3>Places</h3>
      <p class="hint">
        It was hardly used before, so it is judged against where the whole stream usually is.
      </p>
      <ol class="flows">
        {ends.map(({ region }) => {
          const here = countIn(frames.after, region);
          return (
            <li>
              <b>
                <RegionLink region={region} />
              </b>
              <b class="number">{percent(here / count.after)}</b>
              <Bar share={here / count.after} />
              <span class="hint number">
                {whole(here)} {settings.count}
              </span>
            </li>
          );
        })}
      </ol>
    </>
  );
}
