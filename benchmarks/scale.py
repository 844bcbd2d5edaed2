"""Replays a stream of the paper's size, and a tenth of it, in time order and shuffled."""

import random
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from benchmarks.harness import Process, Row, tagdrift
from tagdrift.simulate import Simulation, write

PAPER_POSTS, PAPER_DAYS = 20_900_000, 29
ORDERS = ("in time order", "shuffled")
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


def replays(posts: int, orders: Sequence[str] = ORDERS) -> dict[str, Process]:
    with tempfile.TemporaryDirectory() as scratch:
        files = {order: Path(scratch, f"{order}.csv") for order in orders}
        simulation = Simulation(days=PAPER_DAYS, posts_per_day=posts // PAPER_DAYS, format="csv")
        # In a child, since a process is charged with the peak memory of the one that started it.
        with ProcessPoolExecutor(1) as child:
            child.submit(write, files[ORDERS[0]], simulation).result()
            if len(files) > 1:
                child.submit(shuffle, *files.values()).result()
        runs = {
            order: tagdrift("replay", file, "--out", Path(scratch, order), cores=1)
            for order, file in files.items()
        }
        assert len({Path(scratch, order, "alerts.jsonl").read_bytes() for order in runs}) == 1
    return runs


def memory(posts: int = PAPER_POSTS) -> Iterator[Row]:
    """The first row of `run`, in under half of its time."""
    [(order, whole)] = replays(posts, ORDERS[:1]).items()
    yield _peak(posts, order, whole)


def run(posts: int = PAPER_POSTS) -> Iterator[Row]:
    tenths = replays(posts // 10)
    for order, whole in replays(posts).items():
        yield _peak(posts, order, whole)
        ours, against = f"{whole.wall_s:.0f} s", f"a tenth of it: {tenths[order].wall_s:.1f} s"
        yield Row("The same: time", ours, against, whole.wall_s / tenths[order].wall_s, at_most=10)


def _peak(posts: int, order: str, whole: Process) -> Row:
    work = f"`replay`, {posts / 1e6:.3g}M posts over {PAPER_DAYS} days, {order}, one core: memory"
    return Row(work, f"{whole.wall_s:.0f} s", "", whole.peak_mb / 1024, " GB", at_most=2)
