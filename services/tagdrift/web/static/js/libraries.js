// The vendored libraries, and the data that page.py writes into the page.

const template = htm.bind(preact.h);
const unwrapped = new WeakMap();

/** As in HTML, a line break is a space. On its own htm drops one that is beside a tag or a value. */
export function html(strings, ...values) {
  if (!unwrapped.has(strings)) {
    unwrapped.set(
      strings,
      strings
        .join("\0")
        .trim()
        .replace(/\s*\n\s*/g, " ")
        .split("\0"),
    );
  }
  return template(unwrapped.get(strings), ...values);
}

export const { useEffect, useErrorBoundary, useLayoutEffect, useMemo, useRef, useState } =
  preactHooks;
export const embedded = JSON.parse(document.getElementById("data").textContent);
export const isLive = embedded.documents === null;
