"""The second step: fixes what all shards of a period must agree on."""

import numpy as np

from tagdrift.movement import Pair, stream_shift
from tagdrift.movement.stream_shift import changed_zones
from tagdrift.movement.wobble import common_wobble
from tagdrift.pipeline import runs
from tagdrift.pipeline.archive import Archive
from tagdrift.pipeline.calendar import Calendar, Period
from tagdrift.pipeline.comparison import SPANS, Comparison, least_size
from tagdrift.pipeline.records import Basis, Record
from tagdrift.pipeline.topic import KINDS, STREAM, Kind, Topic, kinds_of
from tagdrift.pipeline.tracking import is_wanted
from tagdrift.settings.rules import Rules

SHIFT_SAMPLE = 300  # hashtags enough to tell whether most of them shifted alike
WOBBLE_SAMPLE = 60


def make_record(
    archive: Archive, calendar: Calendar, period: Period, rules: Rules
) -> Record | None:
    """From this period's and earlier frames alone. An hour with nothing to test has none."""
    if not (archive.tally(period.day) if period.is_day else archive.hour_tally(period)):
        return None
    is_large = archive.frame(STREAM, period).size >= least_size(period, rules)
    if not (is_large or period.is_day):
        return None
    found = (
        basis for span in rules.spans for basis in SPANS[span].bases(archive, calendar, period)
    )
    record = Record(rules, list(filter(None, found)), [0] * len(KINDS))
    large: dict[int, Topic] = {}
    for frames in archive.parts(period):
        rows = np.flatnonzero(frames.sizes >= rules.min_count)
        counts = np.bincount(kinds_of(frames.keys[rows]), minlength=len(KINDS))
        record.topics = (counts + record.topics).tolist()
        if period.is_day:
            large |= {topic.key: topic for _, topic in frames.topics(rules.min_count)}
    if rules.watch:
        record.topics = [
            min(count, len(rules.watch) + len(rules.groups)) for count in record.topics
        ]

    for basis in record.bases if is_large else ():
        stream = Comparison.of(archive, STREAM, basis)
        basis.stream_zones = changed_zones(archive.geography, *stream.frames)
        if basis.span == "day":
            order = runs.scramble(np.array(list(large), np.uint64)).argsort().tolist()
            topics = np.array(list(large.values()), object)[order].tolist()
            hashtags = _sample(archive, topics, ("hashtag", "group"), basis, rules, SHIFT_SAMPLE)
            record.shift = stream_shift(archive.geography, hashtags, rules.min_shift)
            words = _sample(archive, topics, ("word",), basis, rules, WOBBLE_SAMPLE - len(hashtags))
            if not record.shift:
                record.wobble = common_wobble(archive.geography, hashtags[:WOBBLE_SAMPLE] + words)
    return record


def _sample(
    archive: Archive,
    topics: list[Topic],
    kinds: tuple[Kind, ...],
    basis: Basis,
    rules: Rules,
    size: int,
) -> list[Pair]:
    """The pairs of the first topics that can be compared."""
    pairs: list[Pair] = []
    for topic in topics:
        if len(pairs) >= size:
            break
        if topic.kind in kinds and is_wanted(topic, rules) and basis.tracking.covers(topic):
            frames = Comparison.of(archive, topic, basis).frames
            if min(frame.sum() for frame in frames) >= rules.min_count:
                pairs.append(frames)
    return pairs
