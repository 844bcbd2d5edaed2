// A map in the colours that `shade` gives, and its legend.

import { useId, useMemo } from "preact/hooks";
import { decimal, km, percent } from "../format.js";
import { shares } from "../frames.js";
import { areaOf, regions } from "../regions.js";
import { colourOf } from "./colours.js";
import { RegionMap } from "./map.jsx";
import { shade } from "./shading.js";

const LEAST_VISIBLE_PX = 7;

export function useShares(frame, view, style) {
  return useMemo(() => shade(shares(frame), view, style), [frame, view, style]);
}

export function ShadedMap({ shading, marks, ...props }) {
  const { sheet } = props.view;
  const { bands, heat, filled, hatched } = shading;
  const id = useId();
  const coloured = filled
    .map(([region, value]) => ({ region, colour: colourOf(value, bands) }))
    .filter(({ colour }) => colour);
  const fill = ({ scale }) => (
    <>
      {heat && (
        <g class="heat" transform={heat.transform}>
          {heat.outlines.map(({ path, colour }) => (
            <path d={path} fill={colour} />
          ))}
        </g>
      )}
      {coloured.map(({ region, colour }) => (
        <path class="filled" d={sheet.pathOf(region)} fill={colour} />
      ))}
      {hatched.map(([region, value], at) => (
        <>
          <pattern
            id={`${id}-${at}`}
            width="7"
            height="7"
            patternUnits="userSpaceOnUse"
            patternTransform={`rotate(45) scale(${1 / scale})`}
          >
            <rect width="2" height="7" fill={colourOf(value, bands) ?? "none"} />
          </pattern>
          <path class="hatched" d={sheet.pathOf(region)} fill={`url(#${id}-${at})`} />
        </>
      ))}
    </>
  );
  // A filled region as small as Singapore would not be seen.
  const specks = (screen) =>
    coloured.map(({ region, colour }) => {
      const [from, to] = sheet.boundsOf(region).map(screen.place);
      const [x, y] = screen.place(sheet.centreOf(region));
      const isSpeck = Math.hypot(to[0] - from[0], to[1] - from[1]) < LEAST_VISIBLE_PX;
      return isSpeck && <circle class="speck" cx={x} cy={y} r="2.5" fill={colour} />;
    });
  return (
    <RegionMap
      {...props}
      fill={fill}
      pick={shading.style === "areas" ? areaOf : undefined}
      marks={(screen) => [specks(screen), marks?.(screen)]}
    />
  );
}

/** One legend for one or more maps in the same style. */
export function Legend({ shadings, unit }) {
  const [{ bands, heat, style, isChange }] = shadings;
  const title = isChange ? `Percentage points of ${unit} lost or gained` : `Share of ${unit}`;
  const level = (style === "areas" ? areaOf(regions[0]) : regions[0]).level;
  const label = (step) => {
    if (isChange) return `${step < 0 ? "−" : "+"}${decimal(100 * Math.abs(step))}`;
    return step < 1e-6 ? "any" : percent(step);
  };
  return (
    <div class="legend">
      <p>
        {title}{" "}
        {heat
          ? `within about ${km(heat.radiusKm)}`
          : `in each ${["feature", "group"].includes(level) ? "region" : level}`}
      </p>
      <ol>
        {bands.map(({ level: step, colour }) => (
          <li>
            <span style={{ background: colour }} />
            {label(step)}
          </li>
        ))}
      </ol>
      {shadings.some(({ hatched }) => hatched.length) && (
        <p>
          <i class="key hatched" /> somewhere in the region
        </p>
      )}
    </div>
  );
}
