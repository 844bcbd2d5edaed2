// The regions at the ends of an alert's flows, and where on the map each one's change lies.

import { least, sum } from "d3-array";
import { percent, whole } from "../format.js";
import { countIn, shareChange } from "../frames.js";
import { sheetFor } from "../map/sheet.js";
import { isWithin, regionById, shortName } from "../regions.js";
import { atSameLength } from "./when.js";

const known = (ends) => [...new Set(ends.map(({ id }) => regionById.get(id)).filter(Boolean))];

/** The regions that flows leave ("from") or reach ("to"), the one with the most first. */
export function endsOf(flows, end) {
  const carried = (region) => sum(flows, (flow) => (flow[end].id === region.id ? flow.share : 0));
  return known(flows.map((flow) => flow[end])).sort((a, b) => carried(b) - carried(a));
}

/** The chief region at each end. An end that is mostly "elsewhere" has none, if the other has one. */
export function mainEnds({ flows }) {
  const named = (end) => sum(flows, (flow) => (regionById.has(flow[end].id) ? flow.share : 0));
  const enough = Math.min(
    sum(flows, ({ share }) => share) / 2,
    Math.max(named("from"), named("to")),
  );
  const main = (end) => (named(end) >= enough ? endsOf(flows, end)[0] : undefined);
  return { from: main("from"), to: main("to") };
}

/** "12% → 48%". An onset has too few before for a share to mean much, so it gives counts. */
export function changeText(alert, [before, after]) {
  const { kind, count } = alert;
  if (kind === "onset") return `${whole(atSameLength(alert, before))} → ${whole(after)}`;
  return `${percent(before / (count.before || 1))} → ${percent(after / (count.after || 1))}`;
}

/** The sheet to draw on; `ends` by id; and `elsewhere`, the centres of all other gain and loss. */
export function placeEnds(alert, frames) {
  const [gained, lost] = ["to", "from"].map((end) => endsOf(alert.flows, end));
  const sheet = sheetFor([...gained, ...lost]);
  const change = [...shareChange(alert.kind === "onset" ? { ...frames, before: {} } : frames)];
  const changed = (sign, isWanted) =>
    change.filter(([leaf, share]) => sign * share > 0 && leaf.role === "leaf" && isWanted(leaf));

  const end = (region, sign) => {
    const parts = changed(sign, (leaf) => isWithin(leaf, region));
    const counts = [frames.before, frames.after].map((frame) => countIn(frame, region));
    const net = Math.abs(sum(change, ([leaf, share]) => (isWithin(leaf, region) ? share : 0)));
    const isMostlyExact = sum(parts, ([, share]) => Math.abs(share)) > net / 2;
    return {
      region,
      name: shortName(region),
      spot: isMostlyExact ? spotWithin(sheet, region, parts) : sheet.centreOf(region),
      tone: sign > 0 ? "gain" : "loss",
      value: changeText(alert, counts),
    };
  };
  const ends = [
    ...gained.map((region) => end(region, 1)),
    ...lost.map((region) => end(region, -1)),
  ];
  const rest = (sign) =>
    centre(
      sheet,
      changed(sign, (leaf) => !ends.some(({ region }) => isWithin(leaf, region))),
    );
  return {
    sheet,
    ends: new Map(ends.map((own) => [own.region.id, own])),
    elsewhere: { to: rest(1), from: rest(-1) },
  };
}

function centre(sheet, parts) {
  const total = sum(parts, ([, share]) => share) || 1;
  return [0, 1].map(
    (axis) => sum(parts, ([leaf, share]) => sheet.centreOf(leaf)[axis] * share) / total,
  );
}

/** The centre of a bent region's change can lie in its neighbour; then the nearest part stands in. */
function spotWithin(sheet, region, parts) {
  const [x, y] = centre(sheet, parts);
  if (sheet.holds(region, [x, y])) return [x, y];
  const spots = parts.map(([leaf]) => sheet.centreOf(leaf));
  return least(spots, (spot) => Math.hypot(spot[0] - x, spot[1] - y));
}
