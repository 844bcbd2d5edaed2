"""Names beside a place that holds them: "Paris, TX", "Ridgewood, Queens", "Maine, Portland"."""

import numpy as np

from tagdrift.geo.places.gazetteer import Flags, Gazetteer, Indices, Kind, Role, Standing
from tagdrift.geo.places.groups import following, heaviest, previous, ranges
from tagdrift.geo.places.phrases import Gap, Phrases
from tagdrift.geo.places.prior import Prior

BEYOND_CITY_KM = 10  # from its edge, a place is still part of a city
CITY_FACTOR = 0.001  # "Newark, New York" is in the state, though another is beside the city
# The authors that a place needs if its name is doubtful, or if only its country is given.
LEAST_IF_DOUBTFUL = 12_000
LEAST_BEFORE_A_COUNTRY = 300
LEAST_AFTER_A_COUNTRY = 3_000
# The share that it needs of its namesakes' weight: those in its country, or all of them.
SHARE_BEFORE_A_COUNTRY = 0.5
SHARE_AFTER_A_REGION = 0.1


def before_qualifiers(
    gazetteer: Gazetteer, prior: Prior, phrases: Phrases
) -> tuple[Indices, Indices]:
    """By phrase: its reading and the next one's, if that holds it; else UNKNOWN for both."""
    # "Niterói / RJ" is one place, but "Houston / MS" is two.
    joined = (phrases.after < Gap.BREAK) | (phrases.standing < Standing.ANYWHERE)
    at = np.flatnonzero(joined & ~phrases.is_last)
    at, inner, outer = _pairs(gazetteer, phrases, at, at + 1)

    # A whole country has a town of almost any name: "Earth, USA", "Canada, USA".
    kind = gazetteer.kind[gazetteer.place[outer]]
    vague = kind == Kind.COUNTRY
    names_country = gazetteer.kind[gazetteer.place[phrases.name[at]]] == Kind.COUNTRY
    doubtful = _doubtful(phrases)[at] | (vague & (names_country | (phrases.role[at] == Role.WORD)))
    least = np.maximum(doubtful * LEAST_IF_DOUBTFUL, vague * LEAST_BEFORE_A_COUNTRY)
    trusted = prior.authors(inner) >= least
    weights = prior.weights(inner) * gazetteer.fit[outer]
    weights[kind == Kind.TOWN] *= CITY_FACTOR
    at, inner, outer, vague, weights = (
        each[trusted] for each in (at, inner, outer, vague, weights)
    )
    best = heaviest(at, weights)
    in_country = np.bincount(at, weights * vague)[at[best]]
    best = best[~vague[best] | (weights[best] >= SHARE_BEFORE_A_COUNTRY * in_country)]
    readings = np.zeros((2, len(phrases.name)), np.intp)
    readings[:, at[best]] = inner[best], outer[best]

    # In mid-clause a code is just a word, as in "Columbus in Ohio".
    goes_on = (readings[0] > 0) | following(phrases.role == Role.ZIP)
    mid_clause = (phrases.before < Gap.COMMA) & (phrases.after < Gap.COMMA) & ~goes_on
    readings[:, following((phrases.role == Role.CODE) & mid_clause)] = 0
    return readings[0], readings[1]


def after_regions(
    gazetteer: Gazetteer, prior: Prior, phrases: Phrases, free: Flags
) -> tuple[Indices, Indices]:
    """Those of the `free` phrases that come after their region, and their readings."""
    role = phrases.role
    fits = ((role == Role.NAME) & (previous(role) == Role.NAME)) | (role == Role.ZIP)
    at = np.flatnonzero(free & fits & previous(~phrases.is_last) & (phrases.standing > 0))
    at, inner, outer = _pairs(gazetteer, phrases, at, at - 1)
    weights = prior.weights(inner)
    group, namesakes = ranges(phrases.name[at], phrases.readings[at])
    likely = weights >= SHARE_AFTER_A_REGION * np.bincount(group, prior.weights(namesakes))
    kind = gazetteer.kind[gazetteer.place[outer]]
    likely &= (kind < Kind.TOWN) & ((kind > Kind.COUNTRY) | (weights >= LEAST_AFTER_A_COUNTRY))
    at, inner = at[likely], inner[likely]
    best = heaviest(at, weights[likely])
    return at[best], inner[best]


def _pairs(
    gazetteer: Gazetteer, phrases: Phrases, at: Indices, qualifier_at: Indices
) -> tuple[Indices, Indices, Indices]:
    """A row for each reading of a phrase that lies within a reading of its qualifier."""
    name, qualifier = phrases.name[at], phrases.name[qualifier_at]
    count = np.minimum(gazetteer.qualifiers[qualifier], phrases.readings[qualifier_at])
    phrase, outer = ranges(qualifier, count)
    pair, inner = ranges(name[phrase], phrases.readings[at[phrase]])
    place, holder = gazetteer.place[inner], gazetteer.place[outer][pair]
    within = gazetteer.holds(holder, place)
    cities = np.flatnonzero(~gazetteer.is_region(holder) & ~gazetteer.is_region(place))
    km = gazetteer.km_between(place[cities], holder[cities]) - gazetteer.radius_km[holder[cities]]
    within[cities] = km <= BEYOND_CITY_KM
    rows = np.flatnonzero(within)
    phrase, place, holder = phrase[pair[rows]], place[rows], holder[rows]
    # A place does not hold itself, but a country can be named twice: "Puerto Rico, USA".
    renamed = (gazetteer.kind[place] == Kind.COUNTRY) & (name != qualifier)[phrase]
    kept = (place != holder) | renamed
    return at[phrase[kept]], inner[rows[kept]], outer[pair[rows[kept]]]


def _doubtful(phrases: Phrases) -> Flags:
    """Names that are probably words, or the ends of other names: "Hidden Springs, TX"."""
    attached = (phrases.before == Gap.NONE) & (previous(phrases.role) <= Role.WORD)
    own_clause = ~attached & ((phrases.after == Gap.COMMA) | (phrases.before >= Gap.COMMA))
    is_word = (phrases.role == Role.WORD) | (phrases.role == Role.CODE)
    return (is_word & ~own_clause) | (attached & (phrases.word_count == 1))
