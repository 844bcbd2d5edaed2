"""The region tree: its nodes, their names, and where their people are."""

import re
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from scripts.build_geography.sources import County, Place, Sources, coordinates
from tagdrift.geo.hierarchy import Branch, Leaves, assemble
from tagdrift.geo.regions import (
    Level,
    Region,
    Role,
    TreeFile,
    great_circle_km,
    lonlat_of,
    unit_vectors,
)

REGIONS = ("Northeast", "Midwest", "South", "West")
DIVISIONS = (
    "New England",
    "Middle Atlantic",
    "East North Central",
    "West North Central",
    "South Atlantic",
    "East South Central",
    "West South Central",
    "Mountain",
    "Pacific",
)
ROLES: dict[Level, Role] = {
    "metro": "locality",
    "state": "area",
    "division": "wide",
    "region": "wide",
    "country": "root",
}
# A second city is named when it is this large beside the first: Dallas-Fort Worth, but Houston.
TWIN_CITY_RATIO = 0.45
# Smaller than this beside its area's largest town, a place only shares a name with the title.
NAMESAKE_RATIO = 0.2


def build_tree(sources: Sources) -> TreeFile:
    counties = sources.counties
    cities, zip_areas = _by_county(sources.cities), _by_county(sources.zip_areas)
    metros = _metro_parts(counties, cities)
    lineages = [_lineage(county, metros.get((county.metro, county.state))) for county in counties]
    branches = branches_of(lineages, ROLES, coarse=["state"])
    branches.sort(key=lambda branch: (list(ROLES).index(branch.region.level), branch.region.id))
    centres = np.array(
        [_centre(county, cities[index], zip_areas[index]) for index, county in enumerate(counties)]
    )
    leaves = Leaves(
        [lineage[0] for lineage in lineages],
        [lineage[1].id for lineage in lineages],
        centres,
        [county.population for county in counties],
        [
            utc_offset_hours(cities[index] or [_nearest(sources.cities, lonlat)])
            for index, lonlat in enumerate(lonlat_of(centres))
        ],
    )
    return assemble(leaves, branches)


def branches_of(
    lineages: list[list[Region]], roles: dict[Level, Role], coarse: list[Level]
) -> list[Branch]:
    """Each region above the leaves, once. A lineage goes from a leaf to the root."""
    parent_ids: dict[Region, str | None] = {lineages[0][-1]: None}
    parent_ids |= {low: high.id for lineage in lineages for low, high in pairwise(lineage[1:])}
    return [
        Branch(region, roles[region.level], parent_id, region.level in coarse)
        for region, parent_id in parent_ids.items()
    ]


def _by_county(places: list[Place]) -> dict[int, list[Place]]:
    grouped = defaultdict(list)
    for place in places:
        grouped[place.county].append(place)
    return grouped


def slug(name: str) -> str:
    return "-".join(re.findall(r"\w+", name.lower()))


def _lineage(county: County, metro: Region | None) -> list[Region]:
    name = re.sub(" city$", " City", county.name)
    division, region = DIVISIONS[county.division - 1], REGIONS[county.region - 1]
    return [
        Region(county.fips, f"{name}, {county.state}", "county", county.state, "US"),
        *([metro] if metro else []),
        Region(county.state, county.state_name, "state", county.state, "US"),
        Region(slug(division), division, "division", None, "US"),
        Region(slug(region), region, "region", None, "US"),
        Region("US", "United States", "country", None, "US"),
    ]


def _metro_parts(
    counties: list[County], cities: dict[int, list[Place]]
) -> dict[tuple[str | None, str], Region]:
    members: dict[tuple[str, str], list[Place]] = defaultdict(list)
    for index, county in enumerate(counties):
        if county.metro:
            members[county.metro, county.state] += cities[index]
    return {
        (title, state): _metro_part(title, state, places)
        for (title, state), places in members.items()
    }


def _metro_part(title: str, state: str, places: list[Place]) -> Region:
    """One state's share of a metro area, named for the title's cities that lie in it."""
    listed, states = title.removeprefix("Urban ").split(", ")
    largest = max(place.population for place in places)
    sizes: dict[str, int] = {}
    for place in sorted(places, key=lambda place: place.population):
        name = place.name.replace("Saint ", "St. ")
        for spelling in (name, name.removesuffix(" City"), f"{name} City", f"{name} Town"):
            in_title = re.search(rf"(^|-){re.escape(spelling)}($|[-/])", listed)
            if in_title and place.population >= NAMESAKE_RATIO * largest:
                sizes[min(name, spelling, key=len)] = place.population
    names = sorted(sizes, key=lambda name: (listed.index(name), len(name)))
    first = names[0] if names else re.split("[-/]", listed)[0]
    twins = [
        name
        for name in names[1:2]
        if sizes[name] >= TWIN_CITY_RATIO * sizes[first] and first not in name
    ]
    name = f"{'-'.join([first, *twins])}, {state}"
    if not names and not states.startswith(state):
        name = f"{first} ({state} side)"
    return Region(slug(f"{first} {state}"), name, "metro", state, "US")


def _centre(county: County, cities: list[Place], zip_areas: list[Place]) -> NDArray[np.float64]:
    """A unit vector: townspeople at their towns, and everyone else spread over the ZIP areas."""
    inside = unit_vectors(np.array(county.shape.representative_point().coords))
    countryside = np.concatenate([unit_vectors(coordinates(zip_areas + cities)), inside]).mean(0)
    people = np.array([min(city.population, county.population) for city in cities], float)
    centre = people @ unit_vectors(coordinates(cities))
    centre += max(county.population - people.sum(), 0) * countryside
    return centre / np.linalg.norm(centre)


def _nearest(places: list[Place], lonlat: NDArray[np.float64]) -> Place:
    return places[int(great_circle_km(lonlat[None], coordinates(places)).argmin())]


def utc_offset_hours(cities: list[Place]) -> float:
    """Standard time where most of the townspeople live."""
    people: Counter[str] = Counter()
    for city in cities:
        people[city.timezone] += city.population
    zone = ZoneInfo(people.most_common(1)[0][0])
    winter = min(
        datetime(2024, month, 15, tzinfo=zone).utcoffset() or timedelta() for month in (6, 12)
    )
    return winter.total_seconds() / 3600
