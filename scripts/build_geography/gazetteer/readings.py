"""Gives every name its readings: the places that it may mean, and how much each needs around it."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from scripts.build_geography.gazetteer import vocabulary
from scripts.build_geography.gazetteer.nicknames import (
    STATES_AS_CITIES,
)
from scripts.build_geography.gazetteer.places import Entry, Name
from scripts.build_geography.gazetteer.spellings import spellings
from tagdrift.geo.places.gazetteer import Kind, Role, Standing, nearby_km
from tagdrift.geo.places.phrases import LONGEST_NAME_WORDS
from tagdrift.geo.places.prior import MOST_AUTHORS

LEAST_QUALIFYING_CITY = 100_000  # "Ridgewood, Queens"
# People from whom a name can be picked out of a sentence. Short names match too much else.
LEAST_ANYWHERE_IN_ENGLISH = 200_000
LEAST_ANYWHERE = 500_000
LEAST_ANYWHERE_IN_OTHER_SCRIPTS = 100_000
SHORTEST_ANYWHERE = 5
SAME_AREA_KM = 50
BEHIND_ITS_TOWN_FIT = 0.01
PART_OF_CITY_PEOPLE = 20_000
OWN_NAME_SHARE = 0.4  # of the people behind an alternate name, with which its true owner takes it

_ALSO_OTHER_THINGS = frozenset([*vocabulary.ALSO_OTHER_THINGS, *vocabulary.STATES_AS_WORDS])
_FILLERS = frozenset(vocabulary.FILLER)


@dataclass
class Reading:
    place: Entry
    fit: float
    standing: Standing
    official: bool
    own: bool  # the place's own name, and no alternate

    @property
    def people(self) -> float:
        return self.place.population * self.fit

    @property
    def qualifies(self) -> bool:
        is_city = self.people >= LEAST_QUALIFYING_CITY and self.standing > Standing.QUALIFIED
        return self.place.kind < Kind.TOWN or is_city


def grammar() -> dict[str, tuple[Role, int]]:
    """The role and recency of each phrase that is more than a name."""
    roles = dict.fromkeys(vocabulary.ORDINARY, (Role.WORD, 0))
    roles |= dict.fromkeys(vocabulary.STATES_AS_WORDS, (Role.CODE, 0))
    roles |= dict.fromkeys(vocabulary.FILLER, (Role.FILLER, 0))
    roles |= {",": (Role.COMMA, 0), **dict.fromkeys(["/", "&", "and"], (Role.BREAK, 0))}
    tables = (Role.BEFORE, vocabulary.BEFORE_A_PLACE), (Role.BESIDE, vocabulary.BESIDE_A_PLACE)
    for role, table in tables:
        for recency, phrases in table.items():
            roles |= dict.fromkeys(phrases, (role, recency))
    return roles


def role_of(name: str, readings: list[Reading]) -> Role:
    """For a name that is not in the grammar."""
    if name.isdigit():
        return Role.ZIP
    stands = any(reading.standing for reading in readings)
    return Role.CODE if len(name) == 2 and name.isascii() and not stands else Role.NAME


def build_readings(places: list[Entry]) -> dict[str, list[Reading]]:
    """Each name's readings: those that can qualify another name first, then the likeliest."""
    found: dict[str, list[Reading]] = defaultdict(list)
    for place in places:
        for spelling, reading in _readings_of(place).items():
            found[spelling].append(reading)
    words = {name for name, (role, _) in grammar().items() if role is not Role.CODE}
    words.update(vocabulary.NEVER_A_STATE_ALONE)
    names = {}
    for name, namesakes in found.items():
        readings = _without_shadowed(name, namesakes)
        if not _is_usable(name, readings):
            continue
        _merge_rivals(name, readings)
        for reading in readings if name in words else ():
            reading.standing = Standing.QUALIFIED
        names[name] = sorted(readings, key=lambda reading: (not reading.qualifies, -reading.people))
    names = {name: each for name, each in names.items() if not _hides_a_city(name, names)}
    _add_parts_of_cities(names)
    return names


def _readings_of(place: Entry) -> dict[str, Reading]:
    """Where several of a place's names have one spelling, it gets the best of each."""
    readings: dict[str, Reading] = {}
    for name in dict.fromkeys(place.names):
        for spelling in spellings(name.text):
            blank = Reading(place, 0, Standing.QUALIFIED, official=False, own=False)
            reading = readings.setdefault(spelling, blank)
            reading.fit = max(reading.fit, name.fit)
            reading.standing = max(reading.standing, _standing(spelling, name, place))
            reading.official |= name.official
            reading.own |= name.fit == 1
    return readings


def _is_usable(name: str, readings: list[Reading]) -> bool:
    if not readings or name.count(" ") >= LONGEST_NAME_WORDS:
        return False
    if name.replace(" ", "").isdigit():
        return readings[0].place.kind is Kind.ZIP or not readings[0].official  # or an area code
    return len(name) > 1


def _standing(spelling: str, name: Name, place: Entry) -> Standing:
    if not name.alone or (
        len(spelling) <= 2 and spelling.isascii() and place.country != "US" and name.fit < 1
    ):
        return Standing.QUALIFIED
    if Kind.COUNTRY < place.kind < Kind.TOWN and _FILLERS.issuperset(spelling.split()):
        return Standing.QUALIFIED  # "Upper East"
    if spelling in _ALSO_OTHER_THINGS or place.kind is Kind.ZIP:
        return Standing.ALONE
    if not spelling.isascii():
        least = LEAST_ANYWHERE_IN_OTHER_SCRIPTS
        long_enough = len(spelling) > 2
    else:
        least = LEAST_ANYWHERE_IN_ENGLISH if place.country in MOST_AUTHORS else LEAST_ANYWHERE
        is_household_name = place.kind is Kind.COUNTRY or place.code.startswith("US.")
        listed = not name.official or (name.fit == 1 and is_household_name)
        long_enough = listed or (len(spelling) >= SHORTEST_ANYWHERE and name.fit == 1)
    distinctive = long_enough and place.population >= least
    return Standing.ANYWHERE if distinctive else Standing.ALONE


def _without_shadowed(name: str, readings: list[Reading]) -> list[Reading]:
    """Drops the towns that no qualifier could tell from a likelier namesake."""
    if len(readings) == 1:
        return readings
    big_regions = [r.place for r in readings if r.own and r.place.kind <= Kind.STATE]
    us_state = next((region for region in big_regions if region.code.startswith("US.")), None)
    kept: dict[object, Reading] = {}
    for reading in sorted(readings, key=lambda reading: (not reading.own, -reading.people)):
        place = reading.place
        if place.kind is not Kind.TOWN:
            kept[place] = reading
        elif not us_state or _may_share_a_states_name(name, reading, us_state):
            kept.setdefault(frozenset(place.regions.values()), reading).official |= reading.official
    return list(kept.values())


def _may_share_a_states_name(name: str, town: Reading, state: Entry) -> bool:
    """Not Iowa County in "Iowa, IA", nor Piqua, once called Washington, in "Washington, OH"."""
    return town.own and (name in STATES_AS_CITIES or name == "ny" or not state.holds(town.place))


def _merge_rivals(name: str, readings: list[Reading]) -> None:
    """Of namesakes that are much the same place, only one stands alone.

    It is the town rather than the province named after it, but a country rather than its capital.
    """
    readings.sort(key=lambda reading: -reading.people)
    towns = [r for r in readings if r.standing and r.place.kind is Kind.TOWN]
    for region in (reading for reading in readings if reading.place.kind < Kind.TOWN):
        if name in STATES_AS_CITIES:
            region.standing = Standing.QUALIFIED
        elif town := next((town for town in towns if _is_named_after(region, town)), None):
            town.own |= region.own
            region.standing, region.fit = Standing.QUALIFIED, min(region.fit, BEHIND_ITS_TOWN_FIT)
        elif region.standing:
            for reading in readings:
                if reading is not region and region.place.holds(reading.place):
                    reading.standing = Standing.QUALIFIED
    owners = max((r.people for r in readings if r.own and r.standing), default=0)
    for reading in readings:  # Chittagong was once Islamabad
        if not reading.own and reading.people * OWN_NAME_SHARE <= owners:
            reading.standing = Standing.QUALIFIED
    towns = [town for town in towns if town.standing]
    for town in towns[1:]:
        if _km(town.place, towns[0].place) <= SAME_AREA_KM:
            town.standing = Standing.QUALIFIED


def _is_named_after(region: Reading, town: Reading) -> bool:
    area, place = region.place, town.place
    if area.kind is Kind.COUNTRY or area.country != place.country or area.country == "US":
        return False
    # A capital is often a province of its own, within the one that has its name.
    near = area.holds(place) or _km(area, place) <= area.radius_km + SAME_AREA_KM
    return near and town.people >= 2 * BEHIND_ITS_TOWN_FIT * area.population


def _km(a: Entry, b: Entry) -> float:
    return float(nearby_km(*np.array([a.lon, a.lat, b.lon, b.lat])))


def _hides_a_city(name: str, names: dict[str, list[Reading]]) -> bool:
    """As a hamlet called "San Antonio Texas" would, or the unused alternate "The Windy City"."""
    readings, words = names[name], name.split()
    people = max(reading.people for reading in readings)
    unused = not any(reading.own or reading.standing for reading in readings)
    for at in range(1, len(words)):
        first, rest = (names.get(" ".join(part), []) for part in (words[:at], words[at:]))
        if unused and any(reading.standing for reading in first + rest):
            return True
        if rest and rest[0].standing and rest[0].place.kind < Kind.TOWN:
            region = rest[0].place
            towns = [r for r in first if r.place.kind is Kind.TOWN and region.holds(r.place)]
            if any(town.people > 10 * people for town in towns):
                return True
    return False


def _add_parts_of_cities(names: dict[str, list[Reading]]) -> None:
    """A village called "North Dallas" must not hide the Dallas in "North Dallas"."""
    for name, readings in names.items():
        first, _, rest = name.partition(" ")
        front, _, last = name.rpartition(" ")
        core = rest if first in _FILLERS else front if last in _FILLERS else ""
        famous = [r for r in names.get(core, []) if r.standing is Standing.ANYWHERE]
        if not famous or max(reading.people for reading in readings) >= PART_OF_CITY_PEOPLE:
            continue
        city = famous[0].place
        state = city.regions.get(Kind.STATE)
        suburbs = [r for r in readings if r.own and state and state.holds(r.place)]
        if not suburbs or city.kind < Kind.TOWN:
            suburbs = [Reading(city, 0, Standing.ALONE, official=False, own=False)]
            readings += suburbs
        suburbs[0].fit = PART_OF_CITY_PEOPLE / suburbs[0].place.population
