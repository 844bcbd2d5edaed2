"""A day's posts as the bytes of each format."""

import json
from collections.abc import Callable, Iterator
from datetime import date
from functools import cache, partial

import numpy as np

from tagdrift.settings.simulation import Simulation
from tagdrift.simulate import templates
from tagdrift.simulate.columns import DayTables, Rows, Strings, Tables, fill, strings, weave, where
from tagdrift.simulate.crowds import RETWEETS, Stage
from tagdrift.simulate.world import Day, World

_ROWS_AT_ONCE = 2000  # a few megabytes, which stay in the processor's cache
_MILLISECONDS = strings(f".{ms:03}Z" for ms in range(1000))
_DESCRIPTION = "An account made up by tagdrift simulate. "


class Writer:
    def __init__(self, stage: Stage, settings: Simulation) -> None:
        self._tables = Tables(stage, _csv_escape if settings.format == "csv" else _json_escape)
        self._lines: Callable[[Rows], str]
        if settings.format == "v1":
            self._lines = partial(_v1, padding=_padding(settings.tweet_bytes, settings.geography))
        else:
            self._lines = {"v2": _v2, "csv": _csv, "flat": _flat}[settings.format]

    def render(self, day: Day) -> Iterator[bytes]:
        """Whole lines, a few thousand at a time."""
        tables = DayTables(day)
        for start in range(0, len(day.posts.ms), _ROWS_AT_ONCE):
            rows = Rows(self._tables, tables, slice(start, start + _ROWS_AT_ONCE))
            yield self._lines(rows).encode()


def _json_escape(text: str) -> str:
    return json.dumps(text)[1:-1]


def _csv_escape(text: str) -> str:
    return text.replace('"', '""')


def _v1_date(day: date) -> str:
    # ctime, unlike strftime, is in English whatever the locale.
    return f"{day.ctime()[:7]} {day.day:02}"


def _v1(rows: Rows, padding: dict[str, str]) -> str:
    start = f"{_v1_date(rows.start)} {rows.start:%H:%M:%S +0000 %Y}"
    original = {**rows.original, "entities": rows.entities(templates.V1_HASHTAG, original=True)}
    template = (templates.V1_ORIGINAL % padding).replace("$time", start)
    columns = {
        **rows.post,
        "clock": rows.clock(),
        "date": rows.dates(_v1_date),
        "year": rows.dates(lambda day: day.year),
        "ms": strings(rows.time_ms.tolist()),
        "entities": rows.entities(templates.V1_HASHTAG),
        "point": where(rows.has_point, fill(templates.V1_POINT, rows.point), templates.V1_NO_POINT),
        "place": where(rows.has_place, rows.places(templates.V1_PLACE), "null"),
        "original": where(rows.retweet, fill(template, original)),
    }
    return weave(templates.V1 % padding, columns)


def _v2(rows: Rows) -> str:
    def entities(original: bool) -> Strings:
        listed = rows.entities(templates.V2_HASHTAG, original=original)
        some = listed != ""
        return where(some, fill(templates.V2_ENTITIES, {"entities": listed[some]}))

    point = where(rows.has_point[rows.has_place], fill(templates.V2_POINT, rows.point))
    template = templates.V2_ORIGINAL.replace("$time", f"{rows.start:%Y-%m-%dT%H:%M:%S}.000Z")
    columns = {
        **rows.post,
        "time": _iso_time(rows),
        "entities": entities(False),
        "geo": where(rows.has_place, rows.places(templates.V2_GEO) + point),
        "place": where(rows.has_place, rows.places(templates.V2_PLACE)),
        "reference": where(rows.retweet, fill(templates.V2_REFERENCE, rows.original)),
        "original": where(
            rows.retweet, fill(template, {**rows.original, "entities": entities(True)})
        ),
    }
    return weave(templates.V2, columns)


def _csv(rows: Rows) -> str:
    columns = {
        **rows.post,
        "time": _iso_time(rows),
        "original": where(rows.retweet, rows.original["id"]),
        "point": where(rows.has_point, fill(templates.CSV_POINT, rows.point)),
        "place": where(rows.has_place, rows.places(templates.CSV_PLACE), templates.CSV_NO_PLACE),
    }
    return weave(templates.CSV, columns)


def _flat(rows: Rows) -> str:
    columns = {
        **rows.post,
        "ms": strings(rows.time_ms.tolist()),
        "hashtags": rows.entities(templates.FLAT_HASHTAG),
        "retweet": strings(["", templates.FLAT_RETWEET])[rows.retweet.astype(int)],
        "point": where(rows.has_point, fill(templates.FLAT_POINT, rows.point)),
        "place": where(rows.has_place, rows.places(templates.FLAT_PLACE)),
    }
    return weave(templates.FLAT, columns)


def _iso_time(rows: Rows) -> Strings:
    return rows.dates("{}T".format) + rows.clock() + _MILLISECONDS[rows.time_ms % 1000]


@cache
def _padding(tweet_bytes: int, geography: str) -> dict[str, str]:
    """What brings a v1 tweet's mean size to `tweet_bytes`: optional fields, then a description."""
    padding = {"tweet": "", "user": "", "description": ""}
    if not tweet_bytes:
        return padding
    world = World(Simulation(geography=geography, posts_per_day=_ROWS_AT_ONCE))
    day = world.next_day()
    without_cascade = day.posts._replace(retweet=np.linspace(0, 1, _ROWS_AT_ONCE) < RETWEETS)
    tables = DayTables(day._replace(posts=without_cascade))
    sample = Rows(Tables(world.stage, _json_escape), tables, slice(None))
    missing = tweet_bytes - len(_v1(sample, padding)) / _ROWS_AT_ONCE
    room = int(missing / (1 + RETWEETS))  # a retweet holds a second tweet
    for part, fields in templates.V1_OPTIONAL.items():
        for name, value in fields.items():
            field = f',"{name}":{json.dumps(value)}'
            if len(field) <= room:
                padding[part] += field
                room -= len(field)
    padding["description"] = (_DESCRIPTION * room)[:room]
    return padding
