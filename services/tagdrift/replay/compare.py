"""Compares any two days, or ranges of days, of one hashtag in a replay."""

import re
from datetime import date
from functools import reduce
from operator import and_
from pathlib import Path

import msgspec
import numpy as np

from tagdrift.errors import TagdriftError
from tagdrift.geo import load_geography
from tagdrift.movement import Flow, Scores, Summary, flows, judge, measure, sentence, summarise
from tagdrift.pipeline import Archive
from tagdrift.pipeline.alert import Count
from tagdrift.pipeline.closing import common_hours
from tagdrift.pipeline.frames import hour_list
from tagdrift.posts import fold
from tagdrift.replay.outputs import open_replay


class Comparison(msgspec.Struct):
    """The fields mean what they do in an alert. In a range, an author counts once a day."""

    hashtag: str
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


def compare(folder: Path, hashtag: str, first: str, second: str) -> Comparison:
    """`first` and `second` are each a day, 2017-09-01, or a range, 2017-09-01..2017-09-03."""
    archive, rules = open_replay(folder)
    hashtag = fold(hashtag.strip()).removeprefix("#")
    sides = [_days_used(archive, hashtag, span) for span in (first, second)]
    if shared := set(sides[0]) & set(sides[1]):
        raise TagdriftError(f"{min(shared)} is on both sides of the comparison")
    # Each day meets one from the other side, which is enough to find the hours it lacks.
    meetings = [
        sorted(side[at % len(side)] for side in sides) for at in range(max(map(len, sides)))
    ]
    hours = reduce(and_, (common_hours(archive, *days) for days in meetings))
    before, after = (
        np.sum([archive.frame(hashtag, day).counts(hours) for day in side], axis=0)
        for side in sides
    )
    if not (before.any() and after.any()):
        raise TagdriftError(f"#{hashtag} has no posts in hours that all of these days cover")
    verdict = judge(before, after, alpha=rules.alpha, min_shift=rules.min_shift)
    moves = flows(before, after, verdict)
    # Flows describe even a change that may be noise; the sentence must not assert one.
    told = [] if verdict.reason == "not_significant" else moves
    return Comparison(
        hashtag=hashtag,
        before=sides[0],
        after=sides[1],
        hours=hour_list(hours),
        count=Count(int(before.sum()), int(after.sum())),
        moved=verdict.moved,
        verdict=verdict.reason,
        p_value=verdict.p_value,
        shift=verdict.shift,
        scores=measure(load_geography(), before, after, unnormalised=rules.unnormalised_emd),
        flows=moves,
        summary=summarise(
            load_geography(), before, after, archive.weights(sides[1][0]), rules.summary_size
        ),
        text=sentence(f"#{hashtag}", before, after, told),
    )


def _days_used(archive: Archive, hashtag: str, span: str) -> list[date]:
    try:
        ends = [date.fromisoformat(end.strip()) for end in re.split(r"\.\.|[:/]", span, maxsplit=1)]
    except ValueError:
        raise TagdriftError(f"{span!r} is not YYYY-MM-DD or YYYY-MM-DD..YYYY-MM-DD") from None
    if ends[0] > ends[-1]:
        raise TagdriftError(f"the range {span} ends before it begins")
    known = archive.days()
    days = [day for day in known if ends[0] <= day <= ends[-1] and archive.frame(hashtag, day).size]
    if not days:
        raise TagdriftError(
            f"#{hashtag} has no located posts on {span}; the replay spans {known[0]} to {known[-1]}"
        )
    return days
