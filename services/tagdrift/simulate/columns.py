"""A slice of a day as columns of strings, and templates filled from them a column at a time."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tagdrift.geo import tree
from tagdrift.simulate import people
from tagdrift.simulate.world import DAY_MS, NO_HASHTAG, Day

Strings = NDArray[np.object_]
Escape = Callable[[str], str]

_UNIX_EPOCH_DAY = 719_163
_TWEET_ID_EPOCH_MS = 1_288_834_974_657
_PLACE_HALF_SIDE_DEGREES = 0.04


def strings(values: Iterable[Any]) -> Strings:
    return np.array(list(map(str, values)), object)


def weave(template: str, columns: Mapping[str, Strings]) -> str:
    """Every row through the template, end to end. No Python code runs for each row."""
    return "".join(_pieces(template, columns))


def fill(template: str, columns: Mapping[str, Strings]) -> Strings:
    """Each row through the template."""
    return np.array(weave(template + "\0", columns).split("\0")[:-1], object)


def where(chosen: NDArray[np.bool_], values: Strings, otherwise: str = "") -> Strings:
    """`values` spread over the chosen rows."""
    column = np.full(len(chosen), otherwise, object)
    column[chosen] = values
    return column


def _pieces(template: str, columns: Mapping[str, Strings]) -> list[str]:
    parts = re.split(r"\$([a-z_]+)", template)
    pieces = parts * len(columns[parts[1]])
    for slot in range(1, len(parts), 2):
        pieces[slot :: len(parts)] = columns[parts[slot]].tolist()
    return pieces


class DayTables:
    """The strings that a day's posts share, escaped once."""

    def __init__(self, day: Day, escape: Escape) -> None:
        self.day = day
        self.midnight_ms = (day.date.toordinal() - _UNIX_EPOCH_DAY) * DAY_MS
        self.texts = strings(map(escape, day.texts))
        self.text_lengths = np.array([len(text) for text in day.texts])
        self.profiles = _profiles(escape)
        # NO_HASHTAG, which is -1, finds the last entry.
        self.hashtags = strings([*day.hashtag_names, ""])
        self.spaced_hashtags = strings([*(f" #{name}" for name in day.hashtag_names), ""])
        self.hashtag_lengths = np.array([*map(len, day.hashtag_names), 0])


class Rows:
    """Consecutive posts of a day, as the columns that every format draws on."""

    def __init__(self, tables: DayTables, rows: slice) -> None:
        day, self._tables = tables.day, tables
        self.ms, self.retweet = day.ms[rows], day.retweet[rows]
        self._hashtags, self._text = day.hashtags[rows], day.text[rows]
        author = day.author[rows]
        self.county = people.home(author)
        self.has_point, self.has_place = people.sends_point(author), people.sends_place(author)
        self.time_ms = tables.midnight_ms + self.ms
        serial = np.arange(*rows.indices(len(day.ms))) % (1 << 22)
        tags = tables.spaced_hashtags[self._hashtags]
        self.post = {
            "id": strings(((self.time_ms - _TWEET_ID_EPOCH_MS << 22) + serial).tolist()),
            "author": strings(author.tolist()),
            "profile": tables.profiles[people.profile(author)],
            "text": tables.texts[self._text],
            "tags": tags[:, 0] + tags[:, 1],
        }
        # What is retweeted was posted at midnight, by an account outside the stream.
        source = self._text[self.retweet] + 1
        midnight_id = tables.midnight_ms - _TWEET_ID_EPOCH_MS << 22
        content = (source << 36) + (self._hashtags[self.retweet] + 1) @ (65_599, 1)
        self.original = {
            "id": strings((midnight_id - content).tolist()),
            "author": strings((source + 10_000).tolist()),
            "profile": np.full(len(source), "", object),
            "text": self.post["text"][self.retweet],
            "tags": self.post["tags"][self.retweet],
        }
        self.post["prefix"] = where(self.retweet, fill("RT @sim_$author: ", self.original))
        lonlat = tree().lonlat[self.county[self.has_point]] + day.jitter[rows][self.has_point]
        self.point = dict(
            zip(("lon", "lat"), map(strings, lonlat.round(5).T.tolist()), strict=True)
        )

    def places(self, template: str) -> Strings:
        """For the rows that have a place."""
        return _places(template)[self.county[self.has_place]]

    def entities(self, form: str, *, original: bool = False) -> Strings:
        """Each post's hashtags with their offsets in its text, or each retweeted post's."""
        rows = self.retweet if original else slice(None)
        hashtags, start = self._hashtags[rows], self._tables.text_lengths[self._text[rows]] + 1
        if not original:
            start = start + self.retweet * len("RT @sim_10000: ")
        parts = []
        for hashtag, template in zip(hashtags.T, (form, "," + form), strict=True):
            end = start + self._tables.hashtag_lengths[hashtag] + 1
            has = hashtag != NO_HASHTAG
            columns = {"start": _NUMBERS[start[has]], "end": _NUMBERS[end[has]]}
            columns["tag"] = self._tables.hashtags[hashtag[has]]
            parts.append(where(has, fill(template, columns)))
            start = end + 1
        return parts[0] + parts[1]


_NUMBERS = strings(range(1000))


@cache
def clock() -> Strings:
    """HH:MM:SS for each second of a day."""
    minutes = strings(f"{hour:02}:{minute:02}" for hour in range(24) for minute in range(60))
    return np.add.outer(minutes, strings(f":{second:02}" for second in range(60))).ravel()


@cache
def _profiles(escape: Escape) -> Strings:
    return strings(map(escape, people.profiles()))


@cache
def _places(template: str) -> Strings:
    """One town for each county, at its centre of population."""
    regions = tree()
    counties = regions.regions[: regions.leaf_count]
    centre = regions.lonlat[: regions.leaf_count]
    box = np.hstack([centre - _PLACE_HALF_SIDE_DEGREES, centre + _PLACE_HALF_SIDE_DEGREES])
    edges = map(strings, box.round(4).T.tolist())
    columns = dict(zip(("west", "south", "east", "north"), edges, strict=True))
    columns["place_id"] = strings(county.id.zfill(16) for county in counties)
    columns["town"] = strings(map(people.town, range(len(counties))))
    columns["state"] = strings(county.state for county in counties)
    return fill(template, columns)
