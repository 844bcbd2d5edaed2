"""Profile strings and place names to counties, each worked out once."""

import re
from collections.abc import Callable
from functools import cache

from tagdrift.geo.bundle import unpack
from tagdrift.geo.coordinates import written_point
from tagdrift.geo.gazetteer import Gazetteer, plain, words
from tagdrift.geo.regions import NO_COUNTY
from tagdrift.geo.sentences import Sentence

MAX_NAME_CHARACTERS = 200  # X allows 30, and once allowed 150
MAX_CACHED_NAMES = 200_000

_has_angle = re.compile(r"\d[.°º]").search


@cache
def _gazetteer() -> Gazetteer:
    return unpack("gazetteer", Gazetteer)


class Names(dict[str, int]):
    """Maps any text to a county, NO_COUNTY, ABROAD or TOO_LARGE.

    It is its own cache, so a string seen before costs one dict lookup and no Python call.
    """

    def __init__(self, county_at: Callable[[float, float], int], *, strict: bool) -> None:
        self._county_at = county_at
        self._strict = strict
        self._gazetteer = gazetteer = _gazetteer()
        self._towns_of = {
            spelling + country: gazetteer.towns[state]
            for spelling, state in gazetteer.state_spellings.items()
            for country in ([""] if strict else ["", ",usa"])
        }

    def __missing__(self, text: str) -> int:
        if len(text) > MAX_NAME_CHARACTERS:
            return NO_COUNTY
        if len(self) >= MAX_CACHED_NAMES:
            self.clear()
        simple = plain(text)
        town, _, state = simple.replace(" ", "").partition(",")
        towns = self._towns_of.get(state)
        if towns and town in towns:
            county = towns[town]
        elif self._strict:
            county = NO_COUNTY
        elif _has_angle(text) and (point := written_point(text)):
            county = self._county_at(*point)
        else:
            county = Sentence(self._gazetteer, words(simple)).county()
        self[text] = county
        return county
