"""Sorts a period's findings into alerts, the words related to them, and stories."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from tagdrift.movement import Changed
from tagdrift.pipeline import episodes
from tagdrift.pipeline.archive import Archive
from tagdrift.pipeline.calendar import Period
from tagdrift.pipeline.episodes import Review, hours_between
from tagdrift.pipeline.places import is_within, reaches_further
from tagdrift.pipeline.records import Finding, Sighting
from tagdrift.pipeline.topic import STREAM, Topic
from tagdrift.settings.rules import Rules

STORY_HOURS = 48  # a story that has been quiet for longer is over
_OUTAGE_HASHTAGS = 10  # so many that only follow the stream say no more than it does
_MUCH_OF_THE_STREAM, _ALL_OF_THE_STREAM = 0.25, 0.8
_NAME_LETTERS = 4  # as "irma" has, within #hurricaneirma
_ORDER = {"group": 0, "hashtag": 0, "stream": 1, "word": 2}

Together = Callable[[Finding, Topic], bool]
"""Whether a finding's posts, where it gained, are those of another topic too."""


@dataclass
class Lead:
    """A finding that stands by itself, and the words that only go with it."""

    finding: Finding
    review: Review
    related: list[Finding] = field(default_factory=list)
    story: str | None = None

    @property
    def members(self) -> list[Finding]:
        return [self.finding, *self.related]


class Stories:
    """`earlier` holds the sightings of the weeks before, oldest first."""

    def __init__(
        self,
        archive: Archive,
        rules: Rules,
        period: Period,
        earlier: Sequence[Sighting],
        together: Together,
    ) -> None:
        self._archive, self._rules, self._period, self._together = archive, rules, period, together
        self._tree = archive.geography.tree
        self._own = episodes.by_topic(earlier)
        self._recent = recent(earlier, period)
        self._reviews: dict[Topic, Review] = {}
        self._dropped: list[Sighting] = []

    def sort(
        self, findings: Sequence[Finding], new_story: Callable[[Finding], str]
    ) -> tuple[list[Lead], list[Sighting]]:
        """The leads that are news, and what became of every finding."""
        leads = self._leads(self._one_each(findings))
        for lead in leads:
            lead.story = self._own_story(lead)
        for lead in leads:
            lead.story = lead.story or self._shared_story(lead, leads)
            if lead.review.reason == "moved" and self._adds_nothing(lead):
                lead.review = lead.review._replace(reason="repeat")
            if lead.review.reason == "moved":
                lead.story = lead.story or new_story(lead.finding)
        sightings = [
            self._sighting(finding, reason, lead.story)
            for lead in leads
            for finding in lead.members
            for reason in [self._reason(lead, finding)]
        ]
        return [lead for lead in leads if lead.review.reason == "moved"], sightings + self._dropped

    def _one_each(self, findings: Sequence[Finding]) -> list[Finding]:
        """Each topic's largest finding; hashtags first, then the stream, then words."""
        largest: dict[Topic, Finding] = {}
        for finding in sorted(findings, key=self._rank):
            earlier = self._own[finding.topic] + self._own[STREAM]
            if finding.basis.span != "drift" or episodes.is_drift(finding, earlier):
                largest.setdefault(finding.topic, finding)
        for topic, finding in largest.items():
            # What was put down to the stream was never told, and so is not known.
            own = [seen for seen in self._own[topic] if seen.reason != "stream_shift"]
            self._reviews[topic] = episodes.review(self._archive, self._rules, finding, own)
        return list(largest.values())

    def _rank(self, finding: Finding) -> tuple[object, ...]:
        topic, basis, place = finding.topic, finding.basis, finding.changed.place(self._tree)
        before, after = (frame.dense(len(place))[place].sum() for frame in finding.frames)
        gained = after - before * basis.duration
        return _ORDER[topic.kind], basis.span == "drift", -gained, topic, basis.before

    def _leads(self, findings: list[Finding]) -> list[Lead]:
        stream = next((finding for finding in findings if finding.topic == STREAM), None)
        followers = sum(f.follows_stream for f in findings if f.topic.hashtag is not None)
        leads: list[Lead] = []
        stream_lead = None
        for finding in findings:
            is_word = finding.topic.kind == "word"
            if finding is stream:
                stream_lead = next(
                    (lead for lead in leads if _is_all_of(lead.finding, stream)), None
                )
                if stream_lead:
                    self._dropped.append(self._sighting(finding, "related", None))
                    continue
            elif is_word and (lead := self._lead_of(finding, leads, stream_lead)):
                lead.related.append(finding)
                continue
            elif finding.follows_stream and self._is_the_streams(finding, stream, followers):
                self._dropped.append(self._sighting(finding, "stream_shift", None))
                continue
            leads.append(Lead(finding, self._reviews[finding.topic]))
            stream_lead = leads[-1] if finding is stream else stream_lead
        return leads

    def _is_the_streams(self, finding: Finding, stream: Finding | None, followers: int) -> bool:
        """Whether a change that the rest of the stream made too needs no alert of its own."""
        is_word_or_new = finding.topic.kind == "word" or finding.is_onset
        if stream:
            return is_word_or_new or followers >= _OUTAGE_HASHTAGS
        # With no alert of the stream's, a topic that is much of it must speak for it.
        size = self._archive.frame(STREAM, self._period).size
        is_small = finding.frames[1].size < _MUCH_OF_THE_STREAM * size
        return is_small and (is_word_or_new or finding.basis.span != "day")

    def _lead_of(self, word: Finding, leads: list[Lead], stream: Lead | None) -> Lead | None:
        if word.follows_stream and stream and self._same_place(word, stream.finding):
            return stream
        for lead in leads:
            if lead.finding.topic != STREAM and any(self._linked(word, f) for f in lead.members):
                return lead
        return None

    def _own_story(self, lead: Lead) -> str | None:
        """That of its topics' last alerts, if it goes on from them."""
        finding, status = lead.finding, lead.review.episode.status
        if status == "ends":
            told = (seen.story for seen in reversed(self._own[finding.topic]) if seen.story)
            return next(told, None)
        topics = {member.topic for member in lead.members}
        left = Changed(finding.changed.lost[:1], []).place(self._tree) & bool(finding.changed.lost)
        for seen in reversed(self._recent):
            goes_on = status == "continues" or seen.period.day == self._period.day
            goes_on |= bool(seen.changed.gained and (left & seen.changed.place(self._tree)).any())
            if (seen.topic == finding.topic and goes_on) or (
                seen.topic in topics and is_within(self._tree, finding, [seen.changed])
            ):
                return seen.story
        return None

    def _shared_story(self, lead: Lead, leads: list[Lead]) -> str | None:
        """That of another topic in the same place, with the same posts or much the same name."""
        for other in (other for other in leads if other.story):
            for first, second in product(lead.members, other.members):
                # What moves as the whole stream does, and when it does, is part of that happening.
                with_stream = STREAM in (first.topic, second.topic)
                with_stream &= not (first.is_onset or second.is_onset)
                if self._same_place(first, second) and (
                    with_stream or self._is_about(first, second.topic)
                ):
                    return other.story
        for seen in reversed(self._recent):
            if is_within(self._tree, lead.finding, [seen.changed]) and self._is_about(
                lead.finding, seen.topic
            ):
                return seen.story
        return None

    def _is_about(self, finding: Finding, topic: Topic) -> bool:
        shorter, longer = sorted((finding.topic.name, topic.name), key=len)
        is_named = len(shorter) >= _NAME_LETTERS and shorter in longer
        return is_named or self._shares(finding, topic)

    def _adds_nothing(self, lead: Lead) -> bool:
        """Within a day, another word for a story's known place is not worth an alert."""
        known = [
            seen.changed
            for seen in self._recent
            if seen.story == lead.story and hours_between(seen.period, self._period) <= 24
        ]
        is_hourly_word = lead.finding.topic.kind == "word" and not self._period.is_day
        return is_hourly_word and not reaches_further(
            self._tree, lead.finding, known, self._rules.min_shift
        )

    def _linked(self, finding: Finding, other: Finding) -> bool:
        return self._same_place(finding, other) and self._shares(finding, other.topic)

    def _shares(self, finding: Finding, topic: Topic) -> bool:
        return (topic == STREAM and finding.follows_stream) or self._together(finding, topic)

    def _same_place(self, first: Finding, second: Finding) -> bool:
        if not (first.changed.gained and second.changed.gained):
            left = (
                Changed(finding.changed.lost, []).place(self._tree) for finding in (first, second)
            )
            return bool(first.changed.lost and second.changed.lost and np.logical_and(*left).any())
        return is_within(self._tree, first, [second.changed]) or is_within(
            self._tree, second, [first.changed]
        )

    def _reason(self, lead: Lead, finding: Finding) -> str:
        is_related = finding is not lead.finding and lead.review.reason == "moved"
        return "related" if is_related else lead.review.reason

    def _sighting(self, finding: Finding, reason: str, story: str | None) -> Sighting:
        basis, episode = finding.basis, self._reviews[finding.topic].episode
        since = basis.before[0].day
        return Sighting(
            finding.topic, basis.span, self._period, since, finding.changed, reason, episode, story
        )


def recent(earlier: Sequence[Sighting], period: Period) -> list[Sighting]:
    """Those whose stories may still go on."""
    told = [s for s in earlier if s.story and hours_between(s.period, period) <= STORY_HOURS]
    ended = {(seen.topic, seen.story) for seen in told if seen.episode.status == "ends"}
    return [seen for seen in told if (seen.topic, seen.story) not in ended]


def _is_all_of(finding: Finding, stream: Finding) -> bool:
    """In a collection of one hashtag, the stream's alert would be that hashtag's again."""
    return finding.frames[1].size >= _ALL_OF_THE_STREAM * stream.frames[1].size
