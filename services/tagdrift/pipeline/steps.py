"""The steps that close a period. Live and replay differ only in who runs them, and when.

    1. fold      by shard     chunks to frames
    2. record    one worker   what all shards must agree on
    3. test      by shard     frames to findings
    4. tell      one worker   findings to stories and alerts
    5. measure   by shard     the six measures of the pairs that did not alert; days only

A step needs the one before it to be done on every shard, for this period and all earlier ones.
Each depends on stored data alone, so it may be repeated, and may store nothing.
"""

from collections.abc import Callable, Sequence
from datetime import date

from tagdrift.geo import Geography
from tagdrift.pipeline.alert import Alert
from tagdrift.pipeline.calendar import Period
from tagdrift.pipeline.store import Store
from tagdrift.settings.rules import Rules


class Steps:
    """It caches what it reads: make a new one after the store was rolled back.

    `progress` is called every few seconds of a long step.
    """

    def __init__(
        self,
        store: Store,
        geography: Geography,
        rules: Rules,
        progress: Callable[[], None] = lambda: None,
    ) -> None:
        raise NotImplementedError

    def periods(self, day: date) -> list[Period]:
        """An open day's periods that have work, so far. The steps do nothing for the others."""
        raise NotImplementedError

    def fold(self, period: Period, shards: Sequence[int]) -> None:
        raise NotImplementedError

    def record(self, period: Period) -> None:
        raise NotImplementedError

    def test(self, period: Period, shards: Sequence[int]) -> None:
        raise NotImplementedError

    def tell(
        self, period: Period, publish: Callable[[list[Alert]], None] = lambda alerts: None
    ) -> list[Alert]:
        """Builds the alerts, has them published, and only then stores them."""
        raise NotImplementedError

    def measure(self, period: Period, shards: Sequence[int]) -> None:
        raise NotImplementedError

    def close(self, day: date) -> None:
        """Once a day is told, its chunks and all text but the alerts' are dropped."""
        raise NotImplementedError

    def forget_hours(self, day: date) -> None:
        """Drops a day's hourly frames, which nothing reads once the next day is closed."""
        raise NotImplementedError
