// Small pieces that the views share.

import { sum } from "d3-array";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { isServed } from "./embedded.js";
import { compact, percent, whole } from "./format.js";
import { regionById } from "./regions.js";
import { link } from "./route.js";

const PAGE_ROWS = 50;
const MOST_ROWS = 100_000;

export const SEE_ALL = (
  <>
    <code>tagdrift dashboard --replay DIR</code> serves what it leaves out.
  </>
);

export function Card({ title, hint, controls, children, id }) {
  return (
    <section class="card" id={id}>
      <header>
        <div>
          <h2>{title}</h2>
          {hint && <p class="hint">{hint}</p>}
        </div>
        {controls}
      </header>
      {children}
    </section>
  );
}

/** Items are [label, value, note, class]. */
export function Figures({ items }) {
  return (
    <dl class="figures">
      {items.filter(Boolean).map(([label, value, note, kind]) => (
        <div class={kind}>
          <dt>{label}</dt>
          <dd>{value}</dd>
          {note && <dd class="hint">{note}</dd>}
        </div>
      ))}
    </dl>
  );
}

/** Columns are [heading, cell of a row, class]; `rowProps` gives a row's attributes. */
export function Table({ columns, rows, rowProps }) {
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            {columns.map(([heading, , kind]) => (
              <th scope="col" class={kind}>
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr {...rowProps?.(row)}>
              {columns.map(([, cell, kind]) => (
                <td class={kind}>{cell(row)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function Bar({ share }) {
  return (
    <span class="bar">
      <span style={{ width: `${100 * (share || 0)}%` }} />
    </span>
  );
}

/** A chart's lines at 0 and at `top`, each with its figure to the left. */
export function Scale({ top, y, left, right }) {
  return [0, top].map((tick) => (
    <>
      <line x1={left} x2={right} y1={y(tick)} y2={y(tick)} />
      <text x={left - 6} y={y(tick) + 4} text-anchor="end">
        {compact(tick)}
      </text>
    </>
  ));
}

/** Counts by name, each with its share of their sum. */
export function Breakdown({ heading, counts, names = {} }) {
  const total = sum(Object.values(counts)) || 1;
  return (
    <Table
      rows={Object.entries(counts)}
      columns={[
        [heading, ([name]) => names[name] ?? name],
        ["Count", ([, count]) => whole(count), "number"],
        ["Share", ([, count]) => percent(count / total), "number"],
        ["", ([, count]) => <Bar share={count / total} />, "roomy wide"],
      ]}
    />
  );
}

export function Button(props) {
  return <button type="button" {...props} />;
}

/** One of a few options, each [value, label]. */
export function Choice({ label, options, value, onChoose }) {
  return (
    <div class="choice" role="group" aria-label={label}>
      {options.map(([option, text]) => (
        <Button aria-pressed={option === value} onClick={() => onChoose(option)}>
          {text}
        </Button>
      ))}
    </div>
  );
}

/** How many rows a list shows. It is in the address, so that Back finds them all again. */
export function rowLimit(query) {
  return Math.min(Math.max(Number.parseInt(query.rows, 10) || PAGE_ROWS, 1), MOST_ROWS);
}

export function More({ shown, total, setQuery }) {
  return (
    shown < total && (
      <p class="more">
        <Button onClick={() => setQuery({ rows: shown + 2 * PAGE_ROWS })}>Show more</Button>
        {whole(shown)} of {whole(total)}
      </p>
    )
  );
}

export function RegionLink({ region }) {
  if (!regionById.get(region.id)?.parent) return region.name;
  return (
    <a class="quiet" href={link(["alerts"], { region: region.id })}>
      {region.name}
    </a>
  );
}

export function Empty({ title, children, tone = "" }) {
  return (
    <div class={`empty ${tone}`} role={tone ? "alert" : "status"}>
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

/** What stands in for a document that is loading, is missing or cannot be read. */
export function Unready({ answer: { error, status }, missing }) {
  const home = <a href="#/alerts">See all alerts</a>;
  if (!error) {
    return (
      <p class="loading" role="status">
        Loading…
      </p>
    );
  }
  if (status === 404) {
    return (
      <Empty title="Not found">
        {missing ?? error} {home}.
      </Empty>
    );
  }
  const advice = {
    0: (
      <>
        Check that <code>tagdrift dashboard</code> is still running.
      </>
    ),
    400: <>Correct the address. {home}.</>,
    500: "The dashboard's log has the details.",
  };
  return (
    <Empty tone="failed" title="This page cannot be shown now">
      <span class="cause">{error}</span> {advice[status]}
      {isServed && status !== 400 && " This page keeps trying by itself."}
    </Empty>
  );
}

/** A ref for an element, and its size: maps and charts are drawn in screen pixels. */
export function useSize() {
  const ref = useRef();
  const [[width, height], setSize] = useState([0, 0]);
  useLayoutEffect(() => {
    const element = ref.current;
    const measure = () => setSize([element.clientWidth, element.clientHeight]);
    const observer = new ResizeObserver(() => requestAnimationFrame(measure));
    measure();
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return [ref, width, height];
}
