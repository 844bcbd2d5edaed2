// The list of stories, newest first, and one story.

import { SaveAlerts } from "../alert/files.jsx";
import { AlertSearch } from "../alert/search.jsx";
import { useDocument } from "../api.js";
import { plural } from "../format.js";
import { Card, Unready } from "../parts.jsx";
import { useTitle } from "../route.js";
import { dayRange, Headline, headline, StoryAlerts, StoryCard } from "../story/card.jsx";
import { Track, topicsOf } from "../story/track.jsx";
import { TopicLink } from "../topics.jsx";

export function StoriesView(props) {
  return (
    <AlertSearch list="stories" title="Stories" alertsOf={({ alerts }) => alerts} {...props}>
      {(stories) =>
        stories.map((story) => (
          <StoryCard key={story.id} story={story} settings={props.overview.settings} />
        ))
      }
    </AlertSearch>
  );
}

export function StoryView({ parts: [id], overview: { settings } }) {
  const answer = useDocument(["stories", id]);
  const alerts = answer.data?.alerts;
  useTitle(alerts ? Object.values(headline(alerts)).join(" · ") : "Story");
  if (!alerts) return <Unready answer={answer} missing="No story here has this id." />;
  return (
    <>
      <header class="heading">
        <p class="eyebrow">
          <a href="#/stories">Stories</a>
          <span aria-hidden="true">/</span>
          <span>{dayRange(alerts)}</span>
        </p>
        <h1>
          <Headline alerts={alerts} />
        </h1>
        <div class="facts">
          <div class="controls">
            {topicsOf(alerts).map((topic) => (
              <TopicLink class="button" topic={topic} query={{ day: alerts.at(-1).day }} />
            ))}
          </div>
          <SaveAlerts name={`story-${id}`} cards={() => alerts} />
        </div>
      </header>
      <div class="pair top-aligned">
        <Card id="track" title="Its track" hint="The main place that each alert reached.">
          <Track alerts={alerts} size="large" timeZone={settings.timezone} />
        </Card>
        <Card
          title={plural(alerts.length, "alerts")}
          hint={`In time order. Times are in ${settings.timezone}.`}
        >
          <StoryAlerts alerts={alerts} settings={settings} />
        </Card>
      </div>
    </>
  );
}
