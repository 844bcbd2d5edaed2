"""A day's posts as the bytes of each format."""

import json
from collections.abc import Iterator
from datetime import date
from functools import cache

import numpy as np

from tagdrift.settings.simulation import Simulation
from tagdrift.simulate import templates
from tagdrift.simulate.columns import DayTables, Rows, Strings, clock, fill, strings, weave, where
from tagdrift.simulate.world import RETWEETS, Day, World

_ROWS_AT_ONCE = 2000  # a few megabytes, which stay in the processor's cache
_MILLISECONDS = strings(f".{ms:03}Z" for ms in range(1000))
_DESCRIPTION = "An account made up by tagdrift simulate. "


def render(day: Day, settings: Simulation) -> Iterator[bytes]:
    """Whole lines, a few thousand at a time."""
    tables = DayTables(day, _csv_escape if settings.format == "csv" else _json_escape)
    for start in range(0, len(day.ms), _ROWS_AT_ONCE):
        rows = Rows(tables, slice(start, start + _ROWS_AT_ONCE))
        match settings.format:
            case "v1":
                yield _v1(rows, day.date, _padding(settings.tweet_bytes)).encode()
            case "v2":
                yield _v2(rows, day.date).encode()
            case "csv":
                yield _csv(rows, day.date).encode()
            case "flat":
                yield _flat(rows).encode()


def _json_escape(text: str) -> str:
    return json.dumps(text)[1:-1]


def _csv_escape(text: str) -> str:
    return text.replace('"', '""')


def _v1(rows: Rows, day: date, padding: dict[str, str]) -> str:
    # ctime, unlike strftime, is in English whatever the locale.
    time = f"{day.ctime()[:7]} {day.day:02} %s +0000 {day.year}"
    original = {**rows.original, "entities": rows.entities(templates.V1_HASHTAG, original=True)}
    template = (templates.V1_ORIGINAL % padding).replace("$time", time % "00:00:00")
    columns = {
        **rows.post,
        "clock": clock()[rows.ms // 1000],
        "ms": strings(rows.time_ms.tolist()),
        "entities": rows.entities(templates.V1_HASHTAG),
        "point": where(rows.has_point, fill(templates.V1_POINT, rows.point), templates.V1_NO_POINT),
        "place": where(rows.has_place, rows.places(templates.V1_PLACE), "null"),
        "original": where(rows.retweet, fill(template, original)),
    }
    return weave((templates.V1 % padding).replace("$time", time % "$clock"), columns)


def _v2(rows: Rows, day: date) -> str:
    def entities(original: bool) -> Strings:
        listed = rows.entities(templates.V2_HASHTAG, original=original)
        some = listed != ""
        return where(some, fill(templates.V2_ENTITIES, {"entities": listed[some]}))

    point = where(rows.has_point[rows.has_place], fill(templates.V2_POINT, rows.point))
    template = templates.V2_ORIGINAL.replace("$time", f"{day}T00:00:00.000Z")
    columns = {
        **rows.post,
        "time": _iso_time(rows, day),
        "entities": entities(False),
        "geo": where(rows.has_place, rows.places(templates.V2_GEO) + point),
        "place": where(rows.has_place, rows.places(templates.V2_PLACE)),
        "reference": where(rows.retweet, fill(templates.V2_REFERENCE, rows.original)),
        "original": where(
            rows.retweet, fill(template, {**rows.original, "entities": entities(True)})
        ),
    }
    return weave(templates.V2, columns)


def _csv(rows: Rows, day: date) -> str:
    columns = {
        **rows.post,
        "time": _iso_time(rows, day),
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


def _iso_time(rows: Rows, day: date) -> Strings:
    return f"{day}T" + clock()[rows.ms // 1000] + _MILLISECONDS[rows.ms % 1000]


@cache
def _padding(tweet_bytes: int) -> dict[str, str]:
    """What brings a v1 tweet's mean size to `tweet_bytes`: optional fields, then a description."""
    padding = {"tweet": "", "user": "", "description": ""}
    if not tweet_bytes:
        return padding
    day = World(Simulation(posts_per_day=_ROWS_AT_ONCE)).next_day()
    day = day._replace(retweet=np.linspace(0, 1, _ROWS_AT_ONCE) < RETWEETS)  # without a cascade
    sample = Rows(DayTables(day, _json_escape), slice(None))
    missing = tweet_bytes - len(_v1(sample, day.date, padding)) / _ROWS_AT_ONCE
    room = int(missing / (1 + RETWEETS))  # a retweet holds a second tweet
    for part, fields in templates.V1_OPTIONAL.items():
        for name, value in fields.items():
            field = f',"{name}":{json.dumps(value)}'
            if len(field) <= room:
                padding[part] += field
                room -= len(field)
    padding["description"] = (_DESCRIPTION * room)[:room]
    return padding
