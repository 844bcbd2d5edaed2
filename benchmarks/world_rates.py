"""The error rates of `found` and `unmoved`, on the whole world."""

from collections.abc import Iterator

from benchmarks import found, unmoved
from benchmarks.harness import Row


def run() -> Iterator[Row]:
    yield from found.rows("world", "world")
    yield from unmoved.rows("world", "world")
