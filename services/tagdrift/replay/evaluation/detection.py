"""Recall and false alerts against a known truth: the scan, and a threshold on each measure."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from msgspec import Struct

from tagdrift.errors import TagdriftError
from tagdrift.movement.counts import Floats
from tagdrift.pipeline.records import Score
from tagdrift.replay.evaluation import ranks
from tagdrift.settings.rules import Rules

Pair = tuple[str, date]

_PASSED_THE_SCAN = ("moved", "usual_wobble", "stream_shift")


class Planted(NamedTuple):
    """The true change of share of every hashtag and UTC day that moved at all."""

    shifts: Mapping[Pair, float]
    first_day: date
    days: int


class Rule(Struct):
    """What one way of alerting finds. Only measures have the last two fields."""

    name: str
    found: int
    false_alerts: int
    threshold: str | None = None
    false_alerts_at_scan_recall: int | None = None


class Detection(Struct):
    """Pairs that moved by less than min-shift are neither to be found nor false."""

    moved: int
    unmoved: int
    slight: int
    unscored: int  # moved, but not compared: under min-count, say
    rules: list[Rule]


def detection(
    scored: Mapping[Pair, Score], planted: Planted, days: Sequence[date], rules: Rules
) -> Detection:
    _check_days(planted, days, rules.timezone)
    due = {pair for pair, shift in planted.shifts.items() if shift >= rules.min_shift}
    moved = [score for pair, score in scored.items() if pair in due]
    unmoved = [score for pair, score in scored.items() if pair not in planted.shifts]

    def rule(name: str, reasons: Sequence[str]) -> Rule:
        found, false = (sum(s.reason in reasons for s in group) for group in (moved, unmoved))
        return Rule(name, found, false)

    scan = rule("Scan alone", _PASSED_THE_SCAN)
    positive, negative = (ranks.movement([s.scores for s in group]) for group in (moved, unmoved))
    thresholds = [_threshold(name, positive[name], negative[name], scan) for name in ranks.MEASURES]
    return Detection(
        len(moved),
        len(unmoved),
        len(scored) - len(moved) - len(unmoved),
        len(due) - len(moved),
        [rule("Alerts", ["moved"]), scan, *thresholds],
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


def _check_days(planted: Planted, days: Sequence[date], timezone: str) -> None:
    last_day = planted.first_day + timedelta(planted.days - 1)
    if any(datetime.combine(day, time(), ZoneInfo(timezone)).utcoffset() for day in days):
        raise TagdriftError(f"the truth is by UTC days, but the replay's timezone is {timezone}")
    if days[0] < planted.first_day or days[-1] > last_day:
        raise TagdriftError(
            f"the truth is of another stream: it covers {planted.first_day} to {last_day}, "
            f"and the replay {days[0]} to {days[-1]}"
        )
