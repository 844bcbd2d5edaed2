"""Recall and false alerts against a known truth: the scan, and a threshold on each measure."""

from collections.abc import Callable, Mapping
from datetime import date

import numpy as np
from msgspec import Struct

from tagdrift.movement.counts import Floats
from tagdrift.pipeline.records import Score
from tagdrift.pipeline.topic import Topic
from tagdrift.replay.evaluation import ranks
from tagdrift.simulate import Truth

Pair = tuple[Topic, date]

_STOPPED_BY_THE_SCAN = ("not_significant", "small_shift")


class Rule(Struct):
    """What one way of alerting finds. Only measures have the last two fields."""

    name: str
    found: int
    false_alerts: int
    threshold: str | None = None
    false_alerts_at_scan_recall: int | None = None


class Detection(Struct):
    """Pairs that moved by under min-shift, or by habit, are neither to be found nor false."""

    moved: int
    unmoved: int
    slight: int
    unscored: int  # moved, but not compared: under min-count, say
    rules: list[Rule]


def detection(scored: Mapping[Pair, Score], truth: Truth, min_shift: float) -> Detection:
    shifts = {(Topic("hashtag", m.hashtag), m.day): m.shift for m in truth.movements if m.hashtag}
    habits = {(Topic("hashtag", d.hashtag), d.day) for d in truth.decoys if d.kind == "weekly"}
    due = {pair for pair, shift in shifts.items() if shift >= min_shift}
    moved = [score for pair, score in scored.items() if pair in due]
    unmoved = [s for pair, s in scored.items() if pair not in shifts and pair not in habits]

    def rule(name: str, alerts: Callable[[str], bool]) -> Rule:
        found, false = (sum(alerts(s.reason) for s in group) for group in (moved, unmoved))
        return Rule(name, found, false)

    scan = rule("Scan alone", lambda reason: reason not in _STOPPED_BY_THE_SCAN)
    positive, negative = (
        ranks.movement([s.scores for s in group if s.scores]) for group in (moved, unmoved)
    )
    thresholds = [_threshold(name, positive[name], negative[name], scan) for name in ranks.MEASURES]
    return Detection(
        len(moved),
        len(unmoved),
        len(scored) - len(moved) - len(unmoved),
        len(due) - len(moved),
        [rule("Alerts", lambda reason: reason == "moved"), scan, *thresholds],
    )


def _threshold(name: str, moved: Floats, unmoved: Floats, scan: Rule) -> Rule:
    """The lowest threshold that gives no more false alerts than the scan, found in hindsight."""
    field, sign = ranks.MEASURES[name]
    bar = np.append(np.sort(unmoved)[::-1], -np.inf)[scan.false_alerts]
    last_needed = np.append(np.inf, np.sort(moved)[::-1])[scan.found]
    return Rule(
        name,
        int((moved > bar).sum()),
        int((unmoved > bar).sum()),
        f"{field} {'>' if sign > 0 else '<'} {sign * bar:.4g}",
        int((unmoved >= last_needed).sum()),
    )
