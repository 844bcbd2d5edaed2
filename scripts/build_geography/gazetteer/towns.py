"""The world's towns, and more places of the US: its Census places, counties and ZIP areas."""

import math
import re
from collections import Counter
from collections.abc import Iterator

import numpy as np
import shapely

from scripts.build_geography.gazetteer.nicknames import AREA_CODES, DISTRICTS, NICKNAMES
from scripts.build_geography.gazetteer.places import Entry, Name
from scripts.build_geography.gazetteer.spellings import misspellings, phrase, spellings
from scripts.build_geography.sources import County, Place, Sources
from tagdrift.geo.places.gazetteer import Kind
from tagdrift.geo.places.prior import MOST_AUTHORS
from tagdrift.geo.regions import KM_PER_DEGREE, great_circle_km

# A town's radius comes from its people, who live more densely in a large city.
PEOPLE_PER_KM2, LARGE_CITY_PEOPLE, CROWDING_POWER = 2_500, 100_000, 0.2
LEAST_WITH_NEIGHBOURHOODS = 500_000
SUBURBAN_SHARE = 0.3  # of a metro area's people, who give its first city's name
# Populations from which a town's other names count. Codes such as "PHX" are mostly airports'.
LEAST_FOR_ALTERNATES = 5_000
LEAST_FOR_MISSPELLINGS = 20_000
LEAST_FOR_JOINED_WORDS = 50_000
LEAST_FOR_CODES = 200_000
ALTERNATE_FIT = 0.3
INFORMAL_FIT = 0.01
# The Census files give no populations. These rank their names behind GeoNames', and each other.
CENSUS_PLACE_PEOPLE, TOWNSHIP_PEOPLE, SHORT_COUNTY_PEOPLE, ZIP_PEOPLE = 400, 300, 200, 10_000
DISTRICT_PEOPLE = 40_000
SHORTEST_HASHTAG = 9
ZIP_RADIUS_KM = 2
INLAND_DEGREES = 0.001

CENSUS_SUFFIX = re.compile(r"( ([a-z]+|CDP|CCD|UT|\(balance\)))+$")
COUNTY_SUFFIX = re.compile(r" (County|Parish|(City and )?Borough|Census Area|Municipality|city)$")
# "Kota Bandung", "Makati City" and "渋谷区" are also written without these.
GENERIC_PARTS = re.compile(r"^(City of|Kota|Ciudad de|Thành phố) | City$|(?<=..)[市区區시]$")


def build_towns(sources: Sources) -> list[tuple[Entry, str]]:
    """Each place, with the GeoNames code of its state."""
    towns = [(_town(place), f"{place.country}.{place.admin}") for place in sources.abroad]
    towns += [(entry, f"US.{sources.counties[at].state}") for entry, at in _us_places(sources)]
    _shrink_neighbourhoods([town for town, _ in towns])
    return towns


def _shrink_neighbourhoods(towns: list[Entry]) -> None:
    """Within a large city people live four times as densely as in a town of their own."""
    towns = [
        town for town in towns if town.radius_km and not COUNTY_SUFFIX.search(town.names[0].text)
    ]
    lonlat = np.array([(town.lon, town.lat) for town in towns])
    people, radius_km = np.array([(town.population, town.radius_km) for town in towns]).T
    inner = np.zeros(len(towns), bool)
    for city in np.flatnonzero(people >= LEAST_WITH_NEIGHBOURHOODS):
        near = np.flatnonzero(abs(lonlat[:, 1] - lonlat[city, 1]) * KM_PER_DEGREE < radius_km[city])
        km = great_circle_km(lonlat[[city]], lonlat[near])[0]
        inner[near] |= (km < radius_km[city]) & (people[near] < people[city] / 5)
    for at in np.flatnonzero(inner):
        towns[at].radius_km /= 2


def _town(place: Place) -> Entry:
    own = [place.name, *re.split(r" ?[/(),] ?", place.name)]
    names = [Name(name) for name in own]
    if place.country != "US":  # where Midwest City is not the Midwest
        names.append(Name(GENERIC_PARTS.sub("", place.name), ALTERNATE_FIT))
    if place.population >= LEAST_FOR_JOINED_WORDS or place.country == "US":  # as in hashtags
        known = place.population >= LEAST_FOR_CODES
        names += [Name(n.replace(" ", ""), ALTERNATE_FIT, known) for n in spellings(place.name)]
    if place.population >= LEAST_FOR_ALTERNATES:
        names += _alternates(place)
    crowding = max(1, place.population / LARGE_CITY_PEOPLE) ** CROWDING_POWER
    radius_km = math.sqrt(place.population / (PEOPLE_PER_KM2 * crowding) / math.pi)
    people = max(place.population, CENSUS_PLACE_PEOPLE + 1)
    return Entry(Kind.TOWN, place.country, names, people, place.lon, place.lat, radius_km)


def _alternates(place: Place) -> Iterator[Name]:
    # A town whose own name is English has mostly forgotten ones: Huntsville was Twickenham.
    translated = place.country not in MOST_AUTHORS and place.population >= LEAST_FOR_JOINED_WORDS
    for name in place.alternates:
        if name.isupper() and name.isascii():
            if place.population >= LEAST_FOR_CODES:
                yield Name(name, INFORMAL_FIT, alone=False)
        elif not phrase(name).isascii():
            yield from (Name(name), Name(GENERIC_PARTS.sub("", name)))
        elif name[0].isupper():  # GeoNames writes its machine transliterations in lower case
            yield Name(name, ALTERNATE_FIT, alone=translated and len(name) > 3)


def _us_places(sources: Sources) -> Iterator[tuple[Entry, int]]:
    """Each with its county."""
    metro_people: Counter[str | None] = Counter()
    for county in sources.counties:
        metro_people[county.metro] += county.population
    seats: dict[int, Entry] = {}
    by_address: dict[str, Entry] = {}
    for city in sorted(sources.cities, key=lambda city: -city.population):
        town = _within(_town(city), sources.shapes[city.county])
        county = sources.counties[city.county]
        metro = county.metro or ""
        first_city = phrase(re.split("[-/,]", metro)[0])
        if f", {city.admin}" in metro and first_city in spellings(city.name):
            town.population = max(town.population, SUBURBAN_SHARE * metro_people[metro])
        town.names += _casual_names(city, county.state_name)
        seats.setdefault(city.county, town)
        by_address.setdefault(f"{city.name}, {city.admin}", town)
        yield town, city.county
    in_colorado = {city.name for city in sources.cities if city.admin == "CO"}
    for index, county in enumerate(sources.counties):
        entry = _county(county, seats.get(index), in_colorado)
        by_address.setdefault(f"{county.name}, {county.state}", entry)
        yield entry, index
    _add_nicknames(by_address)
    yield from _census_places(sources)
    for area in sources.zip_areas:
        entry = Entry(Kind.ZIP, "US", [Name(area.name)], ZIP_PEOPLE, area.lon, area.lat)
        entry.radius_km = ZIP_RADIUS_KM
        yield _within(entry, sources.shapes[area.county]), area.county


def _casual_names(city: Place, state_name: str) -> Iterator[Name]:
    yield from (Name(part, INFORMAL_FIT, alone=False) for part in city.name.split("-"))
    if city.population >= LEAST_FOR_MISSPELLINGS:
        for name in misspellings(city.name):
            yield Name(name, INFORMAL_FIT, alone=False, official=False)
        for state in city.admin, state_name:  # "#HoustonTX"
            yield Name(phrase(city.name + state).replace(" ", ""), official=False)


def _county(county: County, largest_town: Entry | None, in_colorado: set[str]) -> Entry:
    short = COUNTY_SUFFIX.sub("", county.name)
    names = [Name(county.name), Name(short, SHORT_COUNTY_PEOPLE / county.population, alone=False)]
    if county.name.endswith(" County") and short not in in_colorado:
        names.append(Name(f"{short} Co"))
    lon, lat = county.shape.representative_point().coords[0]
    if largest_town:
        lon, lat = largest_town.lon, largest_town.lat
    area_km2 = county.shape.area * math.cos(math.radians(lat)) * KM_PER_DEGREE**2
    return Entry(Kind.TOWN, "US", names, county.population, lon, lat, math.sqrt(area_km2 / math.pi))


def _add_nicknames(by_address: dict[str, Entry]) -> None:
    for address, names in [*NICKNAMES.items(), *AREA_CODES.items()]:
        hashtags = [name.replace(" ", "") for name in names if len(name) >= SHORTEST_HASHTAG]
        by_address[address].names += [Name(name, official=False) for name in names + hashtags]
    for address, names in DISTRICTS.items():
        town = by_address[address]
        fit = DISTRICT_PEOPLE / town.population
        town.names += [Name(name, fit, official=False) for name in names]
    by_address["New York City, NY"].names.append(Name("NY", alone=False))  # of "NY, NY"


def _census_places(sources: Sources) -> Iterator[tuple[Entry, int]]:
    """Those that GeoNames lacks. A name that two of a state's townships share is left out."""
    known = {(city.admin, phrase(city.name)) for city in sources.cities}
    # Other subdivisions are numbered districts and the like, which nobody gives as an address.
    townships = [
        place for place in sources.townships if place.name.endswith((" township", " town"))
    ]
    for places, people in (
        (sources.census_places, CENSUS_PLACE_PEOPLE),
        (townships, TOWNSHIP_PEOPLE),
    ):
        uses = Counter((place.admin, place.name) for place in places)
        for place in places:
            names = _census_names(place.name)
            if places is townships:
                names += [f"{name} township" for name in names]
            names = [name for name in names if (place.admin, phrase(name)) not in known]
            if names and uses[place.admin, place.name] == 1:
                entry = Entry(Kind.TOWN, "US", list(map(Name, names)), people, place.lon, place.lat)
                yield _within(entry, sources.shapes[place.county]), place.county


def _census_names(name: str) -> list[str]:
    """Both names of "San Buenaventura (Ventura) city"; and Macon, of "Macon-Bibb County"."""
    bare = CENSUS_SUFFIX.sub("", name)
    names = [part.strip() for part in re.split(r"[()]", bare) if part.strip()]
    if "government" in name or "balance" in name or name.endswith("County"):
        names.append(re.split("[-/,]", bare)[0])
    return names


def _within(entry: Entry, county: shapely.Geometry) -> Entry:
    """Moves a point that lies off its county's shore onto the land."""
    if not shapely.contains_xy(county, entry.lon, entry.lat):
        point = shapely.Point(entry.lon, entry.lat)
        near = county.intersection(point.buffer(point.distance(county) + INLAND_DEGREES))
        entry.lon, entry.lat = near.representative_point().coords[0]
    return entry
