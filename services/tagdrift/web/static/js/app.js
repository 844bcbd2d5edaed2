// The frame around every view, and which view an address shows.

import { useDocument } from "./api.js";
import { html, isLive, useEffect, useErrorBoundary, useRef } from "./libraries.js";
import { MapShapes } from "./map/map.js";
import { Empty, Unready } from "./parts.js";
import { useRoute } from "./route.js";
import { AlertView } from "./views/alert.js";
import { AlertsView } from "./views/alerts.js";
import { HashtagView } from "./views/hashtag.js";
import { HashtagsView } from "./views/hashtags.js";
import { OperationsView } from "./views/operations.js";
import { ReplayView } from "./views/replay.js";

const PAGE_TITLE = document.title;
const COUNTING = { authors: "Each author counts once a day.", posts: "Each post counts." };

function sectionsOf(overview) {
  return new Map([
    ["alerts", { label: "Alerts", all: AlertsView, one: AlertView }],
    ["hashtags", { label: "Hashtags", all: HashtagsView, one: HashtagView }],
    overview?.totals
      ? ["replay", { label: "Replay", all: ReplayView }]
      : ["operations", { label: "Operations", all: OperationsView }],
  ]);
}

function App() {
  const [{ parts, query }, setQuery] = useRoute();
  const [section = "alerts", name] = parts;
  const answer = useDocument(["overview"]);
  const overview = answer.data;
  const sections = sectionsOf(overview);
  const View = sections.get(section)?.[name ? "one" : "all"];
  const place = `${section}/${name ?? ""}`;

  // As after following a link to another page: the keyboard starts again at its top.
  const [main, lastPlace] = [useRef(), useRef(place)];
  useEffect(() => {
    const subject = name && section === "hashtags" ? `#${name}` : sections.get(section)?.label;
    document.title = `${subject ?? "Not found"} · ${PAGE_TITLE}`;
    if (lastPlace.current === place) return;
    lastPlace.current = place;
    main.current.focus({ preventScroll: true });
  }, [place]);

  let content = html`<${Unready} answer=${answer} />`;
  if (View && (overview || View === OperationsView)) {
    content = html`<${Guarded} key=${place}>
      <${View} ...${{ name, overview, query, setQuery }} />
    <//>`;
  } else if (overview) {
    content = html`<${Unready} answer=${{ error: "There is no such page.", status: 404 }} />`;
  }
  return html` <header class="top">
      <div>
        <a class="brand" href="#/alerts">
          <svg viewBox="0 0 24 24" aria-hidden="true">
            <rect width="24" height="24" rx="6" />
            <circle cx="7" cy="16" r="2.5" />
            <circle cx="15.5" cy="9.5" r="4.5" />
          </svg>
          tagdrift
        </a>
        <nav aria-label="Sections">
          ${[...sections].map(
            ([id, { label }]) =>
              html`<a href="#/${id}" aria-current=${id === section ? "page" : null}>${label}</a>`,
          )}
        </nav>
        <${Source} answer=${answer} />
      </div>
    </header>
    <main ref=${main} tabindex="-1">${content}</main>
    <footer>
      ${overview && `Days end at midnight, ${overview.settings.timezone}.`}
      ${COUNTING[overview?.settings.count]} Boundaries: US Census Bureau. Place names: GeoNames, CC
      BY 4.0.
    </footer>
    ${name && html`<${MapShapes} />`}`;
}

function Source({ answer: { data, error } }) {
  return html`<p class="source">
    <bdi>${data?.title}</bdi>
    ${data?.simulated && html`<span class="badge warning">Simulated data</span>`}
    ${isLive && data && !data.totals && html`<span class="badge live">Live</span>`}
    ${error && html`<span class="badge failed">Offline</span>`}
  </p>`;
}

function Guarded({ children }) {
  const [error] = useErrorBoundary(console.error);
  if (!error) return children;
  return html`<${Empty} tone="failed" title="This view could not be drawn">
    <span class="cause">${String(error)}</span> Reload the page. If it happens again, please report
    it as a bug.
  <//>`;
}

// A link starts at the top. Going back is left to the browser, which returns to the same place.
addEventListener("click", ({ target }) => {
  if (target.closest('a[href^="#"]')) setTimeout(() => scrollTo(0, 0));
});
preact.render(html`<${App} />`, document.getElementById("app"));
