"""The alerts that a replay would have given under other thresholds, from its stored frames."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from itertools import product
from pathlib import Path
from typing import Any

import msgspec

from tagdrift.movement import Scores
from tagdrift.pipeline import SHARDS, Alert, Archive, Scoring, layout
from tagdrift.pipeline.alert import Count
from tagdrift.pipeline.records import STREAM
from tagdrift.replay import outputs
from tagdrift.settings import loading
from tagdrift.settings.rules import Rules
from tagdrift.store.embedded import EmbeddedStore

DEFAULT_GRID = {"alpha": [0.01, 0.001, 0.0001], "min_shift": [0.05, 0.1, 0.2]}

_DERIVED = {layout.RECORD} | {
    name.format(shard) for name in (layout.SCORES, layout.ALERTS) for shard in range(SHARDS)
}


def sweep(folder: Path, grid: Mapping[str, Sequence[Any]]) -> Iterator[tuple[Rules, list[Alert]]]:
    """Each combination of the grid's settings, and its alerts. A replay keeps no posts for them."""
    replayed, rules = outputs.open_replay(folder)
    own = msgspec.to_builtins(rules)
    combinations = (dict(zip(grid, values, strict=True)) for values in product(*grid.values()))
    trials = [loading.build(Rules, own | changes) for changes in combinations]
    measured = {
        (score.hashtag, day): (score.count, score.scores)
        for day in replayed.days()
        for score in replayed.scores(day)
    }

    class Rescoring(Scoring):
        """Thresholds do not change what a pair measures, and measuring is most of the work."""

        def _measure(self, hashtag: str) -> tuple[Count, Scores]:
            if hashtag == STREAM or (hashtag, self._day) not in measured:
                measured[hashtag, self._day] = super()._measure(hashtag)
            return measured[hashtag, self._day]

    for trial in trials:
        archive, alerts = Archive(_Unscored(folder / outputs.FRAMES)), []
        for day in archive.days():
            scoring = Rescoring(archive, day, range(SHARDS), trial)
            alerts += scoring.alerts()
            scoring.finish()
        yield trial, alerts


class _Unscored(EmbeddedStore):
    """A finished replay as it was before scoring. What is put goes to memory."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._derived: dict[tuple[date, str], bytes] = {}

    def get(self, day: date, name: str) -> bytes | None:
        return self._derived.get((day, name)) if name in _DERIVED else super().get(day, name)

    def put(self, day: date, blobs: Mapping[str, bytes], texts: Mapping[str, bytes]) -> None:
        self._derived |= {(day, name): data for name, data in blobs.items()}
