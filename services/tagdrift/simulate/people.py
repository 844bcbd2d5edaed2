"""Simulated accounts. An account's number fixes its county, its profile and how it geotags."""

from functools import cache

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from tagdrift.geo import tree
from tagdrift.simulate import maps

Ints = NDArray[np.int64]

_ACCOUNTS_PER_COUNTY = 1_000_000
_PEOPLE_PER_ACCOUNT = 20
POINT_PERCENT, PLACE_PERCENT, PROFILE_PERCENT = 8, 14, 65
_SPELLINGS = 8
_NOWHERE = """
    ||||||||||||Earth|USA|United States|Worldwide|the internet|in your heart|she/her|he/him|home|
    everywhere|somewhere warm|on the road|London|Toronto, Canada|Sydney, Australia|Texas|California|
    Midwest|East Coast|🌎|Lagos, Nigeria|behind you|down by the river|outer space|Manila
"""


def accounts(county: Ints, random: Generator) -> Ints:
    """A random account in each county."""
    pool = tree().population[county] // _PEOPLE_PER_ACCOUNT + 1
    return (county + 100) * _ACCOUNTS_PER_COUNTY + random.integers(pool)


def spammer(county: int) -> int:
    """An account that sends exact points, so that every post of its is placed."""
    candidates = (county + 101) * _ACCOUNTS_PER_COUNTY - np.arange(1, 500)
    return int(candidates[sends_point(candidates).argmax()])


def home(account: Ints) -> Ints:
    return account // _ACCOUNTS_PER_COUNTY - 100


def sends_point(account: Ints) -> NDArray[np.bool_]:
    return _trait(account, 0, 100) < POINT_PERCENT


def sends_place(account: Ints) -> NDArray[np.bool_]:
    """Those who send a point send its place as well."""
    return _trait(account, 0, 100) < POINT_PERCENT + PLACE_PERCENT


def profile(account: Ints) -> Ints:
    """Indexes into `profiles()`."""
    real = home(account) * _SPELLINGS + _trait(account, 1, _SPELLINGS)
    first_other = tree().leaf_count * _SPELLINGS
    other = first_other + _trait(account, 1, len(profiles()) - first_other)
    return np.where(_trait(account, 2, 100) < PROFILE_PERCENT, real, other)


@cache
def profiles() -> list[str]:
    """Several spellings for each county, then strings that name no county."""
    regions = tree()
    strings = []
    for county, region in enumerate(regions.regions[: regions.leaf_count]):
        name, code = town(county), region.state or ""
        state = regions.regions[regions.index[code]].name
        usual = f"{name}, {code}"
        well_known = regions.population[regions.parent[county]] > 2e6 and _has_city(county)
        strings += [usual, usual, usual, f"{name}, {state}", f"{name} {code}".lower()]
        strings += [f"{usual} ✨", name if well_known else f"{usual}, USA", region.name]
    return strings + [string.strip() for string in _NOWHERE.split("|")]


def town(county: int) -> str:
    """People in a metro area name its main city; the others name their county."""
    if _has_city(county):
        return maps.city_name(int(tree().parent[county]))
    return tree().regions[county].name.rpartition(",")[0] or tree().regions[county].name


def _has_city(county: int) -> bool:
    parent = tree().regions[tree().parent[county]]
    return parent.level == "metro" and "(" not in parent.name


def _trait(account: Ints, which: int, choices: int) -> Ints:
    """A fixed, arbitrary number below `choices`, by Fibonacci hashing."""
    mixed = account.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
    return ((mixed >> np.uint64(48 - 16 * which)) & np.uint64(0xFFFF)).astype(np.int64) % choices
