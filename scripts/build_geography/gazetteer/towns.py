"""The world's towns, and more places of the US: its Census places, counties and ZIP areas."""

import math
import re
from collections import Counter
from collections.abc import Iterator

import shapely

from scripts.build_geography.gazetteer.nicknames import (
    DISTRICTS,
    NICKNAMES,
)
from scripts.build_geography.gazetteer.places import Entry, Name
from scripts.build_geography.gazetteer.spellings import misspellings, phrase, spellings
from scripts.build_geography.sources import Place, Sources
from tagdrift.geo.places.gazetteer import Kind
from tagdrift.geo.places.prior import MOST_AUTHORS
from tagdrift.geo.regions import KM_PER_DEGREE

# A town's radius comes from its people, who live more densely in a large city.
PEOPLE_PER_KM2, LARGE_CITY_PEOPLE, CROWDING_POWER = 2_500, 100_000, 0.2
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
ZIP_RADIUS_KM = 2
INLAND_DEGREES = 0.001

CENSUS_SUFFIX = re.compile(r"( ([a-z]+|CDP|CCD|UT|\(balance\)))+$")
COUNTY_SUFFIX = re.compile(r" (County|Parish|(City and )?Borough|Census Area|Municipality|city)$")
# "Kota Bandung", "Makati City" and "渋谷区" are also written without these.
GENERIC_PARTS = re.compile(r"^(City of|Kota|Ciudad de|Thành phố) | City$|(?<=..)[市区區시]$")


def build_towns(sources: Sources) -> Iterator[tuple[Entry, str]]:
    """Each place, with the GeoNames code of its state."""
    for place in sources.abroad:
        yield _town(place), f"{place.country}.{place.admin}"
    for entry, county in _us_places(sources):
        yield entry, f"US.{sources.counties[county].state}"


def _town(place: Place) -> Entry:
    own = [place.name, *re.split(r" ?[/(),] ?", place.name)]
    names = [Name(name) for name in own]
    names += [Name(GENERIC_PARTS.sub("", place.name), ALTERNATE_FIT, place.country != "US")]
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
    nicknames, districts = dict(NICKNAMES), dict(DISTRICTS)
    seats: dict[int, Entry] = {}
    for city in sorted(sources.cities, key=lambda city: -city.population):
        town = _within(_town(city), sources.shapes[city.county])
        metro = sources.counties[city.county].metro or ""
        first_city = phrase(re.split("[-/,]", metro)[0])
        if f", {city.admin}" in metro and first_city in spellings(city.name):
            town.population = max(town.population, SUBURBAN_SHARE * metro_people[metro])
        town.names += [Name(part, INFORMAL_FIT, alone=False) for part in city.name.split("-")]
        informal = nicknames.pop(f"{city.name}, {city.admin}", [])
        if city.population >= LEAST_FOR_JOINED_WORDS:  # "#HoustonTX"
            states = city.admin, sources.counties[city.county].state_name
            informal = [
                *informal,
                *(phrase(city.name + state).replace(" ", "") for state in states),
            ]
        town.names += [Name(name, official=False) for name in informal]
        parts = districts.pop(f"{city.name}, {city.admin}", [])
        town.names += [
            Name(name, DISTRICT_PEOPLE / town.population, official=False) for name in parts
        ]
        if (city.name, city.admin) == ("New York City", "NY"):
            town.names.append(Name("NY", alone=False, official=False))  # of "NY, NY"
        if city.population >= LEAST_FOR_MISSPELLINGS:
            town.names += [Name(n, INFORMAL_FIT, False, False) for n in misspellings(city.name)]
        seats.setdefault(city.county, town)
        yield town, city.county
    yield from _counties(sources, seats, nicknames)
    if unknown := [*nicknames, *districts]:
        raise ValueError(f"the vocabulary has unknown places: {'; '.join(unknown)}")
    yield from _census_places(sources)
    for area in sources.zip_areas:
        entry = Entry(Kind.ZIP, "US", [Name(area.name)], ZIP_PEOPLE, area.lon, area.lat)
        entry.radius_km = ZIP_RADIUS_KM
        yield _within(entry, sources.shapes[area.county]), area.county


def _counties(
    sources: Sources, seats: dict[int, Entry], nicknames: dict[str, list[str]]
) -> Iterator[tuple[Entry, int]]:
    """A county lies at its largest town."""
    in_colorado = {city.name for city in sources.cities if city.admin == "CO"}
    for index, county in enumerate(sources.counties):
        short = COUNTY_SUFFIX.sub("", county.name)
        names = [Name(county.name), Name(short, SHORT_COUNTY_PEOPLE / county.population, False)]
        if county.name.endswith(" County") and short not in in_colorado:
            names.append(Name(f"{short} Co"))
        informal = nicknames.pop(f"{county.name}, {county.state}", [])
        names += [Name(name, official=False) for name in informal]
        inside = county.shape.representative_point()
        lon, lat = (seats[index].lon, seats[index].lat) if index in seats else inside.coords[0]
        radius_km = KM_PER_DEGREE * math.sqrt(
            county.shape.area * math.cos(math.radians(lat)) / math.pi
        )
        yield Entry(Kind.TOWN, "US", names, county.population, lon, lat, radius_km), index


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
