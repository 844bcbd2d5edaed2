"""Runs every experiment on a replay's folder."""

from pathlib import Path

import numpy as np
from msgspec import Struct

from tagdrift.errors import TagdriftError
from tagdrift.pipeline.records import STREAM
from tagdrift.replay import outputs
from tagdrift.replay.evaluation import plot, ranks
from tagdrift.replay.evaluation.detection import Detection, Planted, detection
from tagdrift.replay.evaluation.summaries import Quality, quality


class Evaluation(Struct):
    pairs: int
    kendall_tau: dict[str, dict[str, float | None]]
    summarised_pairs: int
    summaries: list[Quality]
    detection: Detection | None


def evaluate(folder: Path, summarised_pairs: int, planted: Planted | None = None) -> Evaluation:
    """Evaluate a finished replay, and draw the plot into its folder."""
    archive, rules = outputs.open_replay(folder)
    days = archive.days()
    scored = {
        (s.hashtag, day): s for day in days for s in archive.scores(day) if s.hashtag != STREAM
    }
    if not scored:
        raise TagdriftError(
            f"{folder} compared no pairs: no hashtag reached min-count {rules.min_count} "
            "on two days in a row"
        )
    found = detection(scored, planted, days, rules) if planted else None
    movement = ranks.movement([score.scores for score in scored.values()])
    (folder / outputs.PLOT).write_text(plot.score_by_rank(movement), encoding="utf-8")
    pairs = list(scored)
    evenly = np.linspace(0, len(pairs) - 1, min(summarised_pairs, len(pairs))).round().astype(int)
    summaries = quality(archive, [pairs[at] for at in evenly])
    return Evaluation(len(pairs), ranks.kendall_tau(movement), len(evenly), summaries, found)
