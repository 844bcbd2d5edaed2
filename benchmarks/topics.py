"""Tests a day's topics in one batch, beside the first release's scan of one at a time."""

import json
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse

from benchmarks.harness import Row, first_release, python, timed
from benchmarks.trust import DEFAULTS, US, draw, far_city, home, maps
from tagdrift.movement.scan import scan

MIN_COUNT = 30
# As among words, most topics are used everywhere.
REACHES = ("nationwide",) * 8 + ("regional", "local")
MOVING = 0.01

ONE_AT_A_TIME = """
import sys, time
from scipy import sparse
from tagdrift.movement.scan import scan
before, after = (sparse.load_npz(path) for path in sys.argv[1:3])
alpha, min_shift = map(float, sys.argv[3:])
seconds, moved = 0.0, []
for row in [0, *range(before.shape[0])]:
    pair = [frames[[row]].toarray()[0] for frames in (before, after)]
    start = time.process_time()
    found = scan(*pair)
    moved.append(bool(((found.p_value < alpha) & (abs(found.change) >= min_shift)).any()))
    seconds += (time.process_time() - start) * (len(moved) > 1)  # the first call loads the zones
print([seconds, [row for row, passed in enumerate(moved[1:]) if passed]])
"""


def pairs(topics: int) -> list[sparse.csr_array]:
    """Sizes follow Zipf's law, down to the least that is tested."""
    random = np.random.default_rng(1)
    homes = [home(reach, random) for reach in REACHES * 30]
    before, after = [], []
    for rank in random.permutation(topics) + 1:
        usual, city = homes[random.integers(len(homes))]
        moves = random.random() < MOVING
        later = maps.mix(usual, maps.within(far_city(city, random)), 0.4) if moves else usual
        for frames, where in (before, usual), (after, later):
            frame = draw(where, MIN_COUNT * topics // rank, random)
            frames.append(sparse.csr_array(frame[np.newaxis]))
    return [sparse.vstack(frames, "csr") for frames in (before, after)]


def moved(before: sparse.csr_array, after: sparse.csr_array, least_change: float) -> set[int]:
    found = scan(US, before, after, least_change)
    return set(found.pair[DEFAULTS.passed(found)].tolist())


def run(topics: int = 10_000) -> Iterator[Row]:
    frames, thresholds = pairs(topics), (DEFAULTS.alpha, DEFAULTS.min_shift)
    with tempfile.TemporaryDirectory() as scratch, first_release() as source:
        files = [Path(scratch, name) for name in ("before.npz", "after.npz")]
        for file, matrix in zip(files, frames, strict=True):
            sparse.save_npz(file, matrix[:, : US.tree.exact_count], compressed=False)
        printed = python("-c", ONE_AT_A_TIME, *files, *thresholds, source=source).printed
    theirs_s, theirs = json.loads(printed)
    for work, least_change, at_least in [
        (f"Test {topics:,} topics", DEFAULTS.min_shift, 10),
        ("The same, with every window's p-value, as for hashtags", 0, None),
    ]:
        ours_s, ours = timed(
            partial(moved, *(matrix.astype(float) for matrix in frames), least_change)
        )
        assert len(ours ^ set(theirs)) <= 0.02 * len(theirs), (ours, theirs)
        yield Row(
            work,
            f"{ours_s:.2f} s, {len(ours)} moved",
            f"0.1.0, one at a time: {theirs_s:.2f} s, {len(theirs)} moved",
            theirs_s / ours_s,
            at_least=at_least,
        )
