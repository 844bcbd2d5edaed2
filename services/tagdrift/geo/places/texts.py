"""A place and a leaf for each text of a column, worked out once for each distinct text."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import count, islice, pairwise
from typing import NamedTuple

import numpy as np

from tagdrift.geo.places.coordinates import written_point
from tagdrift.geo.places.gazetteer import NOWHERE, Gazetteer, Indices, Role
from tagdrift.geo.places.leaves import Leaves, PlaceLeaves
from tagdrift.geo.places.parser import Parsed
from tagdrift.geo.places.phrases import cut
from tagdrift.geo.places.prior import Prior
from tagdrift.geo.regions import NO_LEAF
from tagdrift.spelling import fold_text

MAX_TEXT_CHARACTERS = 200  # X allows 30, and once allowed 150
MAX_CACHED_TEXTS = 200_000
MAX_CACHED_CHARACTERS = 5_000_000
CHARACTERS_AT_ONCE = 60_000  # which bounds the parser's memory

Parser = Callable[[Gazetteer, Prior, Sequence[str]], Parsed]


class Located(NamedTuple):
    """Written coordinates and the names of a user's own regions have a leaf, but no place."""

    place: Indices
    leaf: Leaves


class TextLocator:
    """Remembers the answers of one parser, and forgets them all when it is full."""

    def __init__(self, leaves: PlaceLeaves, parser: Parser, own_names: bool = False) -> None:
        self._leaves, self._parser = leaves, parser
        self._reads_own_names = own_names and leaves.geography.kind == "file"
        self._forget()

    def locate(self, texts: Sequence[str]) -> Located:
        """`texts` may be an Arrow array."""
        if hasattr(texts, "dictionary_encode"):
            encoded = texts.dictionary_encode()
            place, leaf = self.locate(encoded.dictionary.to_pylist())
            rows = encoded.indices.to_numpy()
            return Located(place.take(rows), leaf.take(rows))
        # One pass, all in C: a new text takes the next slot, and its answer is filled in after.
        slots = np.fromiter(map(self.slots.__getitem__, texts), np.intp, len(texts))
        unseen = list(islice(reversed(self.slots), len(self.slots) - len(self._places)))[::-1]
        if unseen:
            self._learn(unseen)
        place = np.frombuffer(self._places, np.int32).take(slots).astype(np.intp)
        leaf = np.frombuffer(self._found_leaves, np.int32).take(slots)
        if len(self.slots) > MAX_CACHED_TEXTS or self._characters > MAX_CACHED_CHARACTERS:
            self._forget()
        return Located(place, leaf)

    def _forget(self) -> None:
        self.slots: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
        self._places, self._found_leaves = array("i", [NOWHERE]), array("i", [NO_LEAF])
        self._characters = 0

    def _learn(self, texts: list[str]) -> None:
        lengths = np.fromiter(map(len, texts), np.intp, len(texts))
        self._characters += int(lengths.sum())
        for row in np.flatnonzero(lengths > MAX_TEXT_CHARACTERS).tolist():
            texts[row], lengths[row] = "", 0
        _, starts = np.unique(lengths.cumsum() // CHARACTERS_AT_ONCE, return_index=True)
        for start, stop in pairwise([*starts.tolist(), len(texts)]):
            place, leaf = self._read(texts[start:stop])
            self._places.frombytes(place.astype(np.int32).tobytes())
            self._found_leaves.frombytes(leaf.tobytes())

    def _read(self, texts: list[str]) -> Located:
        place, numbers = self._parser(self._leaves.gazetteer, self._leaves.prior, texts)
        leaf = self._leaves.of_places(place)
        points = {
            row: point
            for row in np.flatnonzero(numbers >= 2).tolist()
            if (point := written_point(texts[row]))
        }
        if points:
            place[list(points)] = NOWHERE
            leaf[list(points)] = self._leaves.of_points(*np.array(list(points.values())).T)
        if self._reads_own_names:
            coarse = leaf >= self._leaves.geography.tree.exact_count
            for row in np.flatnonzero((leaf == NO_LEAF) | coarse).tolist():
                if (own := self._own_names.get(_first_clause(texts[row]))) is not None:
                    place[row], leaf[row] = NOWHERE, own
        return Located(place, leaf)

    @cached_property
    def _own_names(self) -> dict[str, int]:
        """The leaves of the file's names, but for those such as "North" and "12", or used twice."""
        tree = self._leaves.geography.tree
        names = [_first_clause(tree.regions[node].name) for node in tree.reported.tolist()]
        phrases = cut(self._leaves.gazetteer, [name[:MAX_TEXT_CHARACTERS] for name in names])
        telling = np.unique(phrases.text[phrases.role == Role.NAME]).tolist()
        uses = Counter(names)
        return {names[leaf]: leaf for leaf in telling if uses[names[leaf]] == 1}


def _first_clause(text: str) -> str:
    return fold_text(text.partition(",")[0]).strip()
