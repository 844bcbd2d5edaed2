"""Reads columns of times, in any common spelling, as milliseconds since 1970.

Times that share a shape (`2020-01-31` and `1999-12-25` are both `0000-00-00`) have their fields in
the same columns. So a pattern is matched once a shape, and numpy does the arithmetic.
"""

import functools
import re
import string
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

UNREADABLE = -1
END_MS = 253_370_764_800_000  # the year 9999, whose last days have no tomorrow
DAY_MS = 86_400_000

_SHAPE = bytes.maketrans(
    (string.digits + string.ascii_letters).encode(), b"0" * 10 + b"a" * len(string.ascii_letters)
)
_CLOCK = (
    r"(?P<hour>00?):(?P<minute>00)(?::(?P<second>00)(?:[.,](?P<fraction>0{1,3})0*)?)?"
    r"(?: ?(?P<half>aa)(?!a))?"
)
_OFFSET = r" ?(?P<zone>a{1,4})? ?(?:(?P<sign>[+-])(?P<east_h>00)(?::?(?P<east_m>00))?)?"
_THEN_TIME = rf"(?:(?:a|,? +){_CLOCK}{_OFFSET})?"
_WEEKDAY, _MONTH = r"(?:a{3,9},? )?", r"(?P<name>aaa)a{0,6}"
_PATTERNS = (
    rf"(?P<year>0000)[-/.](?P<month>00?)[-/.](?P<day>00?){_THEN_TIME}",
    rf"aaa {_MONTH} +(?P<day>00?) {_CLOCK}{_OFFSET} (?P<year>0000)",  # Twitter's
    r"(?P<epoch_s>0{9,10})(?:\.(?P<fraction>0{1,3})0*)?",
    r"(?P<serial>0{5})(?:[.,](?P<part_of_day>0{1,9})0*)?",  # a spreadsheet's days since 1900
    r"(?P<epoch_ms>0{12,13})(?:000|000000)?(?:\.0+)?",
    rf"(?P<left>00?)[-/.](?P<right>00?)[-/.](?P<year>0000|00){_THEN_TIME}",
    rf"{_WEEKDAY}(?P<day>00?)[ -]{_MONTH}[ -](?P<year>0000|00){_THEN_TIME}",
    rf"{_WEEKDAY}{_MONTH} (?P<day>00?),? (?P<year>0000){_THEN_TIME}",
    rf"(?P<year>0000)(?P<month>00)(?P<day>00)(?:a(?P<hour>00)(?P<minute>00)(?P<second>00){_OFFSET})?",
)
_MONTH_NAMES = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTHS = {name: number for number, name in enumerate(_MONTH_NAMES, 1)}
_US_ZONES = {"e": -5, "c": -6, "m": -7, "p": -8, "ak": -9, "h": -10}
ZONE_HOURS = dict.fromkeys(("z", "utc", "gmt"), 0) | {
    zone + season: hours + saving
    for zone, hours in _US_ZONES.items()
    for season, saving in (("st", 0), ("dt", 1))
}
_SERIAL_1970 = 25_569
_UNKNOWN = 99  # no month, hour or offset is this large
_DAY_AND_MONTH = re.compile(r"\n *+((\d\d?+)[-/.](\d\d?+)[-/.]\d\d++)", re.ASCII)

Numbers = NDArray[np.int64]


class Clock(Struct, frozen=True):
    """What a time may leave unsaid."""

    timezone: str = "UTC"
    day_first: bool | None = None  # None: read 1/2/2015 neither way


def parse(times: Sequence[str], clock: Clock) -> Numbers:
    """Each time in ms; UNREADABLE where it is no time, or lies outside 1970 to 9998."""
    joined = "\n".join([*times, ""]).encode("ascii", "replace")
    shapes = joined.translate(_SHAPE)
    if shapes.count(b"\n") != len(times):
        return parse([time.replace("\n", " ") for time in times], clock)
    first = shapes[: shapes.find(b"\n") + 1]
    chars = np.frombuffer(joined, np.uint8)
    if times and shapes == first * len(times):
        return _read(first[:-1], chars.reshape(len(times), -1), clock)

    rows_by_shape = defaultdict(list)
    for row, shape in enumerate(shapes.split(b"\n")[:-1]):
        rows_by_shape[shape].append(row)
    ends = np.flatnonzero(chars == ord("\n"))
    time_ms = np.full(len(times), UNREADABLE)
    for shape, rows in rows_by_shape.items():
        if _fields(shape):
            time_ms[rows] = _read(shape, chars[ends[rows, None] + np.arange(-len(shape), 0)], clock)
    return time_ms


def why_unreadable(time: str, clock: Clock) -> str:
    if not time.strip():
        return "the post has no time"
    if clock.day_first is None and parse([time], Clock(day_first=True))[0] != UNREADABLE:
        return f"{time[:40]!r} could be day first or month first; set --date-order"
    return f"{time[:40]!r} is not a time from 1970 to 9998"


def date_orders(times: Sequence[str]) -> dict[str, str]:
    """An example of each order that dates such as 12/31/14 show.

    The keys are "day-first", "month-first", "unknown", and "either" for dates such as 1/1/15.
    """
    orders: dict[str, str] = {}
    for date, *parts in dict.fromkeys(_DAY_AND_MONTH.findall("\n".join(["", *times]))):
        left, right = map(int, parts)
        if max(left, right) <= 12:
            orders.setdefault("either" if left == right else "unknown", date[:10])
        elif min(left, right) <= 12 and max(left, right) <= 31:
            orders.setdefault("day-first" if left > 12 else "month-first", date[:10])
    return orders


def _fields(shape: bytes) -> dict[str, slice]:
    return _match(shape) if len(shape) <= 64 else {}


@functools.lru_cache(maxsize=1024)
def _match(shape: bytes) -> dict[str, slice]:
    for pattern in _PATTERNS:
        if found := re.fullmatch(rf"\s*{pattern}\s*", shape.decode().replace("?", " ")):
            return {name: slice(*found.span(name)) for name, at in found.groupdict().items() if at}
    return {}


def _read(shape: bytes, chars: NDArray[np.uint8], clock: Clock) -> Numbers:
    """The times in the rows of `chars`, which all have this shape."""
    fields = _fields(shape)
    if not fields:
        return np.full(len(chars), UNREADABLE)
    text = {name: chars[:, columns] for name, columns in fields.items()}
    if "epoch_ms" in text:
        return _number(text["epoch_ms"])
    time_ms = np.zeros(len(chars), np.int64)
    if "fraction" in text:
        ms_per_unit: int = 10 ** (3 - text["fraction"].shape[1])
        time_ms += _number(text["fraction"]) * ms_per_unit
    if "epoch_s" in text:
        return time_ms + _number(text["epoch_s"]) * 1000

    days, valid = _days(text, clock.day_first)
    if "part_of_day" in text:
        whole_day: int = 10 ** text["part_of_day"].shape[1]
        time_ms += (_number(text["part_of_day"]) * 86_400 + whole_day // 2) // whole_day * 1000
    time_ms += days * DAY_MS
    if "hour" in text:
        hour, minute = _number(text["hour"]), _number(text["minute"])
        second = _number(text["second"]) if "second" in text else np.zeros_like(hour)
        if "half" in text:
            valid &= hour <= 12
            hour = hour % 12 + _look_up(text["half"], {"am": 0, "pm": 12})
        valid &= (hour < 24) & (minute < 60) & (second <= 60)
        time_ms += hour * 3_600_000 + minute * 60_000 + second * 1000
    if "sign" in text:
        east_min = _number(text["east_h"]) * 60
        east_min += _number(text["east_m"]) if "east_m" in text else 0
        valid &= east_min < 24 * 60
        time_ms -= east_min * (60_000 if shape[fields["sign"]] == b"+" else -60_000)
    elif "zone" in text:
        east_h = _look_up(text["zone"], ZONE_HOURS)
        valid &= east_h != _UNKNOWN
        time_ms -= east_h * 3_600_000
    elif clock.timezone != "UTC":
        time_ms[valid] -= _offsets_ms(time_ms[valid], ZoneInfo(clock.timezone))
    return np.where(valid & (time_ms >= 0) & (time_ms < END_MS), time_ms, UNREADABLE)


def _days(
    text: Mapping[str, NDArray[np.uint8]], day_first: bool | None
) -> tuple[Numbers, NDArray[np.bool_]]:
    """Days since 1970, and whether each date exists."""
    if "serial" in text:
        days = _number(text["serial"]) - _SERIAL_1970
        return days, (days > 30 * 365) & (days < 130 * 365)  # or else it is some other number
    year = _number(text["year"])
    if text["year"].shape[1] == 2:
        year += np.where(year < 70, 2000, 1900)
    if "left" in text:
        left, right = _number(text["left"]), _number(text["right"])
        if day_first is None:
            day, month = np.maximum(left, right), np.minimum(left, right)
            month[(day <= 12) & (day != month)] = _UNKNOWN
        else:
            day, month = (left, right) if day_first else (right, left)
    else:
        day = _number(text["day"])
        month = _look_up(text["name"], _MONTHS) if "name" in text else _number(text["month"])
    valid = (year >= 1969) & (year < 9999) & (month >= 1) & (month <= 12) & (day >= 1)
    months = np.where(valid, (year - 1969) * 12 + month - 1, 0)
    starts = _month_starts()
    days = starts[months] + day - 1
    return days, valid & (days < starts[months + 1])


@functools.cache
def _month_starts() -> Numbers:
    return np.arange("1969-01", "9999-02", dtype="M8[M]").astype("M8[D]").astype(np.int64)


def _number(digits: NDArray[np.uint8], base: int = 10, zero: int = ord("0")) -> Numbers:
    value = digits[:, 0].astype(np.int64)
    for column in digits.T[1:]:
        value *= base
        value += column
    return value - zero * ((base ** digits.shape[1] - 1) // (base - 1))


def _look_up(letters: NDArray[np.uint8], table: Mapping[str, int]) -> Numbers:
    """What `table` holds for each row's word, in either case."""
    codes = _number(letters, 256, 0) | int.from_bytes(b" " * letters.shape[1])
    values = np.full(len(codes), _UNKNOWN)
    for word, value in table.items():
        if len(word) == letters.shape[1]:
            values[codes == int.from_bytes(word.encode())] = value
    return values


def _offsets_ms(local_ms: Numbers, zone: ZoneInfo) -> Numbers:
    """The zone's offset at each wall-clock time; an hour that repeats is read as its first."""
    quarters, which = np.unique(local_ms // 900_000, return_inverse=True)
    start, quarter = datetime(1970, 1, 1), timedelta(minutes=15)
    offsets = [zone.utcoffset(start + count * quarter) for count in quarters.tolist()]
    return np.array(offsets, "m8[ms]").astype(np.int64)[which]
