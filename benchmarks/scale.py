"""Replays a stream of the paper's size, and a tenth of it, in time order and shuffled."""

import random
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from benchmarks.harness import Process, Row, tagdrift
from tagdrift.simulate import Simulation, write

PAPER_POSTS, PAPER_DAYS = 20_900_000, 29
PILES = 200


def shuffle(source: Path, target: Path) -> None:
    """Deals the lines into piles on disk, then shuffles each."""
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


def replay_in_both_orders(posts: int) -> dict[str, Process]:
    with tempfile.TemporaryDirectory() as scratch:
        files = {name: Path(scratch, f"{name}.csv") for name in ("in time order", "shuffled")}
        simulation = Simulation(days=PAPER_DAYS, posts_per_day=posts // PAPER_DAYS, format="csv")
        # In a child, since a process is charged with the peak memory of the one that started it.
        with ProcessPoolExecutor(1) as child:
            child.submit(write, files["in time order"], simulation).result()
            child.submit(shuffle, *files.values()).result()
        runs = {
            name: tagdrift("replay", file, "--out", Path(scratch, name), cores=1)
            for name, file in files.items()
        }
        assert len({Path(scratch, name, "alerts.jsonl").read_bytes() for name in runs}) == 1
    return runs


def run() -> Iterator[Row]:
    tenths = replay_in_both_orders(PAPER_POSTS // 10)
    for name, whole in replay_in_both_orders(PAPER_POSTS).items():
        work, tenth = f"`replay`, 20.9M posts over 29 days, {name}, one core", tenths[name]
        yield Row(f"{work}: peak memory", "", "", whole.peak_mb / 1024, " GB", at_most=2)
        ours, against = f"{whole.wall_s:.0f} s", f"a tenth of it: {tenth.wall_s:.1f} s"
        yield Row(f"{work}: time", ours, against, whole.wall_s / tenth.wall_s, at_most=10)
