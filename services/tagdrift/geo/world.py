"""The geography `world`, and each country cut out of it."""

from collections import Counter
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from tagdrift.geo.bundle import DATA, unpack
from tagdrift.geo.geography import Geography
from tagdrift.geo.grid import WORLD, grid
from tagdrift.geo.hierarchy import Branch, Leaves, assemble, with_roles
from tagdrift.geo.regions import NO_LEAF, Region, Tree, TreeFile

_CREDIT = "Places: Natural Earth and GeoNames (CC BY 4.0)"
_WELL_KNOWN_PEOPLE = 5_000_000  # a smaller province is named with its country
_ARTICLE_BEFORE = ("United ", "Republic ", "Democratic ", "Isle of ")
_ARTICLE_AFTER = (" Islands", " Republic", " Territory", " Territories", " Coast", " Midlands")
_ARTICLE_ALONE = {"Bahamas", "Caribbean", "Comoros", "Gambia", "Maldives", "Netherlands"}
_ARTICLE_ALONE |= {"Philippines", "Seychelles", "Basque Country", "District of Columbia"}


class World(Geography):
    """Province, the regions that some countries group them in, country, subregion, continent."""

    name, kind, projection, credit = "world", "world", "equal_earth", _CREDIT
    night_utc_hours = 0

    def __init__(self) -> None:
        self.tree = Tree(unpack("world-regions", TreeFile))

    def leaves_at(self, lon: NDArray[np.float64], lat: NDArray[np.float64]) -> NDArray[np.int32]:
        return grid(WORLD).leaves_at(lon, lat)

    @property
    def leaf_boxes(self) -> NDArray[np.float64]:
        return grid(WORLD).leaf_boxes

    def topology(self) -> bytes:
        return (DATA / "world.topo.json").read_bytes()

    def phrase(self, region: Region) -> str:
        node = self.tree.index.get(region.id)
        if node is None or region.level not in ("province", "region"):
            return _with_article(region)
        if self.tree.population[node] >= _WELL_KNOWN_PEOPLE and self._uses[region.name] == 1:
            return _with_article(region)
        country = self.tree.regions[self.tree.area_of[self.tree.leaves(node)[0]]]
        if country.name == region.name:
            return _with_article(country)
        return f"{_with_article(region)}, {country.name}"

    @cached_property
    def _uses(self) -> Counter[str]:
        return Counter(region.name for region in self.tree.regions)


class Country(Geography):
    """One country's provinces, with the ids that they have in `world`."""

    kind, projection, credit = "country", "local", _CREDIT

    def __init__(self, code: str) -> None:
        self.name = self.country = code
        whole = world().tree
        root, within = whole.index[code], whole.leaves(whole.index[code])
        self._provinces = provinces = within[within < whole.exact_count]
        above = np.unique(whole.lineages[1:, provinces])
        regions = above[(above >= 0) & (above < root)]

        def parent_id(node: int) -> str:
            return whole.regions[whole.parent[node]].id

        leaves = Leaves(
            [whole.regions[leaf] for leaf in provinces],
            [parent_id(leaf) for leaf in provinces],
            whole.vectors[provinces],
            whole.population[provinces].tolist(),
            whole.utc_offset_hours[provinces].tolist(),
        )
        branches = with_roles([(whole.regions[node], parent_id(node)) for node in regions])
        self.tree = Tree(assemble(leaves, [*branches, Branch(whole.regions[root], "root", None)]))
        self._leaf_of = np.full(whole.exact_count + 1, NO_LEAF, np.int32)  # the last is NO_LEAF's
        self._leaf_of[provinces] = np.arange(len(provinces))

    def leaves_at(self, lon: NDArray[np.float64], lat: NDArray[np.float64]) -> NDArray[np.int32]:
        return self._leaf_of[world().leaves_at(lon, lat)]

    @property
    def leaf_boxes(self) -> NDArray[np.float64]:
        return world().leaf_boxes[self._provinces]

    def topology(self) -> bytes:
        """Drawn afresh, since a country's map needs finer lines than the world's."""
        from tagdrift.geo.topojson import draw_leaves

        return draw_leaves(self.tree, grid(WORLD).boundaries.shapes(self._provinces))

    def phrase(self, region: Region) -> str:
        return _with_article(region)


def _with_article(region: Region) -> str:
    name = region.name
    if region.level == "world":
        return "the world"
    takes_one = name.startswith(_ARTICLE_BEFORE) or name.endswith(_ARTICLE_AFTER)
    return (
        f"the {name}"
        if (takes_one or name in _ARTICLE_ALONE)
        and " and the " not in name
        and name != "Ivory Coast"
        else name
    )


@cache
def world() -> World:
    return World()


@cache
def country(code: str) -> Country:
    return Country(code)
