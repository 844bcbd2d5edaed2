"""False stories in real archives whose posts are dealt to days at random, so that none moves."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from msgspec import structs

from benchmarks.harness import SHARED_DATA, Row
from benchmarks.trials import replayed, stories
from tagdrift.geo import load_geography
from tagdrift.pipeline.alert import Alert
from tagdrift.posts import encode_flat, read
from tagdrift.posts.batch import merge
from tagdrift.settings.reading import Reading
from tagdrift.simulate.clocks import DAY_MS, HOUR_MS

# Each archive, and how many times it is shuffled.
ARCHIVES = {
    "disasters/texas-2015.csv.gz": 3,
    "disasters/michigan-2014.csv.gz": 3,
    "disasters/napa-2014.csv.gz": 3,
    "hurricanes-2017-text.csv.gz": 1,
}


def false_alerts(name: str, seed: int) -> tuple[list[Alert], int]:
    """And the number of days. A post keeps its time of day, and its duplicates stay with it."""
    posts = merge(list(read([str(SHARED_DATA / "posts" / name)], Reading()))).posts
    day = (posts.time_ms - load_geography("us").night_utc_hours * HOUR_MS) // DAY_MS
    days = np.unique(day)
    keys, key_of = np.unique(posts.key, return_inverse=True)
    dealt = np.random.default_rng(seed).choice(days, len(keys))[key_of]
    moved = structs.replace(posts, time_ms=posts.time_ms + (dealt - day) * DAY_MS)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "shuffled.jsonl")
        path.write_bytes(b"\n".join(encode_flat(moved.take(moved.time_ms.argsort()))))
        return replayed(path), len(days)


def run() -> Iterator[Row]:
    for name, shuffles in ARCHIVES.items():
        runs = [false_alerts(name, seed) for seed in range(shuffles)]
        false, days = sum(stories(alerts) for alerts, _ in runs), sum(days for _, days in runs)
        work = f"False stories a week, {Path(name).name.partition('.')[0]} with its days shuffled"
        yield Row(work, f"{false} in {days} days", "", 7 * false / days, "", at_most=1)
