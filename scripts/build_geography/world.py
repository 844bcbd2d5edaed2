"""The world's region tree: names, the regions between province and country, and the people."""

from collections import Counter, defaultdict

import numpy as np
from numpy.typing import NDArray

from scripts.build_geography.provinces import Country, Province, most_people
from scripts.build_geography.regions import branches_of, slug, utc_offset_hours
from scripts.build_geography.sources import Place, Sources, coordinates
from tagdrift.geo.hierarchy import Leaves, assemble
from tagdrift.geo.regions import Level, Region, Role, TreeFile, lonlat_of, unit_vectors

ROLES: dict[Level, Role] = {
    "region": "locality",
    "country": "area",
    "subregion": "wide",
    "continent": "wide",
    "world": "root",
}
WORLD = Region("world", "World", "world", None)
# A GeoNames region is taken to be some provinces if they share this much of their townspeople.
SAME_PEOPLE = 0.75
# Provinces are grouped where a country has this many of them for each GeoNames region.
FINER = 1.5
LEAST_GROUPED = 500_000  # townspeople; a smaller country is precise enough as it is
SETTLED_DEGREES = 0.5
# England has 150 provinces, so it alone is divided again, by Natural Earth's regions.
ENGLAND = "GB.ENG"
ENGLISH_REGIONS = {"East": "East of England"} | {
    name: f"{name} England" for name in ("North East", "North West", "South East", "South West")
}


def build_world_tree(
    sources: Sources, countries: dict[str, Country], provinces: list[Province]
) -> TreeFile:
    centres = np.array([_centre(province) for province in provinces])
    by_country = defaultdict(list)
    for leaf, province in enumerate(provinces):
        by_country[province.country].append(leaf)
    towns = sources.abroad + sources.cities
    town_vectors = unit_vectors(coordinates(towns))
    towns_of = [
        province.towns or [towns[int((town_vectors @ centre).argmax())]]
        for province, centre in zip(provinces, centres, strict=True)
    ]

    lineages, population = [], []
    for id, leaves in by_country.items():
        country, own = countries[id], [provinces[leaf] for leaf in leaves]
        neighbours = (
            countries[provinces[n].country] for n in (-centres @ centres[leaves[0]]).argsort()
        )
        above = _above(country, next(c for c in (country, *neighbours) if c.subregion), countries)
        within = _within(above[0], own, [towns_of[leaf] for leaf in leaves], sources.provinces)
        lineages += [lineage + above for lineage in within]
        population += _populations(own, country.population)

    branches = branches_of(lineages, ROLES, coarse=["region", "country"])
    rank = list(ROLES).index
    branches.sort(key=lambda b: (rank(b.region.level), b.region.id == ENGLAND, b.region.id))
    # Far from any town, as in the Antarctic, the sun is the clock.
    solar = (lonlat_of(centres)[:, 0] / 15).round().tolist()
    offsets = [
        utc_offset_hours(near) if near[0].country == province.country or province.towns else hours
        for province, near, hours in zip(provinces, towns_of, solar, strict=True)
    ]
    regions, parent_ids = [each[0] for each in lineages], [each[1].id for each in lineages]
    return assemble(Leaves(regions, parent_ids, centres, population, offsets), branches)


def _above(country: Country, beside: Country, countries: dict[str, Country]) -> list[Region]:
    """A country and all above it. It shares the subregion of `beside`."""
    subregion = str(beside.subregion)
    continent = next(
        other.continent
        for other in countries.values()
        if other.subregion == subregion and other.continent
    )
    code = country.id if len(country.id) == 2 else None
    return [
        Region(country.id, country.name, "country", None, code),
        *[Region(slug(subregion), subregion, "subregion", None)] * (subregion != continent),
        Region(slug(continent), continent, "continent", None),
        WORLD,
    ]


def _within(
    country: Region, provinces: list[Province], towns: list[list[Place]], names: dict[str, str]
) -> list[list[Region]]:
    """Each of a country's provinces, then the regions between it and the country."""
    codes = [most_people((_code(town), town) for town in own) or "" for own in towns]
    people: Counter[str] = Counter()
    for town in (town for province in provinces for town in province.towns):
        people[_code(town)] += town.population
    sharing = Counter(codes)
    grouped = len(provinces) >= FINER * len(sharing) and people.total() >= LEAST_GROUPED

    lineages = []
    for province, code in zip(provinces, codes, strict=True):
        known = code in names and code.startswith(f"{country.id}.")
        shared = _people([town for town in province.towns if _code(town) == code])
        same = shared > SAME_PEOPLE * max(people[code], _people(province.towns))
        # GeoNames has the English name, "Bavaria", where Natural Earth has "Bayern".
        name = names[code] if known and same and sharing[code] == 1 else province.name
        if len(provinces) == 1 or not name:
            name = country.name if len(provinces) == 1 else f"Outlying {country.name}"
        state = province.postal if country.id == "US" else None
        lineage = [Region(province.id, name, "province", state, country.country)]
        if code == ENGLAND:
            part = ENGLISH_REGIONS.get(str(province.group), str(province.group))
            lineage.append(Region(f"GB.{slug(part)}", part, "region", None, "GB"))
        if grouped and known and sharing[code] > 1 and names[code] != country.name:
            lineage.append(Region(code, names[code], "region", None, country.country))
        lineages.append(lineage)
    return lineages


def _populations(provinces: list[Province], total: int) -> list[int]:
    """Townspeople, and the rest of the country's people in step with them and the settled land."""
    urban = np.array([_people(province.towns) for province in provinces], float)
    # GeoNames lists every village of some provinces, so settled land is a better guide than towns.
    settled = [len(np.unique(coordinates(p.towns) // SETTLED_DEGREES, axis=0)) for p in provinces]
    rural = np.sqrt(urban * settled) + 1
    people = urban + max(total - urban.sum(), 1) * rural / rural.sum()
    return np.ceil(people / people.sum() * total).astype(int).tolist()


def _code(town: Place) -> str:
    return f"{town.country}.{town.admin}"


def _people(towns: list[Place]) -> int:
    return sum(town.population for town in towns)


def _centre(province: Province) -> NDArray[np.float64]:
    """A unit vector: where the townspeople are."""
    inside = unit_vectors(np.array(province.shape.representative_point().coords))[0]
    people = np.array([town.population for town in province.towns], float)
    centre = people @ unit_vectors(coordinates(province.towns)) + inside
    return centre / np.linalg.norm(centre)
