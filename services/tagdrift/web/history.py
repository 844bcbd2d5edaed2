"""One topic, day by day: its size, its places, and why it did or did not alert."""

from collections.abc import Iterable
from datetime import date

from msgspec import Struct

from tagdrift.movement import Scores
from tagdrift.pipeline.archive import Archive
from tagdrift.pipeline.calendar import ONE_DAY
from tagdrift.pipeline.records import Score
from tagdrift.pipeline.topic import Topic
from tagdrift.pipeline.tracking import is_wanted
from tagdrift.web.cards import AlertCard
from tagdrift.web.places import ByRegion


class TopicDay(Struct, omit_defaults=True):
    """`reason` is the verdict's, or says why there was no test; docs/dashboard.md lists them."""

    day: date
    count: int
    reason: str
    hours: int = 24  # how many were compared
    p_value: float | None = None
    shift: float | None = None
    scores: Scores | None = None
    alert: str | None = None  # the id of its alert against the day before
    text: str | None = None  # that alert's sentence
    places: ByRegion | None = None
    frame: ByRegion | None = None


def was_counted(archive: Archive, topic: Topic, day: date) -> bool:
    return topic.kind != "stream" or archive.has_stream(day)


class Verdicts:
    """What became of each topic on one closed day. `cards` are the day's alerts."""

    def __init__(self, archive: Archive, day: date, cards: Iterable[AlertCard]) -> None:
        self._archive, self._day, self._record = archive, day, archive.record(day)
        self._cards = {card.topic: card for card in cards if card.span == "day"}
        self._scores: dict[int, dict[Topic, Score]] = {}

    def row(self, topic: Topic, size: int) -> TopicDay:
        row = self._verdict(topic, size)
        if card := self._cards.get(topic):
            row.reason, row.alert, row.text = "moved", card.id, card.text
        return row

    def _verdict(self, topic: Topic, size: int) -> TopicDay:
        archive, day, record = self._archive, self._day, self._record
        if record is None:
            return TopicDay(day, size, "unscored")
        rules = record.rules
        if size < rules.min_count:
            return TopicDay(day, size, "too_few")
        if score := self._score(topic):
            hours = record.hours.bit_count()
            return TopicDay(
                day, size, score.reason, hours, score.p_value, score.shift, score.scores
            )
        if not is_wanted(topic, rules) or "day" not in rules.spans:
            reason = "not_watched"
        elif archive.tally(day - ONE_DAY) is None:
            reason = "no_previous_day"
        elif archive.frame(topic, day - ONE_DAY).size < rules.min_count:
            reason = "too_few_before"
        else:
            reason = "no_common_hours"
        return TopicDay(day, size, reason)

    def _score(self, topic: Topic) -> Score | None:
        if (shard := topic.shard) not in self._scores:
            self._scores[shard] = {s.topic: s for s in self._archive.scores(self._day, [shard])}
        return self._scores[shard].get(topic)
