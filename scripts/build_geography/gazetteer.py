"""Gives every phrase that a profile may hold its one meaning."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

import msgspec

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
from tagdrift.geo.gazetteer import TOO_LARGE, Gazetteer, Kind, Meaning
from tagdrift.geo.regions import NO_COUNTY
from tagdrift.geo.sentences import Sentence

# Populations from which a name counts.
LEAST_TOWNLIKE = 3_000
LEAST_CITY = 12_000
LEAST_NEIGHBOURHOOD = 40_000
LEAST_DISTINCTIVE_CITY = 200_000
LEAST_FOREIGN_CITY = 30_000
LEAST_FOREIGN_CITY_WITH_ALTERNATES = 500_000
LEAST_NAMESAKES_ABROAD = 8_000  # weighted

# In streams about the US, a person abroad is less likely to be the author than one at home.
ENGLISH_SPEAKING_WEIGHT = 0.5
FOREIGN_WEIGHT = 0.2
SUBURBAN_WEIGHT = 0.3
PROVINCE_POPULATION = 300_000  # GeoNames gives none

TOWNLIKE = re.compile(
    r"(ville|burg|boro| beach| springs| falls| heights| county| parish)$|^(fort|ft) "
)
LEADS = (Kind.CITY, Kind.STATE)

Towns = dict[str, dict[str, int]]


def build_gazetteer(sources: Sources) -> Gazetteer:
    towns = build_towns(sources)
    states = _states(sources, towns)
    countries = _countries(sources)
    grammar = _grammar()
    ordinary = {*vocabulary.ORDINARY, *vocabulary.FILLER}
    cities, owned_at_home = _cities(sources, {*states, *countries, *grammar, *ordinary})
    large = {phrase(city.name) for city in sources.cities if city.population >= LEAST_CITY}
    large = large.difference(vocabulary.FILLER).union(vocabulary.STATES_AS_CITIES)
    # Later entries win a phrase.
    phrases = {
        **dict.fromkeys(sorted(_foreign(sources) - ordinary), Meaning(Kind.FOREIGN)),
        **cities,
        **dict.fromkeys(countries, Meaning(Kind.FOREIGN)),
        **_nicknames(towns),
        **grammar,
        **states,
    }
    for start in sorted({name[:end] for name in phrases for end in _spaces(name)}):
        meaning = phrases.get(start, Meaning(Kind.UNKNOWN))
        phrases[start] = msgspec.structs.replace(meaning, continues=True)
    zip_codes = {
        area.name: Meaning(Kind.ZIP, area.county, sources.counties[area.county].state)
        for area in sources.zip_areas
    }
    distinct = dict.fromkeys([*phrases.values(), *zip_codes.values()])
    index = {meaning: at for at, meaning in enumerate(distinct)}
    cues, cue_pairs = _cues(phrases)
    gazetteer = Gazetteer(
        meanings=list(distinct),
        phrases={name: index[meaning] for name, meaning in sorted(phrases.items())},
        towns=towns,
        state_spellings={
            name.replace(" ", ""): meaning.state
            for name, meaning in states.items()
            if "," not in name
        },
        zip_codes={code: index[meaning] for code, meaning in zip_codes.items()},
        cues=cues,
        cue_pairs=cue_pairs,
        stock_answers={},
        ordinary=_joined({*ordinary, *states, *grammar}) - _joined(large),
    )
    state_names = {county.state: phrase(county.state_name) for county in sources.counties}
    readings = defaultdict(set)
    for text in _stock_texts(phrases, state_names):
        readings[text.replace(" ", "")].add(Sentence(gazetteer, text.split()).county())
    for joined, counties in readings.items():
        if len(counties) == 1:  # "North Port" is in Florida and "Northport" in Alabama
            gazetteer.stock_answers[joined] = counties.pop()
    for name in countries:
        gazetteer.stock_answers.setdefault(name.replace(" ", ""), TOO_LARGE)
    for name, county in owned_at_home.items():  # "Birmingham, USA"
        for country in ("usa", ",usa", ",us", ",unitedstates"):
            gazetteer.stock_answers.setdefault(name + country, county)
    return gazetteer


def _joined(names: set[str]) -> frozenset[str]:
    return frozenset(name.replace(" ", "") for name in names)


def _spaces(name: str) -> list[int]:
    return [at for at, letter in enumerate(name) if letter == " "]


def _cues(phrases: dict[str, Meaning]) -> tuple[frozenset[str], frozenset[tuple[str, str]]]:
    """Words, and pairs of words, of which any text that leads to a county has one."""
    cues, pairs = set(), set()
    for name, meaning in phrases.items():
        if meaning.kind not in LEADS:
            continue
        words = name.split()
        if len(words) > 1:
            pairs.add((words[-2], words[-1]))
        elif meaning.distinctive or meaning.county != NO_COUNTY:
            cues.add(name)
        else:  # "in" or "me" counts only beside punctuation or the country
            pairs.add((",", name))
            pairs.update((name, end.split()[0]) for end in (",", "/", *vocabulary.USA))
    return frozenset(cues), frozenset(pairs)


def _stock_texts(phrases: dict[str, Meaning], state_names: dict[str, str]) -> Iterator[str]:
    """Texts common enough to be read once, here: a city or state alone, or with what holds it."""
    for name, meaning in phrases.items():
        if meaning.kind in LEADS:
            yield name
        if meaning.kind is Kind.STATE:
            yield from (f"{name} usa", f"{name} , usa")
        if meaning.kind is Kind.CITY and not name.endswith((" county", " co")):
            yield f"{name} {meaning.state.lower()}"
            yield f"{name} {state_names[meaning.state]}"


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
        initials = [" ".join(code)] if " " in full else []  # "N.C."
        for spelling in (code, *initials, full, full.replace(" ", ""), *others):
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
    counties = []
    for index, county in enumerate(sources.counties):
        if county.name.endswith((" County", " Parish")):
            middle = county.shape.centroid
            place = Place(county.name, middle.x, middle.y, county.state, county=index)
            counties.append(replace(place, population=county.population))
    namesakes: dict[str, list[Place]] = defaultdict(list)
    for place in _with_suburbs(sources) + counties:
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
        least = LEAST_TOWNLIKE if TOWNLIKE.search(name) else LEAST_CITY
        if city.population < (least if municipal else LEAST_NEIGHBOURHOOD):
            continue
        joined = name.replace(" ", "")
        if city.timezone:  # not a county
            owned_at_home[joined] = city.county
        if owner(places, rivals[name]):
            large = city.population >= LEAST_DISTINCTIVE_CITY
            cities[name] = Meaning(
                Kind.CITY,
                city.county,
                city.admin,
                distinctive=large and name not in vocabulary.ALSO_OTHER_THINGS,
                namesakes_abroad=rivals[name] >= LEAST_NAMESAKES_ABROAD,
            )
            if large:  # as hashtags: "SanDiego", "HoustonTX"
                cities[joined] = cities[joined + city.admin.lower()] = cities[name]
    return cities, owned_at_home


def _with_suburbs(sources: Sources) -> list[Place]:
    """The cities, each that heads a metro area counting the suburbanites who give its name."""
    metro_population: Counter[str | None] = Counter()
    for county in sources.counties:
        metro_population[county.metro] += county.population
    cities = []
    for city in sources.cities:
        metro = sources.counties[city.county].metro
        heads = metro and f", {city.admin}" in metro
        heads = heads and phrase(re.split("[-/,]", metro or "")[0]) in spellings(city.name)
        suburbs = int(SUBURBAN_WEIGHT * metro_population[metro]) if heads else 0
        cities.append(replace(city, population=max(city.population, suburbs)))
    return cities


def _rivals(sources: Sources) -> dict[str, float]:
    """How many people abroad, weighted, might write each name."""
    weights = {
        code: ENGLISH_SPEAKING_WEIGHT if country["languages"][:2] == "en" else FOREIGN_WEIGHT
        for code, country in sources.countries.items()
    }
    rivals: dict[str, float] = defaultdict(float)
    for place in sources.abroad:
        names = set(spellings(place.name))
        if place.population >= LEAST_FOREIGN_CITY_WITH_ALTERNATES:
            names.update(map(phrase, alternates(place)))
        for name in names:
            rivals[name] += weights[place.country] * place.population
    for country, name in _provinces(sources):
        rivals[name] = max(rivals[name], weights[country] * PROVINCE_POPULATION)
    return rivals


def _provinces(sources: Sources) -> list[tuple[str, str]]:
    listed = sources.provinces.items()
    return [(code[:2], phrase(name)) for code, name in listed if code[:2] != "US"]


def _countries(sources: Sources) -> list[str]:
    names = [country["name"] for code, country in sources.countries.items() if code != "US"]
    return [*(spelling for name in names for spelling in spellings(name)), *vocabulary.FOREIGN]


def _foreign(sources: Sources) -> set[str]:
    """Provinces, and cities that outweigh their US namesakes."""
    at_home: Counter[str] = Counter()
    for city in sources.cities:
        at_home[phrase(city.name)] += city.population
    names = {name for _, name in _provinces(sources)}
    for place in sources.abroad:
        if place.population >= max(LEAST_FOREIGN_CITY, at_home[phrase(place.name)]):
            names.update(spellings(place.name))
    # Shorter ones, and those that have lost a letter to `plain`, match too much else.
    return {name for name in names if len(name) > 3 and "/" not in name}
