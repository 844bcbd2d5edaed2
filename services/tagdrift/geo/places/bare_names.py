"""Names with no qualifier: "Houston" has a clear owner, and "Springfield" only a country."""

import numpy as np
from numpy.typing import NDArray

from tagdrift.geo.places.gazetteer import NOWHERE, Flags, Gazetteer, Indices, Kind, Role, Standing
from tagdrift.geo.places.groups import following, heaviest, previous, ranges
from tagdrift.geo.places.phrases import Gap, Phrases
from tagdrift.geo.places.prior import Prior

# Authors from which a name is known by itself, and from which it is known among other words.
LEAST_KNOWN = 3_000
LEAST_FAMOUS = 100_000
# The share of a name's weight with which one place owns it, and with which it has no rivals.
OWNING_SHARE = 2 / 3
SOLE_SHARE = 0.85
# Where a region is expected, one that usually goes by the name is favoured by this much.
USUAL_FIT, EXPECTED_FACTOR = 0.9, 10


def bare_names(
    gazetteer: Gazetteer, prior: Prior, phrases: Phrases, free: Flags
) -> tuple[Indices, Indices, Flags]:
    """Those of the `free` phrases that name a place, their places, and which are weak.

    A weak name is that of a small town, or of several places.
    """
    expects_region = _expects_region(gazetteer, phrases, free)
    at = np.flatnonzero(free & ((phrases.standing > 0) | expects_region))
    phrase, reading = ranges(phrases.name[at], phrases.readings[at])
    stands = gazetteer.standing[reading] > Standing.QUALIFIED
    expected = ~stands & expects_region[at[phrase]] & (gazetteer.fit[reading] >= USUAL_FIT)
    expected &= gazetteer.is_region(gazetteer.place[reading])
    rows = np.flatnonzero(stands | expected)
    phrase, reading = phrase[rows], reading[rows]
    weights = prior.weights(reading) * np.where(expected[rows], EXPECTED_FACTOR, 1)
    best = heaviest(phrase, weights)
    place, share = _owners(gazetteer, phrase, gazetteer.place[reading], weights, best)
    at, reading = at[phrase[best]], reading[best]

    authors = prior.authors(reading)
    known = authors >= LEAST_KNOWN
    weak = (share < OWNING_SHARE) | ((authors < LEAST_FAMOUS) & ~gazetteer.is_region(place))
    strange = free & (phrases.role <= Role.WORD)
    strange[at[known]] = False
    crowded = _crowded(phrases, strange)[at] & (gazetteer.standing[reading] < Standing.ANYWHERE)
    # Among unknown words a weak name is a person's, or a word, unless it is part of an address.
    among_strange = np.bincount(phrases.text, strange)[phrases.text[at]] > 0
    among_strange &= phrases.word_count[at] == 1
    in_address = (phrases.before[at] == Gap.COMMA) | (phrases.after[at] == Gap.COMMA)
    doubted = crowded | (weak & among_strange & ~(in_address & (share >= SOLE_SHARE)))
    sure = known & ~doubted
    return at[sure], place[sure], weak[sure]


def _expects_region(gazetteer: Gazetteer, phrases: Phrases, free: Flags) -> Flags:
    """As in "Smalltown, New York" and "TX / LA", whatever the last name means by itself."""
    after_name = (phrases.before == Gap.COMMA) & (previous(phrases.role) <= Role.WORD)
    after_name &= (phrases.role == Role.NAME) | (phrases.after >= Gap.COMMA)
    is_state = gazetteer.kind[gazetteer.place[phrases.name]] == Kind.STATE
    is_state &= free & (gazetteer.standing[phrases.name] > 0) & ~phrases.is_last
    return after_name | (previous(is_state) & (phrases.before == Gap.BREAK))


def _owners(
    gazetteer: Gazetteer,
    phrase: Indices,
    places: NDArray[np.uint32],
    weights: NDArray[np.floating],
    best: Indices,
) -> tuple[Indices, NDArray[np.floating]]:
    """The place that owns each name, else the country that does; and the best place's share."""
    group = (phrase != previous(phrase, -1)).cumsum() - 1
    total = np.bincount(group, weights)
    share = weights[best] / total
    country = gazetteer.country(places)
    in_country = np.bincount(group, weights * (country == country[best][group]))
    else_country = np.where(in_country >= OWNING_SHARE * total, country[best], NOWHERE)
    return np.where(share >= OWNING_SHARE, places[best], else_country), share


def _crowded(phrases: Phrases, strange: Flags) -> Flags:
    """Phrases whose neighbours suggest that they are not a place here."""
    role, touches_next = phrases.role, phrases.after == Gap.NONE
    is_code = role == Role.CODE
    # A code in mid-clause belongs to what follows it: "Mesa de Otay".
    strange = strange | (is_code & touches_next & following(strange))
    by_strange = (touches_next & following(strange)) | previous(touches_next & strange)
    by_name = touches_next & following(role <= Role.ZIP)  # "Co Antrim"
    by_name |= previous(touches_next & (role <= Role.WORD))
    in_company = ~phrases.is_last | previous(~phrases.is_last)  # "75001 Paris"
    return by_strange | (is_code & by_name) | ((role == Role.ZIP) & in_company)
