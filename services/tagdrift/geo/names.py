"""Profile strings and place names to counties, each worked out once."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from tagdrift.geo.bundle import unpack
from tagdrift.geo.coordinates import written_point
from tagdrift.geo.gazetteer import TOO_LARGE, Gazetteer, misspelling_key, plain_lines
from tagdrift.geo.grid import grid
from tagdrift.geo.regions import NO_COUNTY
from tagdrift.geo.sentences import Sentence

MAX_NAME_CHARACTERS = 200  # X allows 30, and once allowed 150
MAX_CACHED_NAMES = 200_000

_UNSEEN = -9
_has_zip_or_angle = re.compile(r"[0-9](?:[0-9]{4}|[.°º])").search


class NameCache:
    """Remembers the answers of `resolve`, and forgets them all when it is full."""

    def __init__(self, resolve: Callable[[list[str]], list[int]]) -> None:
        self._resolve = resolve
        self._known = {"": NO_COUNTY}  # so that posts with no profile never load the gazetteer

    def __len__(self) -> int:
        return len(self._known)

    def counties(self, texts: Sequence[str]) -> NDArray[np.int16]:
        found = np.fromiter(map(self._known.get, texts, repeat(_UNSEEN)), np.int16, len(texts))
        rows = np.flatnonzero(found == _UNSEEN)
        if len(rows):
            unseen = [texts[row] for row in rows.tolist()]
            distinct = [text for text in dict.fromkeys(unseen) if len(text) <= MAX_NAME_CHARACTERS]
            self._known.update(zip(distinct, self._resolve(distinct), strict=True))
            found[rows] = np.fromiter(map(self._known.get, unseen, repeat(NO_COUNTY)), np.int16)
            if len(self._known) > MAX_CACHED_NAMES:
                self._known = {"": NO_COUNTY}
        return found


@cache
def _gazetteer() -> Gazetteer:
    return unpack("gazetteer", Gazetteer)


@cache
def _towns_by_state_spelling() -> dict[str, dict[str, int]]:
    gazetteer = _gazetteer()
    return {name: gazetteer.towns[state] for name, state in gazetteer.state_spellings.items()}


def strict_profiles(texts: list[str]) -> list[int]:
    """The paper's rule: all of the text is "City, State", and the state has that city."""
    towns_in = _towns_by_state_spelling()
    parts = (line.replace(" ", "").partition(",") for line in plain_lines(texts))
    return [towns_in.get(state, {}).get(town, NO_COUNTY) for town, _, state in parts]


def place_names(texts: list[str]) -> list[int]:
    """A county for each name, else ABROAD or TOO_LARGE if that is why not, else NO_COUNTY."""
    gazetteer = _gazetteer()
    return [
        gazetteer.stock_answers.get(line.replace(" ", ""))
        or Sentence(gazetteer, line.split()).county()
        for line in plain_lines(texts)
    ]


def profiles(texts: list[str]) -> list[int]:
    """A county for each text, or a negative number. The commonest forms are tried first."""
    gazetteer, towns_in = _gazetteer(), _towns_by_state_spelling()
    stock_answer, has_no_cue = gazetteer.stock_answers.get, gazetteer.cues.isdisjoint
    counties: list[int] = []
    points = {}
    for text, line in zip(texts, plain_lines(texts), strict=True):
        joined = line.replace(" ", "")
        county = stock_answer(joined)
        if county is None:
            town, _, state = joined.partition(",")
            towns = towns_in.get(state.removesuffix(",usa")) if state else None
            if towns and town in towns:
                county = towns[town]
            elif joined.isalpha() or not _has_zip_or_angle(text):
                words = line.split()
                county = NO_COUNTY if has_no_cue(words) else Sentence(gazetteer, words).county()
                if towns and county == TOO_LARGE and town not in gazetteer.ordinary:
                    county = towns.get(misspelling_key(town), county)
            elif point := written_point(text):
                points[len(counties)], county = point, NO_COUNTY
            else:
                county = Sentence(gazetteer, line.split()).county()
        counties.append(county)
    if points:
        lon, lat = np.array(list(points.values())).T
        for row, county in zip(points, grid().counties(lon, lat).tolist(), strict=True):
            counties[row] = county
    return counties
