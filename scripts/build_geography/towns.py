"""The county of each name within a state, and which names one place owns outright."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from scripts.build_geography.sources import Place, Sources, coordinates
from tagdrift.geo.gazetteer import misspelling_key, plain_lines
from tagdrift.geo.regions import NO_COUNTY, great_circle_km

ABBREVIATIONS = {
    "saint": "st",
    "sainte": "ste",
    "fort": "ft",
    "mount": "mt",
    "township": "twp",
    "county": "co",
    "heights": "hts",
    "beach": "bch",
}
LEADING_ABBREVIATIONS = {"north": "n", "south": "s", "east": "e", "west": "w", "the": ""}
_EQUIVALENTS = {word: list(pair) for pair in ABBREVIATIONS.items() for word in pair}
CENSUS_SUFFIX = re.compile(r"( ([a-z]+|CDP|CCD|UT|\(balance\)))+$")
COUNTY_SUFFIX = re.compile(r" (County|Parish|(City and )?Borough|Census Area|Municipality|city)$")

# A place owns its name when it, with any namesakes this near, has this share of all their people.
OWNING_SHARE = 2 / 3
SAME_AREA_KM = 50
# Populations from which a town's other names count. Codes such as "PHX" are mostly airports'.
LEAST_FOR_ALTERNATES = 5_000
LEAST_FOR_MISSPELLINGS = 20_000
LEAST_FOR_CODES = 200_000
SHORTEST_MISSPELT_NAME = 6


def phrase(name: str) -> str:
    return " ".join(plain_lines([name])[0].split())


def spellings(name: str) -> list[str]:
    """Saint Paul and St. Paul; The Woodlands and Woodlands."""
    words = phrase(name).split()
    choices = [_EQUIVALENTS.get(word, [word]) for word in words]
    if len(words) > 1 and words[0] in LEADING_ABBREVIATIONS:
        choices[0] = [words[0], LEADING_ABBREVIATIONS[words[0]]]
    return [" ".join(choice).strip() for choice in product(*choices) if choice]


def census_names(name: str) -> list[str]:
    """Both names of "San Buenaventura (Ventura) city"; and Macon, of "Macon-Bibb County"."""
    bare = CENSUS_SUFFIX.sub("", name)
    names = [part.strip() for part in re.split(r"[()]", bare) if part.strip()]
    if "government" in name or "balance" in name or name.endswith("County"):
        names.append(re.split("[-/,]", bare)[0])
    return names


def alternates(place: Place) -> list[str]:
    """GeoNames writes its machine transliterations in lower case."""
    names = [name for name in place.alternates if name[0].isupper() and name.isascii()]
    return [name for name in names if not name.isupper() or place.population >= LEAST_FOR_CODES]


def build_towns(sources: Sources) -> dict[str, dict[str, int]]:
    """Earlier sources win a name; within one, the largest place does, and a tie voids it."""
    towns: dict[str, dict[str, int]] = {county.state: {} for county in sources.counties}
    for source in _ranked_names(sources):
        claims: dict[tuple[str, str], dict[int, int]] = defaultdict(dict)
        for name, county, population in source:
            for spelling in spellings(name):
                claim = claims[sources.counties[county].state, spelling.replace(" ", "")]
                claim[county] = max(population, claim.get(county, 0))
        for (state, name), claim in claims.items():
            largest = [county for county in claim if claim[county] == max(claim.values())]
            towns[state].setdefault(name, largest[0] if len(largest) == 1 else NO_COUNTY)
    # "Iowa, IA" is the state, not Iowa County; "New York, NY" is the city.
    for state, name in {county.state: county.state_name for county in sources.counties}.items():
        if state not in ("NY", "DC"):
            towns[state].pop(phrase(name).replace(" ", ""), None)
    for city in sorted(sources.cities, key=lambda city: -city.population):
        name = phrase(city.name).replace(" ", "")
        if city.population >= LEAST_FOR_MISSPELLINGS and len(name) >= SHORTEST_MISSPELT_NAME:
            towns[city.admin].setdefault(misspelling_key(name), city.county)
    return {
        state: {name: county for name, county in sorted(names.items()) if county != NO_COUNTY}
        for state, names in towns.items()
    }


def _ranked_names(sources: Sources) -> Iterator[list[tuple[str, int, int]]]:
    yield [(city.name, city.county, city.population) for city in sources.cities]
    counties = list(enumerate(sources.counties))
    yield [(county.name, index, 0) for index, county in counties]
    # A Census point is a city's geometric middle, which for New York is in Brooklyn.
    downtown = {
        (city.admin, city.name.removesuffix(" City")): city
        for city in sources.cities
        if city.population >= LEAST_FOR_CODES
    }
    yield [
        (name, downtown.get((place.admin, name), place).county, 0)
        for place in sources.census_places
        for name in census_names(place.name)
    ]
    # Other subdivisions are numbered districts and the like, which nobody gives as an address.
    yield [
        (name, township.county, 0)
        for township in sources.townships
        if township.name.endswith((" township", " town"))
        for short in census_names(township.name)
        for name in (short, f"{short} township")
    ]
    yield [(COUNTY_SUFFIX.sub("", county.name), index, 0) for index, county in counties]
    yield [
        (name, city.county, city.population)
        for city in sources.cities
        for name in (*city.name.split("-"), *alternates(city))
        if city.population >= LEAST_FOR_ALTERNATES or name in city.name
    ]


def owner(namesakes: list[Place], rival_population: float = 0) -> Place | None:
    """The place that a bare name means, if one clearly does."""
    largest = max(namesakes, key=lambda place: place.population)
    km = great_circle_km(coordinates([largest]), coordinates(namesakes))[0]
    people = [place.population for place in namesakes]
    near = sum(count for count, away in zip(people, km, strict=True) if away <= SAME_AREA_KM)
    return largest if near >= OWNING_SHARE * (sum(people) + rival_population) else None
