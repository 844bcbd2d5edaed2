"""Turns instants into days and minutes on the clock of one time zone."""

from datetime import date, datetime, time, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

MINUTE_MS = 60_000
DAY_MINUTES = 24 * 60
ONE_DAY = timedelta(days=1)

_EPOCH = date(1970, 1, 1).toordinal()
_STEP_MINUTES = 15  # zones change their offset only on a quarter of an hour


class Calendar:
    def __init__(self, timezone: str) -> None:
        self._zone = ZoneInfo(timezone)
        self._offset_minutes = lru_cache(maxsize=1 << 17)(self._offset_minutes_at)

    def split(self, time_ms: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The local day (as `date.toordinal`) and minute of the day of each instant."""
        minutes = time_ms // MINUTE_MS
        steps, step_of = np.unique(minutes // _STEP_MINUTES, return_inverse=True)
        offsets = np.fromiter(map(self._offset_minutes, steps.tolist()), np.int64, len(steps))
        days, minute = np.divmod(minutes + offsets[step_of], DAY_MINUTES)
        return days + _EPOCH, minute

    def day_of(self, time_ms: int) -> date:
        return datetime.fromtimestamp(time_ms // 1000, self._zone).date()

    def start_ms(self, day: date) -> int:
        return int(datetime.combine(day, time(), self._zone).timestamp()) * 1000

    def end_ms(self, day: date) -> int:
        """The first instant of the next day."""
        return self.start_ms(day + ONE_DAY)

    def _offset_minutes_at(self, step: int) -> int:
        offset = datetime.fromtimestamp(step * _STEP_MINUTES * 60, self._zone).utcoffset()
        return (offset or timedelta()) // timedelta(minutes=1)
