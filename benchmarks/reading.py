"""Files to column batches, beside loops that only decode the same files."""

import gzip
import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import Row, timed
from benchmarks.replay import FORMATS
from tagdrift.posts import read
from tagdrift.settings.reading import Reading
from tagdrift.simulate import Simulation, write


def count_posts(path: Path) -> int:
    return sum(len(batch.posts) for batch in read([str(path)], Reading()))


def count_gzip_lines(path: Path) -> int:
    with gzip.open(path) as file:
        return sum(1 for _ in file)


def compared(work: str, path: Path, baseline: str, loop) -> Row:
    ours_s, posts = timed(partial(count_posts, path))
    theirs_s, records = timed(partial(loop, path))
    assert posts == records
    against = f"{baseline}: {records / theirs_s:,.0f}/s"
    return Row(work, f"{posts / ours_s:,.0f} posts/s", against, theirs_s / ours_s)


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        for form, name, baseline, loop, _ in FORMATS:
            for posts in (2_000, 100_000):
                path = Path(scratch, f"{posts}.{form}")
                write(path, Simulation(days=1, posts_per_day=posts, format=form, tweet_bytes=3000))
                yield compared(f"Read {posts:,}, {name}", path, f"{baseline} alone", loop)
        packed = Path(scratch, "v1.gz")
        with Path(scratch, "100000.v1").open("rb") as plain, gzip.open(packed, "wb", 1) as file:
            shutil.copyfileobj(plain, file)
        work = "Read 100,000, gzipped v1.1 tweets"
        yield compared(work, packed, "`gzip.open`, lines alone", count_gzip_lines)
