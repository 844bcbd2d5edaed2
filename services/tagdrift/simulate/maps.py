"""Maps: the chance that a hashtag's next author is in each county. Each sums to one."""

from functools import cache

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from tagdrift.geo import tree

Map = NDArray[np.float64]


@cache
def nationwide() -> Map:
    return tree().population[: tree().leaf_count] / tree().population[-1]


def within(node: int) -> Map:
    """The people of one region."""
    people = np.zeros(tree().leaf_count)
    counties = tree().leaves(node)
    people[counties] = nationwide()[counties]
    return people / people.sum()


def km_from(lonlat: NDArray[np.float64], nodes: NDArray[np.intp] | slice) -> NDArray[np.float64]:
    """On a plane tangent at `lonlat`, which is near enough for the reach of a hashtag."""
    east, north = (tree().lonlat[nodes] - lonlat).T
    return 111.2 * np.hypot(east * np.cos(np.radians(lonlat[1])), north)


def around(lonlat: NDArray[np.float64], reach_km: float) -> Map:
    """People near a point, with interest that falls off as a Gaussian of deviation `reach_km`."""
    distance = km_from(lonlat, slice(tree().leaf_count)) / reach_km
    people = nationwide() * np.exp((distance.min() ** 2 - distance**2) / 2)
    return people / people.sum()


def mix(usual: Map, other: Map, share: float) -> Map:
    return (1 - share) * usual + share * other


def wobbled(usual: Map, wobble: float, random: Generator) -> Map:
    """One day's map: each state's share is multiplied by its own log-normal factor."""
    people = usual * random.lognormal(0, wobble, _states().max() + 1)[_states()]
    return people / people.sum()


@cache
def cities() -> NDArray[np.intp]:
    """The metro areas of 300,000 people or more in the contiguous states."""
    regions = tree()
    return np.flatnonzero(
        [
            region.level == "metro"
            and people >= 300_000
            and region.state not in ("AK", "HI")
            and "(" not in region.name
            for region, people in zip(regions.regions, regions.population, strict=True)
        ]
    )


def pick_city(random: Generator, among: NDArray[np.intp] | None = None) -> int:
    """Large cities more often, though less than in proportion."""
    among = cities() if among is None else among
    weight = tree().population[among] ** 0.7
    return int(random.choice(among, p=weight / weight.sum()))


def city_name(metro: int) -> str:
    """Dallas, for "Dallas-Fort Worth, TX"."""
    name = tree().regions[metro].name.partition(",")[0]
    return name if name == "Winston-Salem" else name.partition("-")[0].partition("/")[0]


@cache
def _states() -> NDArray[np.intp]:
    counties = tree().regions[: tree().leaf_count]
    return np.unique([county.id[:2] for county in counties], return_inverse=True)[1]
