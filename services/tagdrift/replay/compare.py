"""Compares any two days, or ranges of days, of one topic in a replay."""

import re
from datetime import date
from pathlib import Path

import msgspec

from tagdrift.errors import TagdriftError
from tagdrift.movement import Flow, Scores, Summary
from tagdrift.pipeline import STREAM, Archive, Topic
from tagdrift.pipeline.alert import Count, Episode
from tagdrift.pipeline.alert_building import build_alert
from tagdrift.pipeline.comparison import Comparison, between_days
from tagdrift.pipeline.episodes import Review
from tagdrift.pipeline.judging import Judge
from tagdrift.pipeline.records import Record
from tagdrift.pipeline.stories import Lead
from tagdrift.pipeline.topic import KINDS
from tagdrift.replay.outputs import open_replay
from tagdrift.spelling import fold


class Compared(msgspec.Struct):
    """The fields mean what they do in an alert. A range counts as its mean day."""

    topic: Topic
    hashtag: str | None
    before: list[date]
    after: list[date]
    hours: list[int]
    count: Count
    moved: bool
    verdict: str
    p_value: float
    shift: float
    scores: Scores
    flows: list[Flow]
    summary: Summary
    text: str


def compare(folder: Path, name: str, first: str, second: str) -> Compared:
    """`first` and `second` are each a day, 2017-09-01, or a range, 2017-09-01..2017-09-03."""
    archive, rules = open_replay(folder)
    topic = _topic(archive, name)
    sides = [_days_used(archive, topic, span) for span in (first, second)]
    if shared := set(sides[0]) & set(sides[1]):
        raise TagdriftError(f"{min(shared)} is on both sides of the comparison")
    basis = between_days(archive, archive.calendar(rules), *sides)
    if basis and not basis.tracking.covers(topic):
        raise TagdriftError(f"{topic} was not counted on all of these days")
    comparison = Comparison.of(archive, topic, basis) if basis else None
    if not (comparison and comparison.before.any() and comparison.after.any()):
        raise TagdriftError(f"{topic} has no posts in hours that all of these days cover")
    # One test that a person asked for: it has all of alpha, and is explained away by nothing.
    judge = Judge(archive, Record(rules, [comparison.basis], [1] * len(KINDS)), comparison.basis)
    verdict = judge.plain_verdict(comparison)
    review = Review(verdict.reason, Episode("opens", sides[1][-1]))
    alert = build_alert(archive, rules, Lead(judge.finding(comparison, verdict), review))
    own = {"before": sides[0], "after": sides[1], "moved": verdict.moved, "verdict": verdict.reason}
    fields = [name for name in Compared.__struct_fields__ if name not in own]
    return Compared(**own, **{name: getattr(alert, name) for name in fields})  # type: ignore[arg-type]


def _topic(archive: Archive, name: str) -> Topic:
    """The first that the name can mean, of those that the replay holds."""
    if name.strip() == "*":
        return STREAM
    if name.startswith("word:"):
        return Topic("word", fold(name.removeprefix("word:")))
    meanings = [Topic("hashtag", fold(name)), Topic("group", fold(name))]
    meanings += [] if "#" in name else [Topic("word", fold(name))]
    used = (t for t in meanings if any(archive.frame(t, day).size for day in archive.days()))
    return next(used, meanings[0])


def _days_used(archive: Archive, topic: Topic, span: str) -> list[date]:
    try:
        ends = [date.fromisoformat(end.strip()) for end in re.split(r"\.\.|[:/]", span, maxsplit=1)]
    except ValueError:
        raise TagdriftError(f"{span!r} is not YYYY-MM-DD or YYYY-MM-DD..YYYY-MM-DD") from None
    if ends[0] > ends[-1]:
        raise TagdriftError(f"the range {span} ends before it begins")
    known = archive.days()
    days = [day for day in known if ends[0] <= day <= ends[-1] and archive.frame(topic, day).size]
    if not days:
        raise TagdriftError(
            f"{topic} has no located posts on {span}; the replay spans {known[0]} to {known[-1]}"
        )
    return days
