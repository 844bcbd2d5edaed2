// Every view has a URL: #/section/name?option=value. A fragment works on disk as well as served.

import { useEffect, useLayoutEffect, useState } from "preact/hooks";

const PAGE_TITLE = document.title;
const SETTLED_MS = 150;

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

let drawnHash = location.hash;

/** Notes in the history how far the page is scrolled, and perhaps a new address. */
function rewriteEntry(url) {
  if (location.hash !== drawnHash) return; // the entry is already the next view's
  try {
    history.replaceState({ scrollY }, "", url);
    drawnHash = location.hash;
  } catch {
    // Browsers refuse a burst of these, as from a dragged slider. The view has still changed.
  }
}

/** The route, and a function that changes its options without adding to the history. */
export function useRoute() {
  const [route, setRoute] = useState(currentRoute);
  const [visit, setVisit] = useState({ scrollY: history.state?.scrollY ?? 0 });
  useLayoutEffect(() => {
    // The browser would restore the place before the view is drawn, and so fall short of it.
    history.scrollRestoration = "manual";
    let timer;
    addEventListener("scroll", () => {
      clearTimeout(timer);
      timer = setTimeout(rewriteEntry, SETTLED_MS);
    });
    addEventListener("click", () => rewriteEntry(), true);
    addEventListener("hashchange", () => {
      clearTimeout(timer);
      drawnHash = location.hash;
      setRoute(currentRoute());
      setVisit({ scrollY: history.state?.scrollY ?? 0 });
    });
  }, []);
  useLayoutEffect(() => scrollOnceTallEnough(visit.scrollY), [visit]);
  const setQuery = (changes) => {
    const next = { ...route, query: { ...route.query, ...changes } };
    setRoute(next);
    rewriteEntry(link(next.parts, next.query));
  };
  return [route, setQuery];
}

function scrollOnceTallEnough(top) {
  const observer = new ResizeObserver(() => {
    scrollTo(0, top);
    if (Math.abs(scrollY - top) < 1) observer.disconnect();
  });
  const stop = () => observer.disconnect();
  scrollTo(0, top);
  if (top > 0) observer.observe(document.body);
  for (const type of ["wheel", "pointerdown", "keydown"]) {
    addEventListener(type, stop, { once: true, passive: true });
  }
  return stop;
}

export function useTitle(subject) {
  useEffect(() => {
    document.title = `${subject} · ${PAGE_TITLE}`;
  }, [subject]);
}
