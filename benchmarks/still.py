"""False stories in a stream of the paper's size in which nothing moves."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Row
from benchmarks.trials import replayed, stories
from tagdrift.pipeline.alert import Alert
from tagdrift.simulate import Simulation, write


def false_alerts(days: int, posts_per_day: int = 720_000, seed: int = 1) -> list[Alert]:
    settings = Simulation(
        seed=seed, days=days, posts_per_day=posts_per_day, still=True, format="flat"
    )
    with tempfile.TemporaryDirectory() as scratch:
        posts = Path(scratch, "still.jsonl.zst")
        write(posts, settings)
        return replayed(posts)


def run() -> Iterator[Row]:
    alerts = false_alerts(days=8)
    work = "False stories in a week of 720,000 posts a day, after a first day"
    yield Row(work, f"{len(alerts)} alerts", "", stories(alerts), "", at_most=1)
