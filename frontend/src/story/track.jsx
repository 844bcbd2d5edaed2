// A story's way across the map: where it began, and each place that it then reached.

import { rollups, sort, sum } from "d3-array";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { mainEnds } from "../alert/ends.js";
import { knownAt } from "../alert/when.js";
import { Arrow, Burst, routeApart, spotsUnder } from "../map/arrows.jsx";
import { Labels } from "../map/labels.jsx";
import { Picture } from "../map/map.jsx";
import { sheetFor } from "../map/sheet.js";
import { closeView } from "../map/view.js";
import { overlap, shortName } from "../regions.js";

/** Each stop is {region, alert, isStart}. `alerts` are in time order. */
export function stopsOf(alerts) {
  const told = alerts.filter(({ flows }) => flows.length);
  const stops = [];
  // Alerts that are known at once give one stop, so that it is never drawn as a trip.
  for (const [, [alert]] of rollups(told, surestFirst, ({ window }) => window.after.end)) {
    const { to } = mainEnds(alert);
    // The alerts of one day often name one happening's places in another order.
    const recent = stops.filter((stop) => stop === stops.at(-1) || stop.alert.day === alert.day);
    const reached = to && recent.find(({ region }) => overlap(to.id, region.id));
    if (to && !reached) stops.push({ region: to, alert });
    // A day ends where its own alert says; the hours after it got there were side trips.
    if (reached && alert.span === "day") stops.length = stops.indexOf(reached) + 1;
  }
  const isStart = (region) =>
    region &&
    !stops.some((stop) => stop.alert.day === told[0].day && overlap(stop.region.id, region.id));
  const opening =
    told.find(
      (alert) =>
        alert.day === told[0].day && alert.span !== "drift" && isStart(mainEnds(alert).from),
    ) ?? told[0];
  const start = opening && mainEnds(opening).from;
  return isStart(start) ? [{ region: start, alert: opening, isStart: true }, ...stops] : stops;
}

const surestFirst = (alerts) => sort(alerts, (alert) => alert.p_value);

/** The story's topics, the one with the most behind it first. */
export function topicsOf(alerts) {
  const weights = rollups(
    alerts,
    (own) => ({
      topic: own[0].topic,
      weight: own[0].topic.kind === "stream" ? 0 : sum(own, ({ count }) => count.after),
    }),
    ({ topic }) => `${topic.kind} ${topic.name}`,
  );
  return sort(weights, ([, { weight }]) => -weight).map(([, { topic }]) => topic);
}

const LATER_MS = 300;
const MOST_LABELS = { tiny: 0, small: 4, large: 10 };

/** `size` is "tiny", "small" or "large". Tracks that are out of sight let the others draw first. */
export function Track(props) {
  const ref = useRef();
  const [isDue, setDue] = useState(false);
  useEffect(() => {
    const isInSight = ref.current.getBoundingClientRect().top < innerHeight;
    const timer = setTimeout(() => setDue(true), isInSight ? 0 : LATER_MS);
    return () => clearTimeout(timer);
  }, []);
  return (
    <div class={`track ${props.size}`} ref={ref}>
      {isDue ? <TrackMap {...props} /> : <div class="map close" />}
    </div>
  );
}

function TrackMap({ alerts, size, timeZone }) {
  const stops = stopsOf(alerts);
  const shown = [...new Set(stops.map(({ region }) => region))];
  const view = useMemo(() => {
    const sheet = sheetFor(shown);
    return {
      ...closeView(sheet, shown.map(sheet.centreOf), shown, size === "tiny" || shown.length < 2),
      aspect: undefined,
    };
  }, [shown.map(({ id }) => id).join()]);
  const { sheet } = view;
  const toneOf = (region) =>
    stops.findLast((stop) => stop.region === region).isStart ? "loss" : "gain";

  const marks = (screen) => {
    const scale = Math.min(1, Math.sqrt(screen.width / 760));
    const spots = stops.map(({ region }) => screen.place(sheet.centreOf(region)));
    const arrow = { thickness: 8 * scale, gap: 8 * scale, toward: [0, 0] };
    const trips = spots.slice(1).map((to, at) => ({ ...arrow, from: spots[at], to }));
    // With one stop alone, the other end is everywhere.
    const isOnset = stops[0]?.alert.kind === "onset" && !stops[0].isStart;
    const around = stops.length === 1 && !isOnset ? [0, 1, 2] : [];
    const spokes = around.map((third) => ({
      ...arrow,
      thickness: 5 * scale,
      [stops[0].isStart ? "from" : "to"]: spots[0],
      toward: [
        spots[0][0] + Math.cos(2.1 * third - 0.5),
        spots[0][1] + Math.sin(2.1 * third - 0.5),
      ],
    }));
    const arrows = routeApart([...trips, ...spokes], spots, 70 * scale, screen);
    const labels = shown.map((region) => {
      const at = stops.findLastIndex((stop) => stop.region === region);
      const { isStart, alert } = stops[at];
      const value = size === "large" ? (isStart ? "before" : knownAt(alert, timeZone)) : undefined;
      return { spot: spots[at], name: shortName(region), tone: toneOf(region), value };
    });
    const most = MOST_LABELS[size];
    const kept = labels.filter((_, at) => most && (at === 0 || at > labels.length - most));
    return (
      <>
        {isOnset && <Burst spot={spots[0]} radius={34 * scale} />}
        {arrows.map((own) => (
          <Arrow {...own} />
        ))}
        <Labels labels={kept} screen={screen} avoid={arrows.flatMap(spotsUnder)} />
        {labels.map(({ spot: [x, y], tone }) => (
          <circle class={`stop ${tone}`} cx={x} cy={y} r={2 + 4 * scale} />
        ))}
      </>
    );
  };
  const fill = () =>
    shown.map((region) => <path class={`reached ${toneOf(region)}`} d={sheet.pathOf(region)} />);
  return <Picture {...{ view, fill, marks }} plain aria-hidden="true" />;
}
