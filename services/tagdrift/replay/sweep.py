"""The alerts that a replay would have given under other thresholds, from its stored frames."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import msgspec

from tagdrift.pipeline import Alert, Archive, Steps, layout
from tagdrift.pipeline.archive import ALL_SHARDS, periods_of
from tagdrift.replay import outputs
from tagdrift.settings import loading
from tagdrift.settings.rules import Rules
from tagdrift.store.embedded import EmbeddedStore

DEFAULT_GRID = {"alpha": [0.01, 0.001, 0.0001], "min_shift": [0.05, 0.1, 0.2]}
_OF_THE_PERIOD = (layout.RECORD, layout.TOLD, layout.ALERTS)
_OF_A_SHARD = (layout.SCORES, layout.FINDINGS)


def sweep(folder: Path, grid: Mapping[str, Sequence[Any]]) -> Iterator[tuple[Rules, list[Alert]]]:
    """Each combination of the grid's settings, and its alerts. A replay keeps no posts for them."""
    replayed, rules = outputs.open_replay(folder)
    own = msgspec.to_builtins(rules)
    combinations = (dict(zip(grid, values, strict=True)) for values in product(*grid.values()))
    trials = [loading.build(Rules, own | changes) for changes in combinations]
    assert isinstance(replayed.store, EmbeddedStore)
    with tempfile.TemporaryDirectory() as scratch:
        # The steps store their results, so they run on a copy.
        copy = shutil.copyfile(replayed.store.path, Path(scratch, outputs.FRAMES))
        store = EmbeddedStore(copy, Path(scratch, "spill.sqlite"))
        for trial in trials:
            yield trial, _retell(Steps(store, replayed.geography, trial), replayed)
        store.release()


def _retell(steps: Steps, replayed: Archive) -> list[Alert]:
    """Thresholds change neither frames nor measures, so those are kept."""
    store, alerts = steps.archive.store, []
    for day in replayed.days():
        periods = periods_of(day)
        results: list[tuple[str, int | None]] = [*product(_OF_THE_PERIOD, [None])]
        results += product(_OF_A_SHARD, ALL_SHARDS)
        store.drop(day, [layout.blob(what, p, shard) for p in periods for what, shard in results])
        for period in periods:
            steps.record(period)
            steps.test(period, ALL_SHARDS)
            steps.measure(period, ALL_SHARDS)
            alerts += steps.tell(period, precedent=replayed.told(period))
    return alerts
