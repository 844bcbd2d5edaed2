// The frame around every view, and which view an address shows.

import "../css/index.css";
import { render } from "preact";
import { useEffect, useErrorBoundary, useRef } from "preact/hooks";
import { useDocument } from "./api.js";
import { embedded } from "./embedded.js";
import { HealthBadge, Problems } from "./live/health.jsx";
import { Empty, Unready } from "./parts.jsx";
import { geography, setGeography } from "./regions.js";
import { useRoute } from "./route.js";
import { AlertView } from "./views/alert.jsx";
import { AlertsView } from "./views/alerts.jsx";
import { OperationsView } from "./views/operations.jsx";
import { ReplayView } from "./views/replay.jsx";
import { StoriesView, StoryView } from "./views/stories.jsx";
import { HashtagView, TopicView } from "./views/topic.jsx";
import { HashtagsView, TopicsView } from "./views/topics.jsx";

const COUNTING = { authors: "Each author counts once a day.", posts: "Each post counts." };
const SECTIONS = new Map([
  ["stories", { label: "Stories", all: StoriesView, one: StoryView }],
  ["alerts", { label: "Alerts", all: AlertsView, one: AlertView }],
  ["topics", { label: "Topics", all: TopicsView, one: TopicView }],
  ["hashtags", { under: "topics", all: HashtagsView, one: HashtagView }],
  embedded.live
    ? ["operations", { label: "Operations", all: OperationsView }]
    : ["replay", { label: "Replay", all: ReplayView }],
]);

const useStatus = embedded.live ? () => useDocument(["status"]) : () => ({});

function App() {
  const [{ parts: path, query }, setQuery] = useRoute();
  const [section = "stories", ...parts] = path;
  const [answer, status] = [useDocument(["overview"]), useStatus()];
  const overview = answer.data;
  // Asked for again only when the store's own geography turns out to be another.
  const map = useDocument(
    ["geography"],
    { version: overview?.geography },
    { once: true, waits: !overview },
  );
  if (map.data) setGeography(map.data);
  const View = SECTIONS.get(section)?.[parts.length ? "one" : "all"];
  const place = [section, ...parts].join("/");

  // As after following a link to another page: the keyboard starts again at its top.
  const [main, lastPlace] = [useRef(), useRef(place)];
  useEffect(() => {
    if (lastPlace.current !== place) main.current.focus({ preventScroll: true });
    lastPlace.current = place;
  }, [place]);

  let content = <Unready answer={overview ? map : answer} />;
  if (!View) {
    content = <Unready answer={{ error: "There is no such page.", status: 404 }} />;
  } else if (
    View === OperationsView ||
    (overview && overview.geography === geography?.fingerprint)
  ) {
    content = (
      <Guarded key={place}>
        <View {...{ parts, overview, status, query, setQuery }} />
      </Guarded>
    );
  }
  return (
    <>
      <Top current={SECTIONS.get(section)?.under ?? section} overview={overview} status={status} />
      <main ref={main} tabindex="-1">
        <Problems status={status} />
        {content}
      </main>
      <footer>
        {overview && `Days begin at ${overview.day_begins}. ${COUNTING[overview.settings.count]} `}
        {geography?.credit}
      </footer>
    </>
  );
}

function Top({ current, overview, status }) {
  return (
    <header class="top">
      <div>
        <a class="brand" href="#/stories">
          <svg viewBox="0 0 24 24" aria-hidden="true">
            <rect width="24" height="24" rx="6" />
            <circle cx="7" cy="16" r="2.5" />
            <circle cx="15.5" cy="9.5" r="4.5" />
          </svg>
          tagdrift
        </a>
        <nav aria-label="Sections">
          {[...SECTIONS].map(
            ([id, { label }]) =>
              label && (
                <a href={`#/${id}`} aria-current={id === current ? "page" : null}>
                  {label}
                </a>
              ),
          )}
        </nav>
        <p class="source">
          <bdi>{overview?.title}</bdi>
          {overview?.simulated && <span class="badge warning">Simulated data</span>}
          {embedded.live && <HealthBadge status={status} />}
        </p>
      </div>
    </header>
  );
}

function Guarded({ children }) {
  const [error] = useErrorBoundary((thrown) => console.error(thrown));
  if (!error) return children;
  return (
    <Empty tone="failed" title="This view could not be drawn">
      <span class="cause">{String(error)}</span> Reload the page. If it happens again, please report
      it as a bug.
    </Empty>
  );
}

render(<App />, document.getElementById("app"));
