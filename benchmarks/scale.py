"""Replays a stream of the paper's size, in time order and shuffled, and a tenth of it."""

import random
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from benchmarks.harness import Row, tagdrift

PAPER_POSTS, PAPER_DAYS = 20_900_000, 29
PILES = 200


def shuffle(source: Path, target: Path) -> None:
    """Deals the lines into piles on disk, then shuffles each, so that this process stays small."""
    rng = random.Random(1)
    with ExitStack() as stack, source.open("rb") as lines, target.open("wb") as out:
        out.write(next(lines))
        piles = [stack.enter_context(tempfile.TemporaryFile()) for _ in range(PILES)]
        for line in lines:
            piles[int(rng.random() * PILES)].write(line)
        for pile in piles:
            pile.seek(0)
            dealt = pile.readlines()
            rng.shuffle(dealt)
            out.writelines(dealt)


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        folder, runs = Path(scratch), {}
        for name, posts in (("tenth", PAPER_POSTS // 10), ("in time order", PAPER_POSTS)):
            size = ("--days", PAPER_DAYS, "--posts-per-day", posts // PAPER_DAYS)
            tagdrift("simulate", "--out", folder / f"{name}.csv", "--format", "csv", *size)
        shuffle(folder / "in time order.csv", folder / "shuffled.csv")
        for name in ("tenth", "in time order", "shuffled"):
            runs[name] = tagdrift("replay", folder / f"{name}.csv", "--out", folder / name, cores=1)
        tenth = runs.pop("tenth")
        assert len({(folder / name / "alerts.jsonl").read_bytes() for name in runs}) == 1
        for name, whole in runs.items():
            work = f"`replay`, 20.9M posts over 29 days, {name}, one core"
            yield Row(f"{work}: peak memory", "", "", whole.peak_mb / 1024, " GB", at_most=2)
            ours, against = f"{whole.wall_s:.0f} s", f"a tenth of it: {tenth.wall_s:.1f} s"
            yield Row(f"{work}: time", ours, against, whole.wall_s / tenth.wall_s, at_most=10)
