// A topic's map, and a slider that plays it day by day, or one day hour by hour.

import { cumsum, rollups, sort, sum } from "d3-array";
import { useEffect, useMemo, useState } from "preact/hooks";
import { useDocument } from "../api.js";
import { fullDay, HOUR_MS, plural, timeRange } from "../format.js";
import { sizeOf } from "../frames.js";
import { useZoom } from "../map/map.jsx";
import { PlaceTable, topPlaces } from "../map/places.jsx";
import { Legend, ShadedMap, useShares } from "../map/shaded.jsx";
import { styleFor } from "../map/shading.js";
import { sheetFor } from "../map/sheet.js";
import { closeView } from "../map/view.js";
import { Button, Card, Choice, Empty, SEE_ALL } from "../parts.jsx";
import { regionById, shapeOwner } from "../regions.js";
import { topicParts } from "../topics.jsx";

const PLAY_MS = 700;

export function Player({ topic, days, chosen, settings, query, setQuery }) {
  const hourly = useDocument(["hours", chosen.day, ...topicParts(topic)]).data;
  const hasHours = hourly?.hours.length > 0;
  const isHourly = hasHours && Boolean(query.hour);
  const steps = isHourly ? hourSteps(hourly, settings) : daySteps(days);
  const index = isHourly
    ? Math.min(Math.max(Number.parseInt(query.hour, 10) || 0, 0), steps.length - 1)
    : days.indexOf(chosen);
  const { title, frame, count, places, isOpen } = steps[index];
  const go = (at) =>
    setQuery(isHourly ? { day: chosen.day, hour: String(at) } : { day: days[at].day });

  const close = useMemo(() => viewOfMost(days), [days]);
  const { view, zoomChoice } = useZoom(
    close,
    query.zoom || (close.zoom > 1.5 ? "in" : "out"),
    (zoom) => setQuery({ zoom }),
  );
  const style = useMemo(
    () =>
      styleFor(
        view,
        days.map((day) => day.frame ?? {}),
      ),
    [view, days],
  );
  const unit = settings.count;
  const where = places && topPlaces(places, count);
  const controls = (
    <div class="controls">
      {hasHours && (
        <Choice
          label="Step"
          value={isHourly}
          options={[
            [false, "Days"],
            [true, "Hours"],
          ]}
          onChoose={(byHour) => setQuery({ day: chosen.day, hour: byHour ? "0" : "" })}
        />
      )}
      {zoomChoice}
    </div>
  );
  return (
    <Card
      id="map"
      title={title}
      hint={`${plural(count, unit)}${isOpen ? " so far" : ""}`}
      controls={controls}
    >
      {frame ? (
        <StepMap {...{ frame, view, style, unit, title }} />
      ) : (
        <Empty title="No map">
          To stay small, this report leaves out this topic's maps. {SEE_ALL}
        </Empty>
      )}
      <p class="top-places" aria-live="polite">
        {where && `Most in ${where}`}
      </p>
      <Slider key={isHourly} label={isHourly ? "Hour" : "Day"} {...{ steps, index, go }} />
      {frame && <PlaceTable columns={[[unit, frame]]} />}
    </Card>
  );
}

function daySteps(days) {
  return days.map((row) => ({ ...row, title: fullDay(row.day), isOpen: row.reason === "open" }));
}

function hourSteps({ starts, hours, places }, { timezone }) {
  return hours.map((frame, hour) => {
    const from = Date.parse(starts[hour]);
    const title = timeRange({ start: from, end: from + HOUR_MS }, timezone);
    return { title, frame, count: sizeOf(frame), places: places[hour] };
  });
}

function StepMap({ frame, view, style, unit, title }) {
  const shading = useShares(frame, view, style);
  return (
    <>
      <ShadedMap {...{ shading, view, unit }} frames={[frame]} label={`Map of ${title}`} />
      <Legend shadings={[shading]} unit={unit} />
    </>
  );
}

function Slider({ label, steps, index, go }) {
  const [playing, setPlaying] = useState(false);
  const last = steps.length - 1;
  useEffect(() => {
    if (!playing) return;
    if (index === last) return setPlaying(false);
    const timer = setTimeout(() => go(index + 1), PLAY_MS);
    return () => clearTimeout(timer);
  }, [playing, index]);
  const toggle = () => {
    if (!playing && index === last) go(0);
    setPlaying(!playing);
  };
  const drag = ({ target }) => {
    setPlaying(false);
    go(target.valueAsNumber);
  };
  return (
    <div class="player">
      <Button class="primary" onClick={toggle}>
        {playing ? "Pause" : "Play"}
      </Button>
      <input
        type="range"
        aria-label={label}
        aria-valuetext={steps[index].title}
        min="0"
        max={last}
        value={index}
        list="alerted"
        onInput={drag}
      />
      <datalist id="alerted">
        {steps.map(({ alerts }, at) => alerts && <option value={at} />)}
      </datalist>
    </div>
  );
}

/** A view of the busiest places, which together hold nine tenths of the topic over all its days. */
function viewOfMost(days) {
  const totals = rollups(
    days.flatMap(({ frame = {} }) => Object.entries(frame)),
    (own) => sum(own, ([, count]) => count),
    ([id]) => shapeOwner(regionById.get(id)),
  ).filter(([region]) => region.parent);
  const ranked = sort(totals, ([, total]) => -total);
  const running = cumsum(ranked, ([, total]) => total);
  const main = ranked
    .filter((_, at) => !at || running[at - 1] < 0.9 * running.at(-1))
    .map(([region]) => region);
  const sheet = sheetFor(main);
  return closeView(sheet, main.map(sheet.centreOf), main.slice(0, 20));
}
