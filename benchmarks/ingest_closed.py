"""A live day through its close, in posts per CPU-second of ingest, the scorer and Redis.

Ours is timed until every hour and the day are tested, told and measured. Quix Streams only counts
the same topics, each author once a day, and its counts must equal ours.
"""

import signal
from collections.abc import Iterator

from benchmarks.harness import Row
from benchmarks.ingest import (
    DAYS,
    WARM_UP,
    by_leaf,
    probes,
    quix_counts,
    send,
    start_peer,
    timed,
    two_days,
)
from benchmarks.live import cpu_s, mark, servers
from tagdrift.broker import DayEnd

POSTS = 150_000


def run() -> Iterator[Row]:
    first, tweets = two_days(POSTS)
    warm_up, topics = first[-WARM_UP:], probes(tweets)
    with servers() as deploy:
        with deploy() as live:
            ingest, scorer = live.start("ingest"), live.start("score")
            send(live, first)
            mark(live, DayEnd(DAYS[0]))
            live.wait_until_scored(DAYS[0])
            scorer.send_signal(signal.SIGSTOP)
            ours_s = timed(live, ingest, [], tweets)
            mark(live, DayEnd(DAYS[1]))
            ours_s -= cpu_s(live, scorer)
            scorer.send_signal(signal.SIGCONT)
            live.wait_until_scored(DAYS[1])
            ours_s += cpu_s(live, scorer)
            counts = [by_leaf(live.archive().frame(topic, DAYS[1])) for topic in topics]
        with deploy() as live:
            worker = start_peer(live, "quix-authors", warm_up + tweets)
            quix_s = timed(live, worker, warm_up, tweets)
            assert counts == quix_counts(live, worker, topics) and all(counts)
    work = f"A live day of {POSTS:,} tweets through its close, posts per CPU-second"
    against = f"Quix Streams, counting authors {POSTS / quix_s:,.0f}"
    yield Row(work, f"{POSTS / ours_s:,.0f}", against, quix_s / ours_s, at_least=2)
