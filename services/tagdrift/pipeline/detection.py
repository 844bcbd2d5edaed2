"""The third step: tests every large topic of some shards, and keeps those that moved.

All topics go through the scan together. Only the few that pass it are then judged one by one.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from tagdrift.movement import Counts, Thresholds
from tagdrift.movement.onset import may_break_out
from tagdrift.movement.scan import scan
from tagdrift.movement.verdict import read
from tagdrift.pipeline.alert import Count
from tagdrift.pipeline.archive import Archive
from tagdrift.pipeline.comparison import Comparison, least_size, matrices
from tagdrift.pipeline.judging import Judge
from tagdrift.pipeline.records import Basis, Finding, Record, Score
from tagdrift.pipeline.topic import STREAM, Topic
from tagdrift.pipeline.tracking import is_wanted


def detect(
    archive: Archive, record: Record, shards: Sequence[int]
) -> tuple[list[Score], list[Finding]]:
    """A score for each pair of consecutive days, and the findings of every span."""
    scores: list[Score] = []
    findings: list[Finding] = []
    if not record.bases:
        return scores, findings
    period, rules = record.bases[0].after[-1], record.rules
    least = least_size(period, rules)
    named = (topic for frames in archive.parts(period, shards) for _, topic in frames.topics(least))
    large = [topic for topic in named if topic.shard in shards and is_wanted(topic, rules)]
    for basis in record.bases:
        judge = Judge(archive, record, basis)
        if STREAM.shard in shards and (shift := judge.shared_shift()):
            findings.append(shift)
        # What moved since yesterday has not drifted.
        moved = {finding.topic for finding in findings if finding.basis.span == "day"}
        if topics := [t for t in large if t not in moved and basis.tracking.covers(t)]:
            batch = _Batch(archive, judge, basis, topics)
            findings += batch.movements(scores if basis.span == "day" else None)
            findings += batch.onsets() if basis.span != "drift" and rules.finds_onsets else ()
    return scores, findings


class _Batch:
    def __init__(self, archive: Archive, judge: Judge, basis: Basis, topics: list[Topic]) -> None:
        self._archive, self._judge, self._basis, self._topics = archive, judge, basis, topics
        keys = np.array([topic.key for topic in topics], np.uint64)
        self._before, self._after = matrices(archive, keys, basis)
        self._sizes = np.array([self._before.sum(axis=1), self._after.sum(axis=1)], np.int64)
        self._was_large, self._is_large = self._sizes >= judge.rules.min_count

    def movements(self, scores: list[Score] | None) -> list[Finding]:
        """Adds every pair's verdict to `scores`, if that is given."""
        rows = np.flatnonzero(self._was_large & self._is_large)
        # Yesterday's pair of a hashtag or group is reported in full, whatever it did.
        in_full = [scores is not None and self._topics[row].hashtag is not None for row in rows]
        least_change = np.where(in_full, 0, self._judge.rules.min_shift)
        found = scan(self._archive.geography, self._before[rows], self._after[rows], least_change)
        bounds = found.pair.searchsorted(np.arange(len(rows) + 1)).tolist()
        suspects = set(found.pair[self._loosest.passed(found) & self._judge.rose(found)].tolist())
        findings = []
        for pair in range(len(rows)) if scores is not None else sorted(suspects):
            row = int(rows[pair])
            topic = self._topics[row]
            own = found.take(slice(*bounds[pair : pair + 2]))
            verdict = read(own, self._judge.thresholds(topic))
            if verdict.moved:
                comparison = self._comparison(row)
                verdict = self._judge.verdict(comparison)
                if verdict.moved:
                    findings.append(self._judge.finding(comparison, verdict))
            if scores is not None:
                count = Count(*self._sizes[:, row].tolist())
                scores.append(Score(topic, count, verdict.p_value, verdict.shift, verdict.reason))
        return findings

    def onsets(self) -> list[Finding]:
        """Of the topics that were too small to compare."""
        rows = np.flatnonzero(~self._was_large & self._is_large)
        frames = self._before[rows], self._after[rows]
        rows = rows[may_break_out(self._archive.geography, *frames, self._basis.duration)]
        return list(filter(None, map(self._judge.onset, map(self._comparison, rows.tolist()))))

    @cached_property
    def _loosest(self) -> Thresholds:
        kinds = {topic.kind: topic for topic in self._topics}
        return max(map(self._judge.thresholds, kinds.values()))

    def _comparison(self, row: int) -> Comparison:
        frames = _dense(self._before, row), _dense(self._after, row)
        return Comparison(self._topics[row], self._basis, *frames)


def _dense(matrix: sparse.csr_array, row: int) -> Counts:
    cells = slice(*matrix.indptr[row : row + 2])
    return np.bincount(matrix.indices[cells], matrix.data[cells], matrix.shape[1]).astype(np.int64)
