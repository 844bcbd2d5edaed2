"""Reads columns of times, in any common spelling, as milliseconds since 1970.

Arrow reads the spellings that machines write. Any other time is split into date, clock and zone,
and `datetime` reads each different date once.
"""

import functools
import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct
from numpy.typing import NDArray

from tagdrift.posts import arrays
from tagdrift.posts.arrays import Mask, Strings

Numbers = NDArray[np.int64]

UNREADABLE = -(10**17)  # stays negative whatever is added to it
END_MS = 253_370_764_800_000  # the year 9999, whose last days have no tomorrow
MINUTE_MS, HOUR_MS, DAY_MS = 60_000, 3_600_000, 86_400_000
_QUARTER_MS = 15 * MINUTE_MS  # every zone's offset is a multiple of this
_ODD_ZONES = (-9.5, -4.5, -3.5, -2.5, 3.5, 4.5, 5.5, 5.75, 6.5, 8.75, 9.5, 10.5, 12.75, 13.75)
_OFFSETS_MS = (np.sort([*range(-12, 15), *_ODD_ZONES]) * HOUR_MS).astype(np.int64)
_SLACK_MS = 20 * MINUTE_MS  # a time may be rounded, or be when the post was received
_US_ZONES = {"e": -5, "c": -6, "m": -7, "p": -8, "ak": -9, "h": -10}
ZONE_HOURS = dict.fromkeys(("z", "utc", "gmt"), 0) | {
    zone + season: hours + saving
    for zone, hours in _US_ZONES.items()
    for season, saving in (("st", 0), ("dt", 1))
}
_PARTS = (
    r"(?i)^(?P<date>.{6,40}?)(?:(?:T|,? +(?:at |[-·] )?)(?P<hour>\d\d?)[:.](?P<minute>\d\d)"
    r"(?:[:.](?P<second>\d\d)(?:[.,](?P<fraction>\d{1,3})\d*)?)? ?(?P<half>[ap]\.?m\.?)? ?"
    r"(?P<zone>[a-z]{0,4} ?(?:[+-]\d\d(?::?\d\d)?)?)(?P<year> \d{4})?)?$"
)
_DATES = ("%Y %m %d", "%Y%m%d", "%d %b %Y", "%d %b %y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_DAY_AND_MONTH = r"^\s*(?P<date>(?P<left>\d\d?)[-/.](?P<right>\d\d?)[-/.]\d\d+)"
_MONTH_NAMES = b"Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
_MONTHS = np.sort(_MONTH_NAMES)
_MONTH_NUMBERS = np.array([b"-%02d-" % (_MONTH_NAMES.index(name) + 1) for name in _MONTHS])
_SERIAL_1970 = 25_569  # a spreadsheet counts days from 1900


class Clock(Struct, frozen=True):
    """What a time may leave unsaid."""

    timezone: str = "UTC"
    day_first: bool | None = None  # None: read 1/2/2015 neither way
    stated: bool = False  # the user named this zone for these times
    trust_ids: bool = True  # whether the clock in an id may settle a time's zone


class Written(NamedTuple):
    """Times as they are written."""

    ms: Numbers  # negative where there is no time
    zoneless: Mask  # so `ms` is what a wall clock showed
    dates: Mask  # no time of day is given


def parse(times: pa.Array, clock: Clock, made_ms: Numbers | None = None) -> Numbers:
    """Each time in ms; negative where it is no time, or lies outside 1970 to 9998.

    `made_ms` is what the clock in each post's id says.
    """
    wall_ms, zoneless, dates = read(times, clock.day_first)
    # Noon is on its date whether days begin at midnight or in the small hours.
    time_ms = np.where(wall_ms < END_MS, wall_ms + dates * (DAY_MS // 2), UNREADABLE)
    if (local := zoneless & (time_ms >= 0)).any():
        if clock.timezone != "UTC":
            time_ms[local] -= _offsets_ms(time_ms[local], ZoneInfo(clock.timezone))
        if made_ms is not None and clock.trust_ids:
            settled_ms, agree = settle(Written(wall_ms, zoneless, dates), made_ms)
            time_ms = np.where(local & agree, settled_ms, time_ms)
    return np.where((time_ms >= 0) & (time_ms < END_MS), time_ms, UNREADABLE)


def settle(wall: Written, true_ms: Numbers) -> tuple[Numbers, Mask]:
    """Wall-clock times as instants, and whether some zone does make each agree with `true_ms`."""
    ahead_ms = wall.ms - true_ms
    offset_ms = _OFFSETS_MS[((_OFFSETS_MS[1:] + _OFFSETS_MS[:-1]) // 2).searchsorted(ahead_ms)]
    agree = abs(ahead_ms - offset_ms) <= _SLACK_MS
    same_date = (ahead_ms <= 14 * HOUR_MS) & (ahead_ms > -DAY_MS - 12 * HOUR_MS)
    agree = np.where(wall.dates, same_date, agree) & (true_ms >= 0) & (wall.ms >= 0)
    return np.where(wall.dates, true_ms, wall.ms - offset_ms), agree


def read(times: pa.Array, day_first: bool | None) -> Written:
    """Strings, or Arrow's timestamps."""
    never = np.zeros(len(times), bool)
    if pa.types.is_timestamp(times.type):
        ms = times.to_numpy(zero_copy_only=False).astype("M8[ms]").view(np.int64)
        return Written(np.maximum(ms, UNREADABLE), never | (not times.type.tz), never)
    size = arrays.sizes(times)
    if len(times) and size.min() >= len("2014-12-31 22:48"):
        iso = _twitter_to_iso(times) if (size == 30).all() else times
        for kind in (pa.timestamp("us", "UTC"), pa.timestamp("us")):
            with suppress(pa.ArrowInvalid):
                iso[:1].cast(kind)  # to fail is slow, so fail on one
                return read(iso.cast(kind), day_first)
    encoded = times.dictionary_encode()
    different, which = encoded.dictionary, encoded.indices.to_numpy()
    ms, (zoneless, dates) = np.full(len(different), UNREADABLE), np.zeros((2, len(different)), bool)
    for read_rest in (_from_numbers, _from_parts):
        if len(rest := np.flatnonzero(ms < 0)):
            ms[rest], zoneless[rest], dates[rest] = read_rest(different.take(rest), day_first)
    return Written(ms[which], zoneless[which], dates[which])


def why_unreadable(time: str, clock: Clock) -> str:
    if not time.strip():
        return "the post has no time"
    if clock.day_first is None and parse(arrays.strings([time]), Clock(day_first=True))[0] >= 0:
        return f"{time[:40]!r} could be day first or month first; set --date-order"
    return f"{time[:40]!r} is not a time from 1970 to 9998"


def date_orders(times: pa.Array) -> dict[str, str]:
    """An example of each order: "day-first", "month-first", "unknown", or "either" for 1/1/15."""
    orders: dict[str, str] = {}
    found = pc.extract_regex(times.cast(pa.string()), _DAY_AND_MONTH).drop_null()
    for written in found.field("date").unique().to_pylist():
        left, right = map(int, re.split("[-/.]", written)[:2])
        if max(left, right) <= 12:
            orders.setdefault("either" if left == right else "unknown", written[:10])
        elif min(left, right) <= 12 and max(left, right) <= 31:
            orders.setdefault("day-first" if left > 12 else "month-first", written[:10])
    return orders


def _twitter_to_iso(times: Strings) -> Strings:
    """Their characters moved about, if all are like Sun Sep 13 12:26:40 +0000 2020."""
    chars = np.frombuffer(arrays.content(times), np.uint8).reshape(len(times), -1)
    if (chars[:, [3, 7, 10, 19, 25]] != ord(" ")).any():
        return times
    iso = chars[:, [*range(26, 30), 3, 4, 5, 7, *range(8, 19), *range(20, 25)]]
    names = chars[:, 4:7].copy().view("S3").ravel()
    month = _MONTHS.searchsorted(names) % 12
    number = np.where(_MONTHS[month] == names, _MONTH_NUMBERS[month], b"-00-")
    iso[:, 4:8] = number.view(np.uint8).reshape(-1, 4)
    return arrays.from_bytes(iso.tobytes(), np.arange(len(iso) + 1) * iso.shape[1])


def _from_numbers(times: Strings, _: bool | None) -> Written:
    """Seconds, ms, µs or ns since 1970, or a spreadsheet's days, told apart by their size."""
    times = pc.replace_substring(pc.ascii_trim_whitespace(times), ",", ".")
    numeric = arrays.matching(times, r"^\d{5,19}(?:\.\d+)?$")
    number = pc.if_else(numeric, times, "0").cast(pa.float64()).to_numpy()
    days = number - _SERIAL_1970
    serial = (days > 30 * 365) & (days < 130 * 365)  # or else it is some other number
    ms = np.where(serial, np.round(days * 86_400) * 1000, UNREADABLE)
    for per_ms in (1e-3, 1, 1e3, 1e6):
        scaled = np.round(number / per_ms)
        ms = np.where((scaled >= 1e11) & (scaled < 1e13), scaled, ms)
    return Written(ms.astype(np.int64), serial, np.zeros(len(times), bool))


def _from_parts(times: Strings, day_first: bool | None) -> Written:
    times = pc.replace_substring_regex(times, r"[\s\x{a0}\x{202f}]+", " ")
    times = pc.replace_substring_regex(times, r"T(\d\d)(\d\d)(\d\d)", r"T\1:\2:\3")
    times = pc.replace_substring_regex(times, r"([T ]\d\d)(Z|[+-]\d\d:?\d*)$", r"\1:00\2")
    found = pc.extract_regex(pc.ascii_trim_whitespace(times), _PARTS)
    day, *clock, fraction, half, zone, year = (part.fill_null("") for part in found.flatten())
    hour, minute, second, ms = (
        pc.ascii_lpad(digits, 1, "0").cast(pa.int64()).to_numpy()
        for digits in (*clock, pc.ascii_rpad(fraction, 3, "0"))
    )
    halved = arrays.sizes(half) > 0
    sound = (hour <= np.where(halved, 12, 23)) & (minute < 60) & (second <= 60)
    after_noon = arrays.mask(pc.starts_with(half, "p", ignore_case=True))
    hour = np.where(halved, hour % 12 + 12 * after_noon, hour)
    days, which_day = arrays.distinct(pc.binary_join_element_wise(day, year, ""))
    zones, which_zone = arrays.distinct(zone)
    ms = ms + hour * HOUR_MS + minute * MINUTE_MS + second * 1000
    ms += np.array([_date_ms(written, day_first) for written in days])[which_day]
    ms += np.array(list(map(_to_utc_ms, zones)))[which_zone]
    zoneless = np.array([not written.strip() for written in zones])[which_zone]
    return Written(np.where(sound, ms, UNREADABLE), zoneless, arrays.sizes(clock[0]) == 0)


@functools.lru_cache(maxsize=1 << 14)
def _date_ms(written: str, day_first: bool | None) -> int:
    words = re.sub(r"(?i)^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|[-/., ]+", " ", written).strip()
    forms: tuple[str, ...] = _DATES if len(words) >= len("20141231") else ()
    if numeric := re.fullmatch(r"(\d\d?) (\d\d?) \d+", words):
        left, right = map(int, numeric.groups())
        if day_first is None and left != right and max(left, right) <= 12:
            return UNREADABLE
        order = "%d %m" if (left > 12 if day_first is None else day_first) else "%m %d"
        forms = (f"{order} %Y", f"{order} %y")
    for form in forms:
        with suppress(ValueError):
            return (datetime.strptime(words, form).date() - date(1970, 1, 1)).days * DAY_MS
    return UNREADABLE


def _to_utc_ms(zone: str) -> int:
    if offset := re.search(r"([+-])(\d\d):?(\d*)", zone):
        east_ms = int(offset[2]) * HOUR_MS + int(offset[3] or 0) * MINUTE_MS
        return UNREADABLE if east_ms >= DAY_MS else east_ms if offset[1] == "-" else -east_ms
    hours = ZONE_HOURS.get(zone.strip().lower() or "utc")
    return UNREADABLE if hours is None else -hours * HOUR_MS


def _offsets_ms(local_ms: Numbers, zone: ZoneInfo) -> Numbers:
    """The zone's offset at each wall-clock time; an hour that repeats is read as its first."""
    quarters, which = np.unique(local_ms // _QUARTER_MS, return_inverse=True)
    start, quarter = datetime(1970, 1, 1), timedelta(milliseconds=_QUARTER_MS)
    offsets = [zone.utcoffset(start + count * quarter) for count in quarters.tolist()]
    return np.array(offsets, "m8[ms]").astype(np.int64)[which]
