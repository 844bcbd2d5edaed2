"""What the alerts of every span told of each kind of planted event, and the stories of none."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta

from msgspec import Struct

from tagdrift.pipeline.alert import Alert
from tagdrift.simulate import Movement, Truth

_WEEK = [timedelta(days) for days in range(8)]


class Told(Struct):
    kind: str
    planted: int
    told: int


class Stories(Struct):
    """A story is false if it has no alert on an event's words, or on a topic that just moved."""

    kinds: list[Told]
    stories: int
    false_stories: int


def stories(alerts: Sequence[Alert], truth: Truth, min_shift: float) -> Stories:
    alerted = {(name, alert.day) for alert in alerts for name in _names(alert)}
    told = defaultdict(list)
    for move in truth.movements:
        days = _days_to_tell(move, min_shift)
        if days and days[-1] < truth.settings.first_day + timedelta(truth.settings.days):
            told[move.kind].append(any((_name(move), day) in alerted for day in days))

    moving = {(_name(move), move.day + later) for move in truth.movements for later in _WEEK}
    words = set(truth.words)
    true = {
        alert.story
        for alert in alerts
        if any(name in words or (name, alert.day) in moving for name in _names(alert))
    }
    every = {alert.story for alert in alerts}
    kinds = [Told(kind, len(each), sum(each)) for kind, each in sorted(told.items())]
    return Stories(kinds, len(every), len(every - true))


def _days_to_tell(move: Movement, min_shift: float) -> list[date]:
    """None for a return, or for a step that is too small. A drift has a week."""
    if move.kind == "drift":
        return [move.day + later for later in _WEEK] if move.phase == "starts" else []
    return [move.day] if move.phase != "ends" and move.shift >= min_shift else []


def _name(move: Movement) -> str:
    return move.word or f"#{move.hashtag}"


def _names(alert: Alert) -> list[str]:
    return ["#" * (topic.kind != "word") + topic.name for topic in (alert.topic, *alert.related)]
