"""Looks for the end of each open episode, which may come too gently for any other test."""

from collections.abc import Iterator, Sequence

from tagdrift.movement import Thresholds, judge
from tagdrift.pipeline import episodes
from tagdrift.pipeline.archive import Archive
from tagdrift.pipeline.comparison import Comparison
from tagdrift.pipeline.judging import Judge
from tagdrift.pipeline.records import Finding, Record, Sighting

_LEAST_WAY = 0.5


def gentle_endings(
    archive: Archive, record: Record, earlier: Sequence[Sighting]
) -> Iterator[Finding]:
    """Compares today with the day of each episode's last alert, at half of `min_shift`."""
    rules = record.rules
    bases = {basis.before[0]: basis for basis in record.bases if basis.span == "drift"}
    for topic, own in episodes.by_topic(earlier if bases else ()).items():
        last, basis = own[-1], bases.get(own[-1].period)
        is_open = last.reason == "moved" and last.episode.status != "ends"
        if not (is_open and basis and basis.tracking.covers(topic)):
            continue
        comparison = Comparison.of(archive, topic, basis)
        if min(frame.sum() for frame in comparison.frames) < rules.min_count:
            continue
        thresholds = Thresholds(rules.alpha, rules.min_shift / 2)
        if (verdict := judge(archive.geography, *comparison.frames, thresholds)).moved:
            finding = Judge(archive, record, basis).finding(comparison, verdict)
            if episodes.review(archive, rules, finding, own).way_back >= _LEAST_WAY:
                yield finding
