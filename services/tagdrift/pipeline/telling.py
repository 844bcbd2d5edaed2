"""The fourth step: brings all shards' findings together, and builds the alerts."""

from functools import cached_property, partial

from msgspec import structs

from tagdrift.pipeline.alert_building import alert_id, build_alert, carrying_words
from tagdrift.pipeline.archive import Archive, earlier_days
from tagdrift.pipeline.endings import gentle_endings
from tagdrift.pipeline.evidence import Evidence
from tagdrift.pipeline.mentions import Mentions
from tagdrift.pipeline.records import Finding, Record, StoredAlert, Told
from tagdrift.pipeline.stories import Lead, Stories, recent
from tagdrift.pipeline.topic import STREAM, Topic


class Telling:
    """One period. Without its posts, it goes by a `precedent`: an earlier telling of it."""

    def __init__(
        self, archive: Archive, record: Record, mentions: Mentions, precedent: Told | None
    ) -> None:
        self._archive, self._rules, self._mentions = archive, record.rules, mentions
        self._period = period = mentions.period
        self._findings = findings = archive.findings(period)
        self._earlier = [
            seen
            for day in (
                (*earlier_days(period.day), period.day) if findings or period.is_day else ()
            )
            for seen in archive.sightings(day, is_over=day < period.day)
            if seen.period < period
        ]
        findings += gentle_endings(archive, record, self._earlier)
        self._carriers = {
            finding.basis.before[0]: carrying_words(archive, finding)
            for finding in findings
            if finding.topic == STREAM
        }
        self._together = {
            (a, b): shared for a, b, shared in (precedent.together if precedent else ())
        }

    def tell(self) -> tuple[list[StoredAlert], Told]:
        """The alerts, with the text of their posts; hashtags first, by name."""
        stories = Stories(
            self._archive, self._rules, self._period, self._earlier, self._share_posts
        )
        leads, sightings = stories.sort(self._findings, partial(alert_id, rules=self._rules))
        leads.sort(key=lambda lead: (lead.finding.topic.kind == "word", lead.finding.topic.name))
        together = [(*topics, shared) for topics, shared in sorted(self._together.items())]
        return list(map(self._alert, leads)), Told(sightings, together)

    def _alert(self, lead: Lead) -> StoredAlert:
        finding = lead.finding
        carriers = self._carriers[finding.basis.before[0]] if finding.topic == STREAM else []
        examples = self._evidence.examples(finding, carriers) if self._evidence else None
        alert = build_alert(self._archive, self._rules, lead, examples, carriers)
        keys = list(examples.posts) if examples else []
        # The choice ignores deletions, so that it is the same whenever their notices come.
        kept = [at for at, gone in enumerate(self._archive.store.deleted(keys)) if not gone]
        alert = structs.replace(alert, posts=[alert.posts[at] for at in kept])
        return StoredAlert(alert, [keys[at] for at in kept], finding.frames)

    def _share_posts(self, finding: Finding, topic: Topic) -> bool:
        pair = finding.topic, topic
        if pair not in self._together and self._evidence:
            self._together[pair] = self._evidence.together(finding, topic)
        return self._together.get(pair, True)

    @cached_property
    def _evidence(self) -> Evidence | None:
        if not len(self._mentions.posts.rows):
            return None
        topics = {seen.topic for seen in recent(self._earlier, self._period)}
        topics.update((finding.topic for finding in self._findings), *self._carriers.values())
        return Evidence(self._archive.geography.tree, self._mentions, topics)
