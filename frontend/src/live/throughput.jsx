// Records a second, from one snapshot to the next: the store keeps only running totals.

import { nice, pairs, sum } from "d3-array";
import { useEffect, useState } from "preact/hooks";
import { decimal, whole } from "../format.js";

const KEPT_SAMPLES = 100;

export function useRates(status) {
  const [samples, setSamples] = useState([]);
  useEffect(() => {
    const sample = status?.stored && [status.time_ms, sum(Object.values(status.stored.posts))];
    setSamples((earlier) => (sample ? [...earlier.slice(-KEPT_SAMPLES), sample] : []));
  }, [status]);
  // A restored Redis counts backwards once.
  return pairs(samples, ([fromMs, from], [toMs, to]) =>
    Math.max(0, (1000 * (to - from)) / (toMs - fromMs)),
  );
}

export function Rates({ rates }) {
  if (!rates.length) return <p class="hint">Measuring…</p>;
  const [, top] = nice(0, Math.max(...rates, 1), 5);
  return (
    <div class="rates" role="img" aria-label={`Now ${decimal(rates.at(-1))} a second`}>
      <p class="hint">
        <span>{whole(top)}</span>
        <span>0</span>
      </p>
      <div>
        {rates.map((rate) => (
          <i style={{ height: `${(100 * rate) / top}%` }} />
        ))}
      </div>
    </div>
  );
}
