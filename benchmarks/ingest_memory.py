"""Whether the memory of the workers and of Redis levels off, over 60 simulated days."""

from collections.abc import Iterator
from datetime import UTC, datetime
from statistics import median

from benchmarks.harness import Row, memory_bytes
from benchmarks.ingest import produce, servers
from tagdrift.broker import DayEnd, producer, send_marker
from tagdrift.posts import decode_records
from tagdrift.simulate import Simulation, stream

DAYS, POSTS_PER_DAY = 60, 15_000


def run() -> Iterator[Row]:
    blocks = stream(Simulation(seed=6, days=DAYS, posts_per_day=POSTS_PER_DAY, tweet_bytes=0))
    tweets = (line for block in blocks for line in block.splitlines())
    megabytes = {"ingest": [], "score": [], "Redis": []}
    with servers() as deploy, deploy() as live:
        workers = {name: live.start(name) for name in ("ingest", "score")}
        client, markers = live.store.client, producer(live.connection)
        for _ in range(DAYS):
            today = [next(tweets) for _ in range(POSTS_PER_DAY)]
            time_s = decode_records(today[:1]).posts.time_ms[0] / 1000
            day = datetime.fromtimestamp(time_s, UTC).date()
            produce(live, today)
            send_marker(markers, live.topics.posts, DayEnd(day))
            live.wait_until_scored(day)
            for name, worker in workers.items():
                megabytes[name].append(memory_bytes(worker.pid) / 1e6)
            megabytes["Redis"].append(client.info("memory")["used_memory"] / 1e6)
        markers.close()
        assert live.alerts()
    for name, series in megabytes.items():
        earlier, last = median(series[35:40]), median(series[-5:])
        work = f"Memory of {name}, {POSTS_PER_DAY:,} posts a day"
        figures = (f"{last:.1f} MB, days 56 to 60", f"{earlier:.1f} MB, days 36 to 40")
        yield Row(work, *figures, last / earlier, at_most=1.1)
