"""A slice of a day as columns of strings, and templates filled from them a column at a time."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, timedelta
from functools import cache
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from tagdrift.simulate import people
from tagdrift.simulate.clocks import DAY_MS
from tagdrift.simulate.crowds import NO_HASHTAG, Stage
from tagdrift.simulate.people import Ints
from tagdrift.simulate.world import Day

Strings = NDArray[np.object_]
Escape = Callable[[str], str]

_BETWEEN_TEXTS = "~^~"  # in no text, and changed by no escape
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


class Tables:
    """The strings that all posts share, escaped once."""

    def __init__(self, stage: Stage, escape: Escape) -> None:
        self.stage, self._escape = stage, escape
        self.profiles = self.escaped(stage.people.profiles)
        self.places = cache(self._places)

    def escaped(self, texts: Sequence[str]) -> Strings:
        """All in one call, which is many times faster than one for each."""
        together = self._escape(_BETWEEN_TEXTS.join([*texts, ""]))
        return np.array(together.split(_BETWEEN_TEXTS)[:-1], object)

    def _places(self, template: str) -> Strings:
        """One town for each leaf, at its centre of population."""
        tree = self.stage.maps.tree
        leaves, centre = tree.regions[: tree.exact_count], tree.lonlat[: tree.exact_count]
        half_side = _PLACE_HALF_SIDE_DEGREES * min(self.stage.maps.scale, 1)
        edges = map(
            strings, np.hstack([centre - half_side, centre + half_side]).round(5).T.tolist()
        )
        columns = dict(zip(("west", "south", "east", "north"), edges, strict=True))
        columns["place_id"] = strings(f"{leaf:016x}" for leaf in range(len(leaves)))
        towns, full_names = zip(*self.stage.people.towns, strict=True)
        columns["town"], columns["full_name"] = self.escaped(towns), self.escaped(full_names)
        columns["country"] = strings(leaf.country or "" for leaf in leaves)
        return fill(template, columns)


class DayTables:
    """The strings that a day's posts share."""

    def __init__(self, day: Day) -> None:
        self.day = day
        self.start_ms = int(day.start.timestamp()) * 1000
        # NO_HASHTAG, which is -1, finds the last entry.
        self.hashtags = strings([*day.hashtag_names, ""])
        self.spaced_hashtags = strings([*(f" #{name}" for name in day.hashtag_names), ""])
        self.hashtag_lengths = np.array([*map(len, day.hashtag_names), 0])


class Rows:
    """Consecutive posts of a day, as the columns that every format draws on."""

    def __init__(self, shared: Tables, tables: DayTables, rows: slice) -> None:
        self._shared, self._tables = shared, tables
        self.start = tables.day.start
        serial = np.arange(*rows.indices(len(tables.day.posts.ms)))
        posts = tables.day.posts.take(serial)
        author, texts = posts.author, posts.texts.take(posts.text)
        self.retweet, self._hashtags = posts.retweet, posts.hashtags
        self._text_lengths = pc.utf8_length(texts).to_numpy()
        self._leaf = people.home(author)
        self.has_point, self.has_place = people.sends_point(author), people.sends_place(author)
        self.time_ms = tables.start_ms + posts.ms
        tags = tables.spaced_hashtags[self._hashtags]
        self.post = {
            "id": _ids(self.time_ms, serial),
            "author": strings(author.tolist()),
            "profile": shared.profiles[shared.stage.people.profile(author)],
            "text": shared.escaped(texts.to_pylist()),
            "tags": tags[:, 0] + tags[:, 1],
        }
        # What is retweeted was posted before the day began, by an account outside the stream.
        source = posts.text[self.retweet] + 1
        self.original = {
            "id": _ids(tables.start_ms - source, self._hashtags[self.retweet] @ (65_599, 1)),
            "author": strings((source % 90_000 + 10_000).tolist()),
            "profile": np.full(len(source), "", object),
            "text": self.post["text"][self.retweet],
            "tags": self.post["tags"][self.retweet],
        }
        self.post["prefix"] = where(self.retweet, fill("RT @sim_$author: ", self.original))
        centre = shared.stage.maps.tree.lonlat[self._leaf[self.has_point]]
        lonlat = (centre + tables.day.jitter[rows][self.has_point]).clip((-180, -90), (180, 90))
        self.point = dict(
            zip(("lon", "lat"), map(strings, lonlat.round(5).T.tolist()), strict=True)
        )

    def dates(self, spell: Callable[[date], object]) -> Strings:
        """Each post's UTC date, which is one of two."""
        first = self.start.date()
        later = self.time_ms // DAY_MS - self._tables.start_ms // DAY_MS
        return strings([spell(first), spell(first + timedelta(1))])[later]

    def clock(self) -> Strings:
        return _clock()[self.time_ms % DAY_MS // 1000]

    def places(self, template: str) -> Strings:
        """For the rows that have a place."""
        return self._shared.places(template)[self._leaf[self.has_place]]

    def entities(self, form: str, *, original: bool = False) -> Strings:
        """Each post's hashtags with their offsets in its text, or each retweeted post's."""
        rows = self.retweet if original else slice(None)
        hashtags, start = self._hashtags[rows], self._text_lengths[rows] + 1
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
def _clock() -> Strings:
    """HH:MM:SS for each second of a day."""
    minutes = strings(f"{hour:02}:{minute:02}" for hour in range(24) for minute in range(60))
    return np.add.outer(minutes, strings(f":{second:02}" for second in range(60))).ravel()


def _ids(time_ms: Ints, serial: Ints) -> Strings:
    """As X makes them: the time, then 22 bits that tell apart the posts of one millisecond."""
    return strings(((time_ms - _TWEET_ID_EPOCH_MS << 22) + serial % (1 << 22)).tolist())
