"""Countries, states and provinces, each with the towns in it.

GeoNames and Natural Earth divide countries differently. Where their regions have the same towns
they are one, with the names of both.
"""

import json
import re
from collections import Counter, defaultdict
from typing import Any

import shapely

from scripts.build_geography.gazetteer.nicknames import (
    REGION_NAMES,
)
from scripts.build_geography.gazetteer.places import Entry, Name
from scripts.build_geography.gazetteer.spellings import phrase
from scripts.build_geography.sources import Sources
from tagdrift.geo.places.gazetteer import Kind

SAME_REGION_SHARE = 0.75  # of the towns of either
OFFSHORE_DEGREES = 0.2
LEAST_PEOPLE = 1_000
ALTERNATE_FIT = 0.5
COUNTRY_CODE_FIT = 0.002  # so "Ontario, CA" is in California, though "Toronto, CA" is in Canada
STATE_CODE_FIT = 0.02  # on a map of the US, "Milan, MI" is in Michigan
# Where addresses give the state by its ISO code.
WITH_STATE_CODES = ("AU", "BR", "CA", "IN", "IT", "MX")
US_TERRITORIES = ("AS", "GU", "MP", "PR", "VI")

GENERIC_PARTS = re.compile(
    r"^(State|Province|Region|Emirate|County|Republic|Kingdom) of |^(County|Co\.) "
    r"| (State|Province|Region|Governorate|Prefecture|District|Department|County|Oblast)$"
    r"|(?<=..)[県府都省州]$"
)


def build_regions(sources: Sources, towns: list[tuple[Entry, str]]) -> list[Entry]:
    """Also tells each town which regions hold it."""
    countries = _countries(sources)
    states = {
        code: Entry(Kind.STATE, code[:2], _names([name], []), code=code)
        for code, name in sources.provinces.items()
    }
    for town, state in towns:
        countries[town.country].add(town)
        if state in states:
            states[state].add(town)
    for county in sources.counties:
        states[f"US.{county.state}"].shapes.append(county.shape)
        states[f"US.{county.state}"].population += county.population
    features = json.loads(sources.text("ne_10m_admin1.geojson.xz"))["features"]
    features = [feature for feature in features if feature["properties"]["iso_a2"] in countries]
    regions = [*countries.values(), *(state for state in states.values() if state.towns)]
    regions += _provinces(features, countries, states)
    for region in regions:
        region.regions[Kind.COUNTRY] = countries[region.country]
        people = sum(town.population for town in region.towns)
        region.population = region.population or max(people, LEAST_PEOPLE)
    _add_vocabulary(regions)
    return [region for region in regions if region.towns or region.shapes]


def _names(own: list[str], others: list[str]) -> list[Name]:
    names = [Name(name) for name in own if name]
    # "Geo." and "Indo." are map labels, which nobody writes.
    names += [Name(name, ALTERNATE_FIT) for name in others if not name.endswith(".")]
    return names + [name._replace(text=GENERIC_PARTS.sub("", name.text)) for name in names]


def _countries(sources: Sources) -> dict[str, Entry]:
    translations: dict[str, list[str]] = defaultdict(list)
    for country in json.loads(sources.text("ne_10m_countries.json.xz")):
        translations[country["iso_a2"]] += country["names"]
    countries = {}
    for code, country in sources.countries.items():
        names = _names([country["name"]], translations[code])
        names += [Name(short, COUNTRY_CODE_FIT, alone=False) for short in (code, country["iso3"])]
        countries[code] = Entry(Kind.COUNTRY, code, names, country["population"], code=code)
    return countries


def _provinces(
    features: list[dict[str, Any]], countries: dict[str, Entry], states: dict[str, Entry]
) -> list[Entry]:
    """Natural Earth's provinces and their groups, but for those that are a GeoNames state."""
    by_country = defaultdict(list)
    groups: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for feature in features:
        about, shape = feature["properties"], shapely.geometry.shape(feature["geometry"])
        country, code = about["iso_a2"], about["iso_3166_2"][3:]
        names = _names([about.get("name", ""), about.get("name_local", "")], about["names"])
        countries[country].shapes.append(shape)
        if country == "US":
            states[f"US.{code}"].names += names
            continue
        if country in WITH_STATE_CODES and code.isalpha():
            names.append(Name(code, STATE_CODE_FIT, alone=False))
        province = Entry(Kind.PROVINCE, country, names, shapes=[shape])
        by_country[country].append(province)
        if "region" in about:
            groups[country, about["region"]].append(province)
    for country, provinces in by_country.items():
        _share_out(countries[country].towns, provinces)

    kept = []
    for (country, name), provinces in groups.items():
        group = Entry(Kind.GROUP, country, _names([re.sub(r" \(.*", "", name)], []))
        group.towns = [town for province in provinces for town in province.towns]
        group.shapes = [shape for province in provinces for shape in province.shapes]
        if len(provinces) > 1 and _stands_apart(group):
            kept.append(group)
            for province in provinces:
                province.regions[Kind.GROUP] = group
    return kept + [
        each for provinces in by_country.values() for each in provinces if _stands_apart(each)
    ]


def _share_out(towns: list[Entry], provinces: list[Entry]) -> None:
    if not towns:
        return
    points = shapely.points([(town.lon, town.lat) for town in towns])
    shapes = [province.shapes[0] for province in provinces]
    holders, rows = shapely.STRtree(points).query(shapes, "intersects")
    found = dict(zip(rows.tolist(), holders.tolist(), strict=True))
    index = shapely.STRtree(shapes)
    for row, town in enumerate(towns):
        near = [found[row]] if row in found else index.query_nearest(points[row], OFFSHORE_DEGREES)
        if len(near):
            provinces[near[0]].towns.append(town)


def _stands_apart(region: Entry) -> bool:
    """Merges a region into the state that has the same towns, or else claims its towns."""
    states = Counter(town.regions.get(Kind.STATE) for town in region.towns)
    state, shared = states.most_common(1)[0] if states else (None, 0)
    if state and shared >= SAME_REGION_SHARE * len(region.towns):
        same_name = any(phrase(name.text) == phrase(state.names[0].text) for name in region.names)
        if shared >= (0.5 if same_name else SAME_REGION_SHARE) * len(state.towns):
            state.names += region.names
            state.shapes = state.shapes or region.shapes
            return False
        region.regions[Kind.STATE] = state
    for town in region.towns:
        town.regions[region.kind] = region
    return True


def _add_vocabulary(regions: list[Entry]) -> None:
    by_code = {region.code: region for region in regions}
    for code, names in REGION_NAMES.items():
        by_code[code].names += map(Name, names)
    for code in US_TERRITORIES:  # "Puerto Rico, USA"
        by_code[code].names += [
            Name(name, COUNTRY_CODE_FIT, False) for name in ("USA", "United States")
        ]
    for code, state in by_code.items():
        if code.startswith("US."):
            full = phrase(state.names[0].text)
            state.names += [Name(code[3:]), Name(full.replace(" ", ""))]
            state.names += [Name(" ".join(code[3:]))] if " " in full else []  # "N.C."
