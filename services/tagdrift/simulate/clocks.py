"""When people post. Times are milliseconds since the day began, in the geography's night."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from tagdrift.geo import Geography
from tagdrift.simulate.people import Ints

HOUR_MS = 3_600_000
DAY_MS = 24 * HOUR_MS
# Posts in each local hour, from midnight.
_RHYTHM = np.array([5, 3, 2, 1, 1, 2, 3, 5, 7, 8, 8, 9, 9, 9, 8, 8, 9, 9, 10, 11, 12, 12, 10, 7])
_SHARE_BY_HOUR = np.append(0, _RHYTHM.cumsum()) / _RHYTHM.sum()


class Clocks:
    def __init__(self, geography: Geography) -> None:
        offsets = geography.tree.utc_offset_hours[: geography.tree.leaf_count]
        self._hour_at_start = offsets + geography.night_utc_hours

    def at(self, leaf: Ints, local_hour: NDArray[np.float64] | float) -> Ints:
        """When each leaf's clock shows that hour of the day's date; it may be outside the day."""
        return ((local_hour - self._hour_at_start[leaf]) * HOUR_MS).astype(np.int64)

    def usual(self, leaf: Ints, random: Generator) -> Ints:
        """A time for each post, following its own place's daily rhythm."""
        local_hour = np.interp(random.random(len(leaf)), _SHARE_BY_HOUR, np.arange(25))
        return self.at(leaf, local_hour) % DAY_MS

    def share_before(self, hour: int) -> NDArray[np.float64]:
        """Of each leaf's usual posts, the share in the day's first hours."""

        def since_midnight(local_hour: NDArray[np.float64]) -> NDArray[np.float64]:
            return local_hour // 24 + np.interp(local_hour % 24, np.arange(25), _SHARE_BY_HOUR)

        return since_midnight(self._hour_at_start + hour) - since_midnight(self._hour_at_start)
