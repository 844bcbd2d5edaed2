"""Turns instants into days, hours and minutes, counted from the start of the day."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from tagdrift.settings.rules import Rules

MINUTE_MS = 60_000
DAY_MINUTES = 24 * 60
ONE_DAY = timedelta(days=1)
WHOLE_DAY = 24

_EPOCH = date(1970, 1, 1).toordinal()
_STEP_MINUTES = 15  # zones change their offset only on a quarter of an hour


class Period(NamedTuple):
    """What gets closed: an hour of a day (0 to 23), or, after all of those, the whole day."""

    day: date
    hour: int = WHOLE_DAY

    @property
    def is_day(self) -> bool:
        return self.hour == WHOLE_DAY

    @property
    def number(self) -> int:
        """Consecutive periods have consecutive numbers."""
        return self.day.toordinal() * (WHOLE_DAY + 1) + self.hour

    @classmethod
    def numbered(cls, number: int) -> "Period":
        day, hour = divmod(number, WHOLE_DAY + 1)
        return cls(date.fromordinal(day), hour)

    def __str__(self) -> str:
        return f"{self.day}" if self.is_day else f"{self.day} hour {self.hour}"


class Calendar:
    """Days begin at `rules.day_start`; "auto" is `night_utc_hours`, which the geography gives.

    Hours are those of a clock: one that summer time repeats is twice as long.
    """

    def __init__(self, rules: Rules, night_utc_hours: float) -> None:
        self._shown_zone = ZoneInfo(rules.timezone)
        if isinstance(rules.day_start, str):
            self._zone, self._start = ZoneInfo("UTC"), timedelta(hours=night_utc_hours)
        else:
            self._zone, self._start = self._shown_zone, timedelta(hours=rules.day_start)
        self._offset_minutes = lru_cache(maxsize=1 << 17)(self._offset_minutes_at)

    def split(self, time_ms: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The day (as `date.toordinal`) of each instant, and the minutes since that day began."""
        minutes = time_ms // MINUTE_MS
        steps, step_of = np.unique(minutes // _STEP_MINUTES, return_inverse=True)
        offsets = np.fromiter(map(self._offset_minutes, steps.tolist()), np.int64, len(steps))
        days, minute = np.divmod(minutes + offsets[step_of], DAY_MINUTES)
        return days + _EPOCH, minute

    def hour_of(self, time_ms: int) -> Period:
        clock = datetime.fromtimestamp(time_ms // 1000, self._zone) - self._start
        return Period(clock.date(), clock.hour)

    def day_of(self, time_ms: int) -> date:
        return self.hour_of(time_ms).day

    def instant(self, day: date, hour: int = 0) -> datetime:
        """When that many hours of the day have passed, in UTC."""
        return self._clock(day, hour).astimezone(UTC)

    def start_ms(self, day: date) -> int:
        return int(self.instant(day).timestamp()) * 1000

    def end_ms(self, period: Period | date) -> int:
        """The first instant after an hour or a day."""
        day, hour = period if isinstance(period, Period) else Period(period)
        return int(self.instant(day, min(hour + 1, 24)).timestamp()) * 1000

    def clock_hours(self, day: date, hours: Iterable[int]) -> list[int]:
        """A day's hours, as the clock of `rules.timezone` names them."""
        starts = (self._clock(day, hour) for hour in hours)
        return sorted({start.astimezone(self._shown_zone).hour for start in starts})

    def _clock(self, day: date, hour: int) -> datetime:
        return datetime.combine(day, time(), self._zone) + self._start + timedelta(hours=hour)

    def _offset_minutes_at(self, step: int) -> int:
        offset = datetime.fromtimestamp(step * _STEP_MINUTES * 60, self._zone).utcoffset()
        return ((offset or timedelta()) - self._start) // timedelta(minutes=1)
