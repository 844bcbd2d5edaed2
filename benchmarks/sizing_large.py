"""The same as `sizing` at ten times the paper's volume, on one scorer. It takes minutes."""

from collections.abc import Iterator

from benchmarks.harness import Row
from benchmarks.live import servers
from benchmarks.sizing import rows, second_day, simulated_days

POSTS = 7_200_000


def run() -> Iterator[Row]:
    with servers() as deploy, deploy() as live:
        costs = second_day(live, simulated_days(POSTS))
        assert live.alerts()
    yield from rows(POSTS, costs)
