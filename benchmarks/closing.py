"""Closes a day of a million hashtags on real Kafka and Redis, with one scorer.

Only hashtags are tracked, and only days compared. It is timed from when ingest passed the day's
marker: to when the alerts are on the topic, and on until every score is stored.
"""

from collections.abc import Iterator

import msgspec
import numpy as np

from benchmarks.harness import Row
from benchmarks.live import produce, servers
from benchmarks.movement import pair
from benchmarks.sizing import DAYS, close
from tagdrift.geo import load_geography
from tagdrift.pipeline.calendar import Calendar, Period
from tagdrift.settings.rules import Rules

HASHTAGS, SCORED, MOVING = 1_000_000, 10_000, 100


def days() -> Iterator[Iterator[bytes]]:
    rng, geography = np.random.default_rng(8), load_geography("us")
    pairs = [
        pair(
            rng, round((100 if moved else 30) * (1 + rng.pareto(1.5))), rng.choice([0, 0.9]), moved
        )
        for moved in [0.5] * MOVING + [0] * (SCORED - MOVING)
    ]
    places = geography.tree.lonlat[: geography.tree.exact_count].round(4).tolist()
    words = [f"word{number}" for number in range(5000)]
    phrases = [" ".join(map(words.__getitem__, row)) for row in rng.integers(5000, size=(9973, 4))]
    for side, day in enumerate(DAYS):
        leaves = [np.arange(len(both[side])).repeat(both[side]) for both in pairs]
        hashtags = np.append(
            np.arange(SCORED).repeat(list(map(len, leaves))), range(SCORED, HASHTAGS)
        )
        leaves.append(rng.integers(len(places), size=HASHTAGS - SCORED))
        start_ms = Calendar(Rules(), geography.night_utc_hours).start_ms(day)
        times_ms = start_ms + rng.integers(86_400_000, size=len(hashtags))
        columns = (
            times_ms,
            hashtags,
            np.concatenate(leaves),
            *rng.integers(9973, size=(3, len(hashtags))),
        )
        yield (
            msgspec.json.encode(
                {
                    "id": f"{day:%d}{row:09}",
                    "time_ms": time_ms,
                    "text": f"{phrases[a]} {phrases[b]} {phrases[c]} #t{hashtag}",
                    "hashtags": [f"t{hashtag}"],
                    "point": places[leaf],
                }
            )
            for row, (time_ms, hashtag, leaf, a, b, c) in enumerate(
                np.transpose(columns)[times_ms.argsort()].tolist()
            )
        )


def run() -> Iterator[Row]:
    with servers() as deploy, deploy(topics="hashtags", spans="day") as live:
        live.start("ingest")
        live.start("score")
        for day, posts in zip(DAYS, days(), strict=True):
            produce(live, posts)
            alerts_s, scored_s = close(live, Period(day))
        archive = live.archive()
        hashtags, scored = len(archive.frames(day).keys), len(archive.scores(day))
        alerts = len(live.alerts())
    assert hashtags > 0.99 * HASHTAGS and scored > 0.99 * SCORED and alerts > 0.9 * MOVING
    work = f"Closing a live day of {hashtags:,} hashtags, {scored:,} scored"
    yield Row(f"{work}: {alerts} alerts out", "", "", alerts_s, " s", at_most=10)
    yield Row(f"{work}: every score stored", "", "", scored_s, " s")
