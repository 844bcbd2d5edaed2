// The map of the change between two days, with the flows drawn on it and listed beside it.

import { decimal, percent, whole } from "../format.js";
import { html, useMemo, useState } from "../libraries.js";
import { Arrow, bowedApart, spotsUnder } from "../map/arrows.js";
import { centreOf, regionPath } from "../map/atlas.js";
import { changeBands, Heat, Legend, smooth } from "../map/heat.js";
import { Labels } from "../map/labels.js";
import { CountyMap } from "../map/map.js";
import { Bar, More } from "../parts.js";
import { inside, regionById, shareChange, shareOf, shortName } from "../regions.js";
import { link } from "../route.js";

const MOST_ARROWS = 6;

/** The largest flows. One with "elsewhere" is drawn only if no larger flow shares an end with it. */
function drawnFlows(flows) {
  const isBetweenRegions = ({ from, to }) => regionById.has(from.id) && regionById.has(to.id);
  const meet = (a, b) =>
    [
      [a.from, b.from],
      [a.to, b.to],
    ].some(([one, other]) => one.id === other.id);
  return flows
    .filter(({ share }) => share >= flows[0].share / 10)
    .filter(
      (flow, rank) =>
        isBetweenRegions(flow) || !flows.slice(0, rank).some((larger) => meet(flow, larger)),
    )
    .slice(0, MOST_ARROWS);
}

/** The regions at the ends of the main flows, by id, each at the centre of its loss or gain. */
export function flowEnds(flows, { before, after }) {
  const change = shareChange(before, after);
  const ends = new Map();
  for (const { from, to } of [...drawnFlows(flows), ...flows.slice(0, MOST_ARROWS)]) {
    for (const [region, sign] of [
      [to, 1],
      [from, -1],
    ]) {
      if (!regionById.has(region.id)) continue;
      const parts = inside(change, region).filter(([, share]) => sign * share > 0);
      const total = d3.sum(parts, ([, share]) => share);
      const mean = (axis) => d3.sum(parts, ([fips, share]) => centreOf(fips)[axis] * share) / total;
      ends.set(region.id, {
        region,
        spot: parts.length ? [mean(0), mean(1)] : centreOf(region.id),
        tone: sign > 0 ? "gain" : "loss",
        value: `${percent(shareOf(before, region))} → ${percent(shareOf(after, region))}`,
      });
    }
  }
  return ends;
}

export function RegionLink({ region }) {
  if (!regionById.has(region.id) || region.level === "country") return region.name;
  return html`<a class="quiet" href=${link(["alerts"], { region: region.id })}>${region.name}</a>`;
}

export function Change({ alert, frames, ends, view, describe }) {
  const [pointed, setPointed] = useState(null);
  const [listed, setListed] = useState(MOST_ARROWS + 1);
  const grid = useMemo(
    () => smooth(shareChange(frames.before, frames.after), view),
    [frames, view],
  );
  const bands = changeBands(grid);
  const unit = alert.settings.count;
  const largest = d3.max(alert.flows, (flow) => flow.share);
  const drawn = pointed
    ? [...new Set([...drawnFlows(alert.flows), pointed])]
    : drawnFlows(alert.flows);

  const marks = (screen) => {
    const size = Math.min(1, Math.sqrt(screen.width / 760));
    const spotOf = ({ id }) =>
      regionById.has(id) && screen.place(ends.get(id)?.spot ?? centreOf(id));
    const sharesItsEnd = (flow) =>
      drawn.some((other) => other !== flow && other.to.id === flow.to.id);
    const labels = [...ends.values()].map((end) => ({
      ...end,
      spot: spotOf(end.region),
      name: shortName(end.region),
    }));
    const straight = drawn
      .map((flow) => ({
        from: spotOf(flow.from),
        to: spotOf(flow.to),
        thickness: Math.max(2, (9 * size * flow.share) / largest),
        reach: 46 * size,
        gap: (sharesItsEnd(flow) ? 14 : 6) * size, // room for each head
        muted: pointed && pointed !== flow,
      }))
      .filter(({ from, to }) => from || to);
    const arrows = bowedApart(
      straight,
      labels.map(({ spot }) => spot),
    );
    const avoid = arrows.flatMap(spotsUnder);
    return html`${arrows.reverse().map((arrow) => html`<${Arrow} ...${arrow} />`)}
      <${Labels} ...${{ labels, screen, avoid }} />
      ${labels.map(
        ({ spot: [x, y], tone }) =>
          html`<circle class="end ${tone}" cx=${x} cy=${y} r=${4 * size} />`,
      )}`;
  };

  return html`<div class="split">
    <div>
      <${CountyMap}
        view=${view}
        label="Map of the change. ${alert.text}"
        describe=${describe}
        marks=${marks}
        fill=${html`<${Heat} grid=${grid} bands=${bands} view=${view} />`}
        outlines=${[...ends].map(
          ([id, { tone }]) => html`<path class="outline thin ${tone}" d=${regionPath(id)} />`,
        )}
      />
      <${Legend}
        bands=${bands}
        view=${view}
        title="Percentage points of ${unit} lost or gained"
        label=${(level) => `${level < 0 ? "−" : "+"}${decimal(100 * Math.abs(level))}`}
      />
    </div>
    <div>
      <h3>Flows</h3>
      <p class="hint">The share of all ${unit} that each arrow carries.</p>
      <ol
        class="flows"
        onPointerLeave=${() => setPointed(null)}
        onfocusout=${() => setPointed(null)}
      >
        ${alert.flows.slice(0, listed).map(
          (flow) =>
            html`<li onPointerEnter=${() => setPointed(flow)} onfocusin=${() => setPointed(flow)}>
              <p>
                <${RegionLink} region=${flow.from} /> →
                <b><${RegionLink} region=${flow.to} /></b>
              </p>
              <b class="number">${percent(flow.share)}</b>
              <${Bar} share=${flow.share / largest} />
              <span class="hint number">${whole(flow.km)} km</span>
            </li>`,
        )}
      </ol>
      <${More} shown=${listed} total=${alert.flows.length} onMore=${() => setListed(Infinity)} />
      ${
        alert.flows.length > 1 &&
        alert.flows.length <= listed &&
        html`<p class="hint">Point at a flow to see it alone on the map.</p>`
      }
      ${!alert.flows.length && html`<p>No flow between two regions stands out.</p>`}
    </div>
  </div>`;
}
