"""Simulated accounts. An account's number fixes its leaf, its profile and how it geotags."""

from functools import cached_property

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from tagdrift.simulate.maps import Map, Maps

Ints = NDArray[np.int64]

_ACCOUNTS = 16_000_000
_NUMBERS_A_LEAF = 1_000_000
_FIRST_LEAF = 100  # so that no account's number is short
POINT_PERCENT, PLACE_PERCENT, PROFILE_PERCENT = 8, 14, 65
_SPELLINGS = 8
_NOWHERE = """
    ||||||||||||Earth|Worldwide|the internet|in your heart|she/her|he/him|home|everywhere|
    somewhere warm|on the road|🌎|behind you|down by the river|outer space
"""
_ABROAD = ["London", "Toronto, Canada", "Sydney, Australia", "Lagos, Nigeria", "Manila"]


class People:
    def __init__(self, maps: Maps) -> None:
        self._maps, self._tree = maps, maps.tree
        self._pool = np.minimum(maps.nationwide() * _ACCOUNTS + 1, _NUMBERS_A_LEAF).astype(np.int64)

    def draw(self, where: Map, how_many: int, random: Generator) -> Ints:
        """Random accounts, from a map."""
        shares = where.cumsum()
        leaf = shares.searchsorted(random.random(how_many) * shares[-1], "right")
        return (leaf + _FIRST_LEAF) * _NUMBERS_A_LEAF + random.integers(self._pool[leaf])

    def bots(self, city: int, how_many: int, random: Generator) -> Ints:
        """Accounts in one city that send exact points, so that every post of theirs is placed."""
        accounts = self.draw(self._maps.within(city), 40 * how_many + 200, random)
        return accounts[sends_point(accounts)][:how_many]

    def profile(self, account: Ints) -> Ints:
        """Indexes into `profiles`."""
        real = home(account) * _SPELLINGS + _trait(account, 1, _SPELLINGS)
        first_other = self._tree.exact_count * _SPELLINGS
        other = first_other + _trait(account, 1, len(self.profiles) - first_other)
        return np.where(_trait(account, 2, 100) < PROFILE_PERCENT, real, other)

    @cached_property
    def profiles(self) -> list[str]:
        """Several spellings for each leaf, one of them only its area; then strings of no place."""
        tree, strings = self._tree, []
        for leaf, (town, usual) in enumerate(self.towns):
            area = tree.regions[tree.area_of[leaf]].name
            well_known = tree.population[tree.parent[leaf]] > 2e6 and self._in_metro(leaf)
            strings += [usual, usual, f"{usual} ✨", usual.replace(",", "").lower()]
            strings += [f"{town}, {area}" if area != town else town, town if well_known else usual]
            strings += [tree.regions[leaf].name, area]
        abroad = _ABROAD if self._maps.geography.kind == "us" else []
        return strings + [string.strip() for string in _NOWHERE.split("|")] + abroad

    @cached_property
    def towns(self) -> list[tuple[str, str]]:
        """Each leaf's short and full name. People in a metro area name its main city."""
        tree, towns = self._tree, []
        for leaf, region in enumerate(tree.regions[: tree.exact_count]):
            town = self._maps.city_name(int(tree.parent[leaf]) if self._in_metro(leaf) else leaf)
            area = region.state or tree.regions[tree.area_of[leaf]].name
            towns.append((town, town if area == town else f"{town}, {area}"))
        return towns

    def _in_metro(self, leaf: int) -> bool:
        parent = self._tree.regions[self._tree.parent[leaf]]
        return parent.level == "metro" and "(" not in parent.name


def home(account: Ints) -> Ints:
    return account // _NUMBERS_A_LEAF - _FIRST_LEAF


def sends_point(account: Ints) -> NDArray[np.bool_]:
    return _trait(account, 0, 100) < POINT_PERCENT


def sends_place(account: Ints) -> NDArray[np.bool_]:
    """Those who send a point send its place as well."""
    return _trait(account, 0, 100) < POINT_PERCENT + PLACE_PERCENT


def _trait(account: Ints, which: int, choices: int) -> Ints:
    """A fixed, arbitrary number below `choices`, by Fibonacci hashing."""
    mixed = account.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
    return ((mixed >> np.uint64(48 - 16 * which)) & np.uint64(0xFFFF)).astype(np.int64) % choices
