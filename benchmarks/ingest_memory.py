"""Whether the memory of the workers and of Redis levels off, over 60 simulated days."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import islice
from statistics import median

from benchmarks.harness import Row, memory_bytes
from benchmarks.live import mark, produce, servers
from tagdrift.broker import DayEnd
from tagdrift.simulate import Simulation, stream

DAYS, POSTS_PER_DAY = 60, 5_000


def run() -> Iterator[Row]:
    simulation = Simulation(seed=6, days=DAYS, posts_per_day=POSTS_PER_DAY, format="flat")
    posts = (line for block in stream(simulation) for line in block.splitlines())
    megabytes = {"ingest": [], "score": [], "Redis": []}
    with servers() as deploy, deploy() as live:
        workers = {name: live.start(name) for name in ("ingest", "score")}
        for number in range(DAYS):
            day = simulation.first_day + timedelta(number)
            produce(live, islice(posts, POSTS_PER_DAY))
            mark(live, DayEnd(day))
            live.wait_until_scored(day)
            for name, worker in workers.items():
                megabytes[name].append(memory_bytes(worker.pid) / 1e6)
            megabytes["Redis"].append(live.store.client.info("memory")["used_memory"] / 1e6)
        assert live.alerts()
    for name, series in megabytes.items():
        earlier, last = median(series[35:40]), median(series[-5:])
        work = f"Memory of {name}, {POSTS_PER_DAY:,} posts a day"
        figures = (f"{last:.1f} MB, days 56 to 60", f"{earlier:.1f} MB, days 36 to 40")
        yield Row(work, *figures, last / earlier, at_most=1.1)
