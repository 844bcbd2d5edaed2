"""The error rates of `found` and `unmoved`, on a GeoJSON file of a city's wards."""

from collections.abc import Iterator

from benchmarks import found, unmoved
from benchmarks.harness import Row
from benchmarks.trials import city_file


def run() -> Iterator[Row]:
    with city_file() as wards:
        yield from found.rows(wards, "256 wards")
        yield from unmoved.rows(wards, "256 wards")
