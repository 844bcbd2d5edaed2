// Small pieces that the views share.

import { percent, whole } from "./format.js";
import { html, isLive, useLayoutEffect, useRef, useState } from "./libraries.js";

export const PAGE_ROWS = 50;

export function Card({ title, hint, controls, children, id }) {
  return html`<section class="card" id=${id}>
    <header>
      <div>
        <h2>${title}</h2>
        ${hint && html`<p class="hint">${hint}</p>`}
      </div>
      ${controls}
    </header>
    ${children}
  </section>`;
}

export function Figures({ items }) {
  return html`<dl class="figures">
    ${items.map(
      ([label, value, note]) =>
        html`<div>
          <dt>${label}</dt>
          <dd>${value}</dd>
          ${note && html`<dd class="hint">${note}</dd>`}
        </div>`,
    )}
  </dl>`;
}

/** Columns are [heading, cell of a row, class]. */
export function Table({ columns, rows, rowClass }) {
  return html`<div class="table">
    <table>
      <thead>
        <tr>
          ${columns.map(([heading, , kind]) => html`<th scope="col" class=${kind}>${heading}</th>`)}
        </tr>
      </thead>
      <tbody>
        ${rows.map(
          (row) =>
            html`<tr class=${rowClass?.(row)}>
              ${columns.map(([, cell, kind]) => html`<td class=${kind}>${cell(row)}</td>`)}
            </tr>`,
        )}
      </tbody>
    </table>
  </div>`;
}

export function Bar({ share }) {
  return html`<span class="bar"><span style=${{ width: `${100 * (share || 0)}%` }} /></span>`;
}

/** Counts by name, each with its share of their sum. */
export function Breakdown({ heading, counts, names = {} }) {
  const total = d3.sum(Object.values(counts)) || 1;
  return html`<${Table}
    rows=${Object.entries(counts)}
    columns=${[
      [heading, ([name]) => names[name] ?? name],
      ["Count", ([, count]) => whole(count), "number"],
      ["Share", ([, count]) => percent(count / total), "number"],
      ["", ([, count]) => html`<${Bar} share=${count / total} />`, "roomy wide"],
    ]}
  />`;
}

/** One of a few options, each [value, label]. */
export function Choice({ label, options, value, onChoose }) {
  return html`<div class="choice" role="group" aria-label=${label}>
    ${options.map(
      ([option, text]) =>
        html`<button aria-pressed=${option === value} onClick=${() => onChoose(option)}>
          ${text}
        </button>`,
    )}
  </div>`;
}

export function More({ shown, total, onMore }) {
  if (shown >= total) return null;
  return html`<p class="more">
    <button onClick=${onMore}>Show more</button> ${whole(shown)} of ${whole(total)}
  </p>`;
}

export function Empty({ title, children, tone = "" }) {
  return html`<div class="empty ${tone}" role=${tone ? "alert" : "status"}>
    <h2>${title}</h2>
    <p>${children}</p>
  </div>`;
}

/** What stands in for a document that is loading, is missing or cannot be read. */
export function Unready({ answer: { error, status }, missing }) {
  if (!error) return html`<p class="loading" role="status">Loading…</p>`;
  if (status === 404) {
    return html`<${Empty} title="Not found">
      ${missing ?? error} <a href="#/alerts">See all alerts</a>.
    <//> `;
  }
  const advice = {
    0: html`Check that <code>tagdrift dashboard</code> is still running.`,
    400: html`Correct the address, or <a href="#/alerts">see all alerts</a>.`,
    503: html`Check that Redis is running, and that <code>--redis</code> and
      <code>--namespace</code> are those of the workers.`,
  };
  return html`<${Empty} tone="failed" title="This page cannot be shown now">
    <span class="cause">${error}</span> ${advice[status] ?? "The dashboard's log has the details."}
    ${isLive && " This page keeps trying by itself."}
  <//>`;
}

/** A ref for an element, and its width: maps and charts are drawn in screen pixels. */
export function useWidth() {
  const ref = useRef();
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const element = ref.current;
    const observer = new ResizeObserver(() =>
      requestAnimationFrame(() => setWidth(element.clientWidth)),
    );
    setWidth(element.clientWidth);
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return [ref, width];
}
