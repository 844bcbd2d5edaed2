"""Files to column batches, beside libraries that only decode the same files."""

import gzip
import shutil
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import msgspec
import pyarrow.csv
import pyarrow.parquet

from benchmarks.harness import Row, timed
from tagdrift.posts import read
from tagdrift.posts.records import v1, v2
from tagdrift.settings.reading import Reading
from tagdrift.simulate import Simulation, write


def count_posts(path: Path) -> int:
    return sum(len(batch.posts) for batch in read([path], Reading()))


def decode_lines(record: type, opener: Callable, path: Path) -> int:
    with opener(path, "rb") as file:
        return sum(1 for _ in map(msgspec.json.Decoder(record).decode, file))


def read_csv(path: Path) -> pyarrow.Table:
    return pyarrow.csv.read_csv(
        path,
        pyarrow.csv.ReadOptions(use_threads=False),
        pyarrow.csv.ParseOptions(newlines_in_values=True),
    )


def compared(work: str, path: Path, baseline: str, count: Callable[[Path], int]) -> Row:
    ours_s, posts = timed(partial(count_posts, path))
    theirs_s, records = timed(partial(count, path))
    assert posts == records
    against = f"{baseline} alone: {records / theirs_s:,.0f}/s"
    return Row(
        f"Read {posts:,} {work}", f"{posts / ours_s:,.0f} posts/s", against, theirs_s / ours_s
    )


def run(posts: int = 100_000) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        paths = {form: Path(scratch, form) for form in ("v1", "v2", "csv")}
        for form, path in paths.items():
            write(path, Simulation(days=1, posts_per_day=posts, format=form, tweet_bytes=3000))
        with (
            paths["v1"].open("rb") as plain,
            gzip.open(packed := Path(scratch, "gz"), "wb", 1) as file,
        ):
            shutil.copyfileobj(plain, file)
        pyarrow.parquet.write_table(read_csv(paths["csv"]), parquet := Path(scratch, "parquet"))
        read_parquet = partial(pyarrow.parquet.read_table, use_threads=False)

        yield compared(
            "3 kB v1.1 tweets", paths["v1"], "msgspec", partial(decode_lines, v1.Tweet, open)
        )
        yield compared(
            "of them, gzipped",
            packed,
            "`gzip` and msgspec",
            partial(decode_lines, v1.Tweet, gzip.open),
        )
        yield compared(
            "v2 stream lines", paths["v2"], "msgspec", partial(decode_lines, v2.Response, open)
        )
        yield compared("CSV rows", paths["csv"], "pyarrow", lambda path: len(read_csv(path)))
        yield compared("Parquet rows", parquet, "pyarrow", lambda path: len(read_parquet(path)))
