"""Closes a day of a million hashtags on real Kafka and Redis, with one scorer.

The scorer is paused while the day is ingested. It is timed from waking: through the fold, to when
a subscriber has the last alert, and on until every score is stored.
"""

import signal
import time
from collections.abc import Callable, Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.harness import Row, memory_bytes
from benchmarks.ingest import PARTITIONS, redis_cpu_s, servers
from benchmarks.movement import pair
from tagdrift.geo import tree
from tagdrift.pipeline import Archive
from tests.servers.process import wait_until

HASHTAGS, SCORED, MOVING = 1_000_000, 10_000, 100
DAYS = date(2025, 3, 3), date(2025, 3, 4)


def write_days(folder: Path) -> list[Path]:
    rng = np.random.default_rng(8)
    pairs = [
        pair(
            rng, round((100 if moved else 30) * (1 + rng.pareto(1.5))), rng.choice([0, 0.9]), moved
        )
        for moved in [0.5] * MOVING + [0] * (SCORED - MOVING)
    ]
    counties = np.arange(tree().exact_count)
    places = [f"{lon:.4f},{lat:.4f}" for lon, lat in tree().lonlat[counties]]
    words = [f"word{number}" for number in range(5000)]
    paths = []
    for side, day in enumerate(DAYS):
        mentions = [(n, at) for n, both in enumerate(pairs) for at in counties.repeat(both[side])]
        mentions += zip(range(SCORED, HASHTAGS), rng.choice(counties, HASHTAGS), strict=False)
        seconds = rng.integers(86_400, size=len(mentions)) + (day - date(1970, 1, 1)).days * 86_400
        texts = (rng.zipf(1.3, (len(mentions), 14)) % len(words)).tolist()
        paths.append(folder / f"{day}.csv")
        with paths[-1].open("w") as file:
            file.write("id,created_at,text,longitude,latitude\n")
            for row, (hashtag, county) in enumerate(mentions):
                text = " ".join(map(words.__getitem__, texts[row]))
                file.write(
                    f"{side + 1}{row:09},{seconds[row]},{text} #t{hashtag},{places[county]}\n"
                )
    return paths


class Close(NamedTuple):
    hashtags: int
    pairs: int
    alerts: int
    alerts_s: float
    scored_s: float
    scorer_peak_bytes: int
    ingest_redis_cpu_s: float
    redis_open_bytes: int  # what the day took until it closed
    redis_peak_bytes: int
    redis_closed_bytes: int


def close_second_day(write: Callable[[Path], list[Path]]) -> Close:
    """`write` puts a file for each of `DAYS` in a folder."""
    with servers() as deploy, deploy() as live:
        first, second = write(live.folder)
        redis = live.store.client
        live.start("ingest")
        scorer = live.start("score", "--session-timeout-s", 300)
        live.run("feed", first)
        live.wait_until_scored(DAYS[0], 300)
        time.sleep(3)  # for it to commit its offsets and drop the text
        scorer.send_signal(signal.SIGSTOP)
        start_bytes, start_cpu_s = redis.info()["used_memory"], redis_cpu_s(redis)
        live.run("feed", second)

        def is_ingested() -> bool:
            partitions = live.ledger.read().partitions.values()
            return sum(progress.marker_day == DAYS[1] for progress in partitions) == PARTITIONS

        wait_until(is_ingested, 120, "the second day to be ingested")
        open_bytes, ingested_cpu_s = redis.info()["used_memory"], redis_cpu_s(redis)
        start_ms = time.time() * 1000
        scorer.send_signal(signal.SIGCONT)
        live.wait_until_scored(DAYS[1], 600)
        scored_s = time.time() - start_ms / 1000
        archive = Archive(live.store)
        blobs = f"{live.store.prefix}blobs:{DAYS[1].toordinal()}"
        return Close(
            hashtags=archive.tally(DAYS[1]).hashtags,
            pairs=len(archive.scores(DAYS[1])),
            alerts=len(live.alerts()),
            # The scorer notes this once the transaction that holds the alerts has committed.
            alerts_s=(live.ledger.read().last_alert_ms - start_ms) / 1000,
            scored_s=scored_s,
            scorer_peak_bytes=memory_bytes(scorer.pid, "VmHWM"),
            ingest_redis_cpu_s=ingested_cpu_s - start_cpu_s,
            redis_open_bytes=open_bytes - start_bytes,
            redis_peak_bytes=redis.info()["used_memory_peak"] - start_bytes,
            redis_closed_bytes=redis.memory_usage(blobs, samples=0),
        )


def run() -> Iterator[Row]:
    close = close_second_day(write_days)
    assert close.hashtags > 0.99 * HASHTAGS and close.pairs > 0.99 * SCORED
    assert close.alerts > 0.9 * MOVING
    work = f"Closing a live day of {close.hashtags:,} hashtags, {close.pairs:,} scored"
    yield Row(f"{work}: {close.alerts} alerts out", "", "", close.alerts_s, " s", at_most=10)
    yield Row(f"{work}: every score stored", "", "", close.scored_s, " s")
