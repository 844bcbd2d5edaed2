"""Maps: the chance that a topic's next author is in each leaf. Each sums to one."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from tagdrift.geo import Geography
from tagdrift.geo.regions import great_circle_km

Map = NDArray[np.float64]

_CITIES = 170  # in the US, the metro areas of about 300,000 people or more
_US_SCALE_KM = 80


class Maps:
    """Maps of one geography. Distances are given as for the US, and scaled to fit it."""

    def __init__(self, geography: Geography) -> None:
        self.geography = geography
        self.tree = tree = geography.tree
        self.scale = geography.scale_km / _US_SCALE_KM
        people = tree.population[: tree.leaf_count]
        self._nationwide = people / people.sum()
        self._area = np.unique(tree.area_of, return_inverse=True)[1]

        in_locality = tree.role[tree.parent] == "locality"
        places = (tree.role == "locality") | (tree.role == "leaf") & ~in_locality
        # A bracket marks the lesser part of a metro area that straddles a state line.
        places &= (tree.population > 0) & ["(" not in region.name for region in tree.regions]
        towns = np.flatnonzero(places if places.sum() > 1 else tree.role == "leaf")
        # Ties fall evenly over the map, not to its first rows.
        towns = np.random.default_rng(0).permutation(towns)
        self.cities = np.sort(towns[np.argsort(-tree.population[towns], kind="stable")[:_CITIES]])

    def nationwide(self) -> Map:
        return self._nationwide

    def within(self, node: int) -> Map:
        """The people of one region."""
        people = np.zeros(self.tree.leaf_count)
        leaves = self.tree.leaves(node)
        people[leaves] = self._nationwide[leaves]
        return people / people.sum()

    def km_from(self, lonlat: NDArray[np.float64], nodes: NDArray[np.intp]) -> NDArray[np.float64]:
        return great_circle_km(lonlat[None], self.tree.lonlat[nodes])[0] / self.scale

    def around(self, lonlat: NDArray[np.float64], reach_km: float) -> Map:
        """People near a point, whose interest falls off as a Gaussian of deviation `reach_km`."""
        peopled = np.flatnonzero(self._nationwide)
        distance = self.km_from(lonlat, peopled) / reach_km
        people = self._nationwide.copy()
        people[peopled] *= np.exp((distance.min() ** 2 - distance**2) / 2)
        return people / people.sum()

    @staticmethod
    def mix(usual: Map, other: Map, share: float) -> Map:
        return (1 - share) * usual + share * other

    def wobbled(self, usual: Map, wobble: float, random: Generator) -> Map:
        """One day's map: each area's share is multiplied by its own log-normal factor."""
        people = usual * random.lognormal(0, wobble, self._area.max() + 1)[self._area]
        return people / people.sum()

    def pick_city(self, random: Generator, among: NDArray[np.intp] | None = None) -> int:
        """Large cities more often, though less than in proportion."""
        among = self.cities if among is None else among
        weight = self.tree.population[among] ** 0.7
        return int(random.choice(among, p=weight / weight.sum()))

    def next_city(self, route: list[int], random: Generator, farthest_km: float = np.inf) -> int:
        """A city off the route and over 300 km from its end; failing that, the best there is."""
        others = np.setdiff1d(self.cities, route)
        others = others if len(others) else self.cities
        km = self.km_from(self.tree.lonlat[route[-1]], others)
        apart = km >= min(300, km.max())
        return self.pick_city(random, others[apart & (km <= max(farthest_km, km[apart].min()))])

    def city_name(self, city: int) -> str:
        """Dallas, for "Dallas-Fort Worth, TX"."""
        region = self.tree.regions[city]
        name = region.name.rpartition(",")[0] or region.name
        if region.level != "metro" or name == "Winston-Salem":
            return name
        return name.partition("-")[0].partition("/")[0]
