"""Frames and geographies as the API gives them, by region id."""

from collections import defaultdict
from functools import lru_cache
from typing import Any

import msgspec
import numpy as np

from tagdrift.geo import Geography
from tagdrift.geo.regions import Tree
from tagdrift.movement import Counts

ByRegion = dict[str, int]

MUCH = 0.1  # of a frame: a change of share, or a place, that is worth naming
_TOP_PLACES = 3


class Places:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._ids = np.array([region.id for region in tree.regions], object)
        self._areas = np.unique(tree.area_of[: tree.exact_count])
        self._is_exact = tree.role != "coarse"
        # A metro area is a better name than any county of it.
        self._is_part = self._is_exact & (tree.role[tree.parent] != "locality")

    def frame(self, counts: Counts) -> ByRegion:
        """The occupied leaves only."""
        occupied = np.flatnonzero(counts)
        return dict(zip(self._ids[occupied].tolist(), counts[occupied].tolist(), strict=True))

    def top(self, counts: Counts) -> ByRegion:
        """The few places with the most: areas, or their parts where a few hold most of one."""
        totals = self.tree.totals(counts)
        areas = self._areas[np.argsort(-totals[self._areas], kind="stable")[:_TOP_PLACES]]
        large = (totals >= MUCH * max(totals[-1], 1)).nonzero()[0]
        large_parts = defaultdict(list)
        for node in large[self._is_part[large]].tolist():
            large_parts[self.tree.parent.item(node)].append(node)

        def narrowed(node: int) -> list[int]:
            parts = large_parts[node]
            if 2 * sum(map(totals.item, parts)) <= totals.item(node):
                return [node]
            return [place for part in parts for place in narrowed(part)]

        places = [p for area in areas.tolist() if totals.item(area) for p in narrowed(area)]
        places.sort(key=totals.item, reverse=True)
        return {self._ids[node]: totals.item(node) for node in places[:_TOP_PLACES]}

    def changed(self, before: Counts, after: Counts, ends: set[str]) -> dict[str, list[int]]:
        """Both counts of each region whose share changed much, and of those among `ends`."""
        totals = self.tree.totals(np.stack([before, after]))
        early, late = totals / np.maximum(totals[:, -1:], 1)
        wanted = (np.abs(late - early) >= MUCH) & self._is_exact
        wanted[[self.tree.index[end] for end in ends if end in self.tree.index]] = True
        return dict(zip(self._ids[wanted].tolist(), totals.T[wanted].tolist(), strict=True))


@lru_cache(1)
def geography_document(geography: Geography) -> msgspec.Raw:
    """All that the page needs to draw maps."""
    tree = geography.tree
    decimals = 2 if geography.scale_km > 20 else 5
    document: dict[str, Any] = {
        "name": geography.name,
        "fingerprint": geography.fingerprint,
        "projection": geography.projection,
        "credit": geography.credit,
        "topology": msgspec.Raw(geography.topology()),
        "out_of_view": np.flatnonzero(~geography.in_view).tolist(),
        "regions": {
            "id": [region.id for region in tree.regions],
            "name": [geography.phrase(r) if r.level == "group" else r.name for r in tree.regions],
            "level": [region.level for region in tree.regions],
            "role": tree.role.tolist(),
            "parent": tree.parent.tolist(),
            "lonlat": tree.lonlat.round(decimals).tolist(),
        },
    }
    return msgspec.Raw(msgspec.json.encode(document))
