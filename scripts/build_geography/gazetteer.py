"""Gives every phrase that a profile may hold its one meaning."""

from collections import Counter, defaultdict

from scripts.build_geography import vocabulary
from scripts.build_geography.sources import Place, Sources
from scripts.build_geography.towns import (
    alternates,
    build_towns,
    census_names,
    owner,
    phrase,
    spellings,
)
from tagdrift.geo.gazetteer import Gazetteer, Kind, Meaning
from tagdrift.geo.regions import NO_COUNTY

# Populations from which a name counts.
LEAST_CITY = 12_000
LEAST_NEIGHBOURHOOD = 40_000
LEAST_DISTINCTIVE_CITY = 200_000
LEAST_FOREIGN_CITY = 30_000
LEAST_FOREIGN_CITY_WITH_ALTERNATES = 500_000
LEAST_NAMESAKES_ABROAD = 10_000

# In streams about the US, a person abroad is less likely to be the author than one at home.
FOREIGN_WEIGHT = 0.5
FOREIGN_ALTERNATE_WEIGHT = 0.25
PROVINCE_POPULATION = 300_000  # GeoNames gives none

Towns = dict[str, dict[str, int]]


def build_gazetteer(sources: Sources) -> Gazetteer:
    towns = build_towns(sources)
    states = _states(sources, towns)
    countries = _countries(sources)
    grammar = _grammar()
    ordinary = {*vocabulary.ORDINARY, *vocabulary.FILLER}
    cities, owned_at_home = _cities(sources, {*states, *countries, *grammar, *ordinary})
    towns["US"] = owned_at_home
    # Later entries win a phrase.
    phrases = {
        **dict.fromkeys(_foreign_codes(sources), Meaning(Kind.FOREIGN_CODE)),
        **dict.fromkeys(sorted(_foreign(sources) - ordinary), Meaning(Kind.FOREIGN)),
        **cities,
        **dict.fromkeys(countries, Meaning(Kind.FOREIGN)),
        **_nicknames(towns),
        **grammar,
        **states,
    }
    zip_codes = {
        area.name: Meaning(Kind.ZIP, area.county, sources.counties[area.county].state)
        for area in sources.zip_areas
    }
    distinct = dict.fromkeys([*phrases.values(), *zip_codes.values()])
    index = {meaning: at for at, meaning in enumerate(distinct)}
    unfinished = {
        name[:end] for name in phrases for end, letter in enumerate(name) if letter == " "
    }
    return Gazetteer(
        meanings=list(distinct),
        phrases={name: index[meaning] for name, meaning in sorted(phrases.items())},
        unfinished=frozenset(unfinished),
        towns=towns,
        state_spellings={
            name.replace(" ", ""): meaning.state
            for name, meaning in states.items()
            if "," not in name
        },
        zip_codes={code: index[meaning] for code, meaning in zip_codes.items()},
        ordinary=frozenset(name.replace(" ", "") for name in ordinary),
    )


def _county_of(town: str, towns: Towns) -> int:
    name, state = town.split(", ")
    return towns[state][phrase(name).replace(" ", "")]


def _grammar() -> dict[str, Meaning]:
    grammar = {",": Meaning(Kind.COMMA), "/": Meaning(Kind.BREAK)}
    grammar |= dict.fromkeys(vocabulary.FILLER, Meaning(Kind.FILLER))
    grammar |= dict.fromkeys(vocabulary.USA, Meaning(Kind.USA))
    for follows, table in ((False, vocabulary.BEFORE_A_PLACE), (True, vocabulary.BESIDE_A_PLACE)):
        for recency, names in table.items():
            grammar |= dict.fromkeys(names, Meaning(Kind.WHEN, recency=recency, follows=follows))
    return grammar


def _states(sources: Sources, towns: Towns) -> dict[str, Meaning]:
    states = {}
    for state, name in {county.state: county.state_name for county in sources.counties}.items():
        code, full = state.lower(), phrase(name)
        others = vocabulary.STATE_SPELLINGS.get(state, [])
        for spelling in (code, " ".join(code), full, full.replace(" ", ""), *others):
            city = "Washington, DC" if state == "DC" else vocabulary.STATES_AS_CITIES.get(spelling)
            states[spelling] = Meaning(
                Kind.STATE,
                _county_of(city, towns) if city else NO_COUNTY,
                state,
                distinctive=spelling not in vocabulary.STATES_AS_WORDS,
            )
    return states


def _nicknames(towns: Towns) -> dict[str, Meaning]:
    return {
        nickname: Meaning(
            Kind.CITY,
            _county_of(town, towns),
            town[-2:],
            distinctive=nickname not in vocabulary.ALSO_OTHER_THINGS,
        )
        for town, nicknames in vocabulary.NICKNAMES.items()
        for nickname in nicknames
    }


def _cities(sources: Sources, taken: set[str]) -> tuple[dict[str, Meaning], dict[str, int]]:
    """Names that one US city or county owns in the whole world, and those it owns in the US."""
    counties = [
        Place(
            county.name,
            *county.shape.centroid.coords[0],
            county.state,
            "US",
            county.population,
            county=index,
        )
        for index, county in enumerate(sources.counties)
        if county.name.endswith((" County", " Parish"))
    ]
    namesakes: dict[str, list[Place]] = defaultdict(list)
    for place in sources.cities + counties:
        for name in spellings(place.name):
            namesakes[name].append(place)
    municipalities = {
        (place.admin, phrase(name))
        for place in sources.census_places + sources.townships + counties
        for name in census_names(place.name)
    }
    rivals = _rivals(sources)
    cities, owned_at_home = {}, {}
    for name, places in sorted(namesakes.items()):
        city = owner(places)
        if city is None or name in taken:
            continue
        municipal = any((city.admin, other) in municipalities for other in spellings(city.name))
        if city.population < (LEAST_CITY if municipal else LEAST_NEIGHBOURHOOD):
            continue
        joined = name.replace(" ", "")
        owned_at_home[joined] = city.county
        if owner(places, rivals[name]):
            large = city.population >= LEAST_DISTINCTIVE_CITY
            cities[name] = Meaning(
                Kind.CITY,
                city.county,
                city.admin,
                distinctive=large and name not in vocabulary.ALSO_OTHER_THINGS,
                namesakes_abroad=rivals[name] >= FOREIGN_WEIGHT * LEAST_NAMESAKES_ABROAD,
            )
            if large:  # hashtags and handles: "SanDiego", "HoustonTX"
                cities[joined] = cities[joined + city.admin.lower()] = cities[name]
    return cities, owned_at_home


def _rivals(sources: Sources) -> dict[str, float]:
    """How many people abroad, weighted, might write each name."""
    rivals: dict[str, float] = defaultdict(float)
    for place in sources.abroad:
        names = spellings(place.name)
        for name in names:
            rivals[name] += FOREIGN_WEIGHT * place.population
        if place.population >= LEAST_FOREIGN_CITY_WITH_ALTERNATES:
            for name in {phrase(name) for name in alternates(place)}.difference(names):
                rivals[name] += FOREIGN_ALTERNATE_WEIGHT * place.population
    for name in set(_provinces(sources)):
        rivals[name] = max(rivals[name], FOREIGN_WEIGHT * PROVINCE_POPULATION)
    return rivals


def _provinces(sources: Sources) -> list[str]:
    return [phrase(name) for code, name in sources.provinces.items() if code[:2] != "US"]


def _countries(sources: Sources) -> list[str]:
    names = [country["name"] for code, country in sources.countries.items() if code != "US"]
    return [*(spelling for name in names for spelling in spellings(name)), *vocabulary.FOREIGN]


def _foreign(sources: Sources) -> set[str]:
    """Provinces, and cities that outweigh their US namesakes."""
    at_home: Counter[str] = Counter()
    for city in sources.cities:
        at_home[phrase(city.name)] += city.population
    names = set(_provinces(sources))
    for place in sources.abroad:
        if place.population >= max(LEAST_FOREIGN_CITY, at_home[phrase(place.name)]):
            names.update(spellings(place.name))
    # Shorter ones, and those that have lost a letter to `plain`, match too much else.
    return {name for name in names if len(name) > 3 and "/" not in name}


def _foreign_codes(sources: Sources) -> list[str]:
    codes = [country[key] for country in sources.countries.values() for key in ("iso", "iso3")]
    return [*(code.lower() for code in codes), *vocabulary.PROVINCE_CODES]
