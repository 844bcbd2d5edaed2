// Every view has a URL: #/section/name?option=value. A fragment works on disk as well as served.

import { useLayoutEffect, useState } from "./libraries.js";

export function address(parts, query = {}) {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();
  return `/${parts.map(encodeURIComponent).join("/")}${search && `?${search}`}`;
}

export function link(parts, query) {
  return `#${address(parts, query)}`;
}

function currentRoute() {
  const [path, search] = location.hash.slice(1).split("?");
  const query = Object.fromEntries(new URLSearchParams(search));
  try {
    return { parts: path.split("/").filter(Boolean).map(decodeURIComponent), query };
  } catch {
    return { parts: [path], query }; // a link cut short in the middle of a character
  }
}

/** The route, and a function that changes its options without adding to the history. */
export function useRoute() {
  const [route, setRoute] = useState(currentRoute);
  useLayoutEffect(() => addEventListener("hashchange", () => setRoute(currentRoute())), []);
  const setQuery = (changes) => {
    const next = { ...route, query: { ...route.query, ...changes } };
    setRoute(next);
    try {
      history.replaceState(null, "", link(next.parts, next.query));
    } catch {
      // Safari refuses a burst of these, as from a dragged slider. The view has still changed.
    }
  };
  return [route, setQuery];
}
