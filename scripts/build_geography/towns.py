"""The county of each name within a state, and which names one place owns outright."""

import re
from collections import defaultdict
from collections.abc import Iterator

from scripts.build_geography.sources import Place, Sources, coordinates
from tagdrift.geo.gazetteer import plain, words
from tagdrift.geo.regions import NO_COUNTY, great_circle_km

ABBREVIATIONS = {
    "saint": "st",
    "sainte": "ste",
    "fort": "ft",
    "mount": "mt",
    "township": "twp",
    "county": "co",
}
LEADING_ABBREVIATIONS = {"north": "n", "south": "s", "east": "e", "west": "w"}
CENSUS_SUFFIX = re.compile(r"( ([a-z]+|CDP|CCD|UT|\(balance\)))+$")
COUNTY_SUFFIX = re.compile(r" (County|Parish|(City and )?Borough|Census Area|Municipality|city)$")

# A place owns its name when it, with any namesakes this near, has this share of all their people.
OWNING_SHARE = 2 / 3
SAME_AREA_KM = 50
LEAST_POPULATION_FOR_ALTERNATES = 20_000


def phrase(name: str) -> str:
    return " ".join(words(plain(name)))


def spellings(name: str) -> list[str]:
    """Saint Paul and St. Paul; The Woodlands and Woodlands."""
    short = phrase(name).split()
    short = [ABBREVIATIONS.get(word, word) for word in short]
    in_full = {abbreviation: word for word, abbreviation in ABBREVIATIONS.items()}
    found = [[in_full.get(word, word) for word in short], short]
    if len(short) > 1 and short[0] in LEADING_ABBREVIATIONS:
        found += [[LEADING_ABBREVIATIONS[short[0]], *spelling[1:]] for spelling in found]
    if len(short) > 1 and short[0] == "the":
        found += [spelling[1:] for spelling in found]
    return list(dict.fromkeys(" ".join(spelling) for spelling in found if spelling))


def census_names(name: str) -> list[str]:
    """ "San Buenaventura (Ventura) city" is both; "Macon-Bibb County" is also Macon."""
    bare = CENSUS_SUFFIX.sub("", name)
    names = [part.strip() for part in re.split(r"[()]", bare) if part.strip()]
    if "government" in name or "balance" in name or name.endswith("County"):
        names.append(re.split("[-/,]", bare)[0])
    return names


def alternates(place: Place) -> list[str]:
    """GeoNames writes its machine transliterations in lower case."""
    return [name for name in place.alternates if name[0].isupper() and name.isascii()]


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
    return {
        state: {name: county for name, county in sorted(names.items()) if county != NO_COUNTY}
        for state, names in towns.items()
    }


def _ranked_names(sources: Sources) -> Iterator[list[tuple[str, int, int]]]:
    yield [(city.name, city.county, city.population) for city in sources.cities]
    counties = list(enumerate(sources.counties))
    yield [(county.name, index, 0) for index, county in counties]
    yield [
        (name, place.county, 0)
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
        if city.population >= LEAST_POPULATION_FOR_ALTERNATES
        for name in alternates(city)
    ]


def owner(namesakes: list[Place], rival_population: float = 0) -> Place | None:
    """The place that a bare name means, if one clearly does."""
    largest = max(namesakes, key=lambda place: place.population)
    km = great_circle_km(coordinates([largest]), coordinates(namesakes))[0]
    people = [place.population for place in namesakes]
    near = sum(count for count, away in zip(people, km, strict=True) if away <= SAME_AREA_KM)
    return largest if near >= OWNING_SHARE * (sum(people) + rival_population) else None
