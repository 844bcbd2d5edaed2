"""What a destination has been told of each story, so that it hears only news.

This is kept as the metadata of the destination's committed offset, so the two change together.
"""

import base64
import zlib
from collections.abc import Iterable
from contextlib import suppress

import msgspec
from xxhash import xxh3_64_hexdigest

from tagdrift.geo import Tree
from tagdrift.notify.filters import lineage
from tagdrift.notify.notice import Notice, Place

MAX_CHARACTERS = 4000  # a stock broker takes 4,096

_Places = dict[str, list[str]]  # region ids by story, the longest unseen first


class Told:
    def __init__(self, tree: Tree, encoded: Iterable[str] = ()) -> None:
        self._tree = tree
        self._places: _Places = {}
        for text in encoded:
            with suppress(ValueError, zlib.error):  # an offset that another tool set has none
                packed = zlib.decompress(base64.b85decode(text))
                self._places |= msgspec.msgpack.decode(packed, type=_Places)

    def knows(self, notice: Notice) -> bool:
        return _key(notice) in self._places

    def new_places(self, notice: Notice) -> list[Place]:
        """After Houston, neither Harris County nor Texas is new. After Texas, Houston is."""
        told = self._places.get(_key(notice), [])
        known = {around for region_id in told for around in lineage(self._tree, region_id)}
        return [place for place in notice.reached() if self._locality(place.id) not in known]

    def is_news(self, notice: Notice) -> bool:
        if notice.episode.status == "ends":
            return False
        return not self.knows(notice) or bool(self.new_places(notice))

    def add(self, notice: Notice) -> None:
        if notice.episode.status != "ends":
            new = [place.id for place in self.new_places(notice)]
            self._places[_key(notice)] = self._places.pop(_key(notice), []) + new

    def encode(self) -> str:
        """Forgets the stories that have been quiet for longest, until the rest fit."""
        while True:
            text = base64.b85encode(zlib.compress(msgspec.msgpack.encode(self._places))).decode()
            if len(text) <= MAX_CHARACTERS:
                return text
            del self._places[next(iter(self._places))]

    def _locality(self, region_id: str) -> str:
        """The metro area that a region lies in, or else the region."""
        tree = self._tree
        for around in lineage(tree, region_id):
            if around in tree.index and tree.role[tree.index[around]] == "locality":
                return around
        return region_id


def _key(notice: Notice) -> str:
    return xxh3_64_hexdigest(notice.story.encode())[:10]
