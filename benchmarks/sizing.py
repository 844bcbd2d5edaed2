"""What a live day costs, at the paper's daily volume and at ten times that."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path

from benchmarks.closing import DAYS, close_second_day
from benchmarks.harness import Row
from benchmarks.replay import PAPER_POSTS_PER_DAY
from tagdrift.simulate import Simulation, stream


def write_days(posts: int, folder: Path) -> list[Path]:
    simulation = Simulation(seed=6, first_day=DAYS[0], days=2, posts_per_day=posts, format="flat")
    lines = chain.from_iterable(block.splitlines(keepends=True) for block in stream(simulation))
    paths = [folder / f"{day}.jsonl" for day in DAYS]
    for path in paths:
        with path.open("wb") as file:
            file.writelines(islice(lines, posts))
    return paths


def run() -> Iterator[Row]:
    for posts in (PAPER_POSTS_PER_DAY, 10 * PAPER_POSTS_PER_DAY):
        close = close_second_day(partial(write_days, posts))
        assert close.alerts
        day = f"A live day of {posts:,} posts and {close.pairs:,} pairs"
        for what, figure, unit in (
            ("Redis CPU in ingest", close.ingest_redis_cpu_s * 1e6 / posts, " µs a post"),
            ("Redis memory while open", close.redis_open_bytes / posts, " bytes a post"),
            ("Redis memory at its peak", close.redis_peak_bytes / posts, " bytes a post"),
            ("Redis memory once closed", close.redis_closed_bytes / posts, " bytes a post"),
            ("the scorer's peak memory", close.scorer_peak_bytes / 1e6, " MB"),
            ("close to last alert", close.alerts_s, " s"),
            ("close to last score", close.scored_s, " s"),
        ):
            yield Row(f"{day}: {what}", "", "", figure, unit)
