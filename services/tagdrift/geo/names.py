"""Profile strings and place names to counties, each worked out once."""

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from itertools import count, islice, pairwise

import numpy as np
from numpy.typing import NDArray

from tagdrift.geo.bundle import unpack
from tagdrift.geo.coordinates import written_point
from tagdrift.geo.gazetteer import TOO_LARGE, Gazetteer, misspelling_key, plain_lines
from tagdrift.geo.grid import US, grid
from tagdrift.geo.regions import NO_COUNTY
from tagdrift.geo.sentences import Sentence

MAX_NAME_CHARACTERS = 200  # X allows 30, and once allowed 150
MAX_CACHED_NAMES = 200_000
MAX_CACHED_CHARACTERS = 5_000_000

_has_zip_or_angle = re.compile(r"[0-9](?:[0-9]{4}|[.°º])").search


class NameCache:
    """Remembers the answers of `resolve`, and forgets them all when it is full."""

    def __init__(self, resolve: Callable[[list[str]], list[int]]) -> None:
        self._resolve = resolve
        self._forget()

    def counties(self, texts: Sequence[str]) -> NDArray[np.int16]:
        # One pass, all in C: a new text takes the next slot, and its answer is filled in after.
        slots = np.fromiter(map(self.slots.__getitem__, texts), np.intp, len(texts))
        if unseen_count := len(self.slots) - len(self._answers):
            unseen = list(islice(reversed(self.slots), unseen_count))[::-1]
            self._characters += sum(map(len, unseen))
            readable = [text if len(text) <= MAX_NAME_CHARACTERS else "" for text in unseen]
            self._answers.fromlist(self._resolve(readable))
        found = np.frombuffer(self._answers, np.int16).take(slots)
        if len(self.slots) > MAX_CACHED_NAMES or self._characters > MAX_CACHED_CHARACTERS:
            self._forget()
        return found

    def _forget(self) -> None:
        # Knowing the empty text means that posts with no profile never load the gazetteer.
        self.slots: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
        self._answers = array("h", [NO_COUNTY])
        self._characters = 0


@cache
def _gazetteer() -> Gazetteer:
    return unpack("gazetteer", Gazetteer)


@cache
def _towns_by_state_spelling(*endings: str) -> dict[str, dict[str, int]]:
    gazetteer = _gazetteer()
    return {
        name + ending: gazetteer.towns[state]
        for name, state in gazetteer.state_spellings.items()
        for ending in endings
    }


def strict_profiles(texts: list[str]) -> list[int]:
    """The paper's rule: all of the text is "City, State", and the state has that city."""
    towns_in = _towns_by_state_spelling("")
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
    gazetteer, towns_in = _gazetteer(), _towns_by_state_spelling("", ",usa").get
    stock_answer = gazetteer.stock_answers.get
    has_no_cue, has_no_cue_pair = gazetteer.cues.isdisjoint, gazetteer.cue_pairs.isdisjoint
    counties: list[int] = []
    points = {}
    for text, line in zip(texts, plain_lines(texts), strict=True):
        joined = line.replace(" ", "")
        town, comma, state = joined.partition(",")
        towns = towns_in(state) if comma else None
        county = towns.get(town) if towns else None
        if county is None:
            county = stock_answer(joined)
        if county is None:
            words = line.split()
            if not joined.isalpha() and _has_zip_or_angle(text):
                if point := written_point(text):
                    points[len(counties)] = point
            elif has_no_cue(words) and has_no_cue_pair(pairwise([*words, "/"])):
                counties.append(NO_COUNTY)
                continue
            county = Sentence(gazetteer, words).county()
            if towns and county == TOO_LARGE and town not in gazetteer.ordinary:
                county = towns.get(misspelling_key(town), county)
        counties.append(county)
    if points:
        lon, lat = np.array(list(points.values())).T
        for row, county in zip(points, grid(US).leaves_at(lon, lat).tolist(), strict=True):
            counties[row] = county
    return counties
