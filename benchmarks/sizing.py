"""What a live day costs at the paper's volume, on one scorer and on two.

The second of two simulated days is ingested whole. Markers then end its hours, the busiest one
alone, and at last the day. Each close is timed from when ingest passed its marker.
"""

import time
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import date
from itertools import chain, islice
from typing import NamedTuple

from kafka.errors import BrokerResponseError

from benchmarks.harness import Row, memory_bytes
from benchmarks.live import mark, produce, redis_cpu_s, servers, wait_until_read
from tagdrift.broker import DayEnd, HourEnd, admin
from tagdrift.pipeline.calendar import Period
from tagdrift.simulate import Simulation, stream
from tests.servers.process import wait_until

POSTS = 720_000
DAYS = date(2025, 3, 3), date(2025, 3, 4)
BUSY_HOUR = 16  # of a day that begins at 09:00 UTC: the US evening


class Costs(NamedTuple):
    hour_s: float  # until its alerts were out
    day_s: float
    measured_s: float
    all_s: float  # every hour, and the day through its measures
    scorer_peak_bytes: int
    ingest_redis_cpu_s: float
    redis_open_bytes: int
    redis_peak_bytes: int
    redis_closed_bytes: int


def simulated_days(posts):
    simulation = Simulation(seed=6, first_day=DAYS[0], days=2, posts_per_day=posts, format="flat")
    lines = chain.from_iterable(block.splitlines() for block in stream(simulation))
    return islice(lines, posts), lines


def close(live, period):
    """The seconds until it was told, and until the scorers had nothing left."""
    calendar = wait_until(lambda: live.state().calendar)
    mark(live, DayEnd(period.day) if period.is_day else HourEnd(calendar.end_ms(period)))

    def wait_for(condition):
        while not condition(state := live.state()):
            time.sleep(0.1)
        return state, time.time()

    state, told_s = wait_for(lambda state: state.done("tell") >= period.number)
    ready_s = state.ready_ms(period.number) / 1000
    _, done_s = wait_for(lambda state: not period.is_day or state.done("measure") >= period.number)
    return told_s - ready_s, done_s - ready_s


def members(live):
    group = live.topics.score_group
    with closing(admin(live.connection)) as client, suppress(BrokerResponseError):
        return len(client.describe_groups([group])[group]["members"])


def second_day(live, days, scorers=1):
    """`days` gives the records of each of `DAYS`."""
    redis, (first, second) = live.store.client, days
    ingest, workers = live.start("ingest"), [live.start("score") for _ in range(scorers)]
    produce(live, first)
    wait_until(lambda: members(live) == scorers)
    close(live, Period(DAYS[0]))
    start_bytes, start_cpu_s = redis.info()["used_memory"], redis_cpu_s(live)
    produce(live, second)
    wait_until_read(live, ingest)
    open_bytes, ingested_cpu_s = redis.info()["used_memory"], redis_cpu_s(live)
    closes = [close(live, Period(DAYS[1], hour)) for hour in (BUSY_HOUR - 1, BUSY_HOUR, 22)]
    day_s, measured_s = close(live, Period(DAYS[1]))
    kept = redis.keys(f"{live.connection.namespace}:*:blobs:{DAYS[0].toordinal()}")
    return Costs(
        hour_s=closes[1][0],
        day_s=day_s,
        measured_s=measured_s,
        all_s=measured_s + sum(told_s for told_s, _ in closes),
        scorer_peak_bytes=max(memory_bytes(worker.pid, "VmHWM") for worker in workers),
        ingest_redis_cpu_s=ingested_cpu_s - start_cpu_s,
        redis_open_bytes=open_bytes - start_bytes,
        redis_peak_bytes=redis.info()["used_memory_peak"] - start_bytes,
        redis_closed_bytes=sum(redis.memory_usage(key, samples=0) for key in kept),
    )


def rows(posts: int, costs: Costs) -> Iterator[Row]:
    day = f"A live day of {posts:,} posts, one scorer"
    for what, figure, unit, target in (
        ("Redis CPU in ingest", costs.ingest_redis_cpu_s * 1e6 / posts, " µs a post", None),
        ("Redis memory while open", costs.redis_open_bytes / posts, " bytes a post", None),
        ("Redis memory at its peak", costs.redis_peak_bytes / posts, " bytes a post", None),
        (
            "Redis memory of a day that is kept",
            costs.redis_closed_bytes / posts,
            " bytes a post",
            None,
        ),
        ("the scorer's peak memory", costs.scorer_peak_bytes / 1e6, " MB", None),
        ("the busiest hour's close to its alerts", costs.hour_s, " s", 30),
        ("the day's close to its alerts", costs.day_s, " s", None),
        ("the day's close to its last measure", costs.measured_s, " s", None),
        ("all its closes", costs.all_s, " s", None),
    ):
        yield Row(f"{day}: {what}", "", "", figure, unit, at_most=target)


def run() -> Iterator[Row]:
    days, costs, alerts = [list(day) for day in simulated_days(POSTS)], [], []
    with servers() as deploy:
        for scorers in (1, 2):
            with deploy() as live:
                costs.append(second_day(live, days, scorers))
                alerts.append(live.alerts())
    assert alerts[0] and alerts[0] == alerts[1]
    one, two = costs
    yield from rows(POSTS, one)
    times = f"{two.all_s:.1f} s", f"one scorer {one.all_s:.1f} s"
    yield Row("All its closes on two scorers", *times, two.all_s / one.all_s, at_most=0.6)
    yield Row("The larger one's peak memory", "", "", two.scorer_peak_bytes / 1e6, " MB")
