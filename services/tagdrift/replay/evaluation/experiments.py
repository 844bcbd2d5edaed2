"""Runs every experiment on a replay's folder."""

import os
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path

import numpy as np
from msgspec import Struct

from tagdrift.errors import TagdriftError
from tagdrift.pipeline.calendar import Calendar
from tagdrift.replay import outputs
from tagdrift.replay.evaluation import plot, ranks
from tagdrift.replay.evaluation.detection import Detection, detection
from tagdrift.replay.evaluation.stories import Stories, stories
from tagdrift.replay.evaluation.summaries import Quality, quality
from tagdrift.simulate import Truth


class Evaluation(Struct):
    pairs: int
    kendall_tau: dict[str, dict[str, float | None]]
    summarised_pairs: int
    summaries: list[Quality]
    detection: Detection | None
    stories: Stories | None


def evaluate(folder: Path, summarised_pairs: int, truth: Truth | None = None) -> Evaluation:
    """Evaluate a finished replay, and draw the plot into its folder, unless that is read-only."""
    archive, rules = outputs.open_replay(folder)
    days = archive.days()
    if rules.measures != "all":
        raise TagdriftError(f"{folder} measured only its alerts: replay with --measures all")
    scored = {(s.topic, d): s for d in days for s in archive.scores(d) if s.topic.hashtag}
    measured = [score.scores for score in scored.values() if score.scores]
    if not measured:
        raise TagdriftError(
            f"{folder} compared no pairs: no hashtag reached min-count {rules.min_count} "
            "on two days in a row"
        )
    found = told = None
    if truth:
        _check_days(truth, days, archive.calendar(rules))
        found = detection(scored, truth, rules.min_shift)
        told = stories([a for day in days for a in archive.alerts(day)], truth, rules.min_shift)
    movement = ranks.movement(measured)
    if os.access(folder, os.W_OK):
        (folder / outputs.PLOT).write_text(plot.score_by_rank(movement), encoding="utf-8")
    pairs = list(scored)
    evenly = np.linspace(0, len(pairs) - 1, min(summarised_pairs, len(pairs))).round().astype(int)
    summaries = quality(archive, [pairs[at] for at in evenly])
    return Evaluation(len(pairs), ranks.kendall_tau(movement), len(evenly), summaries, found, told)


def _check_days(truth: Truth, days: Sequence[date], calendar: Calendar) -> None:
    first, hours = truth.settings.first_day, truth.day_start_utc_hours
    last = first + timedelta(truth.settings.days - 1)
    for day in days:
        if calendar.instant(day) != datetime.combine(day, time(), UTC) + timedelta(hours=hours):
            raise TagdriftError(
                f"the truth's days begin at {hours % 24:02}:00 UTC, and the replay's at "
                f"{calendar.instant(day):%H:%M}: give it the same --geography and --day-start"
            )
    if days[0] < first or days[-1] > last:
        raise TagdriftError(
            f"the truth is of another stream: it covers {first} to {last}, "
            f"and the replay {days[0]} to {days[-1]}"
        )
