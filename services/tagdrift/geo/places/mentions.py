"""Finds the places that texts mention: "Brooklyn NY" is one mention, and "NYC / LA" is two."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagdrift.geo.places.gazetteer import NOWHERE, Flags, Gazetteer, Indices, Kind, Role, Standing
from tagdrift.geo.places.groups import following, heaviest, previous, ranges
from tagdrift.geo.places.phrases import Gap, Phrases
from tagdrift.geo.places.prior import Prior

BEYOND_CITY_KM = 10  # from its edge, for "Ridgewood, Queens"
# Authors from which a name is known by itself, and is trusted in doubtful company.
LEAST_KNOWN = 3_000
LEAST_TRUSTED = 12_000
LEAST_FAMOUS = 100_000
LEAST_WITH_ONLY_A_COUNTRY = 300
# The part of all who might write a name that one place must have.
OWNING_SHARE = 0.6
SOLE_SHARE = 0.85
SHARE_OF_ITS_COUNTRY = 0.5
SHARE_AFTER_ITS_REGION = 0.1
# Where a region is expected, one that is usually known by this name is favoured by this much.
FULL_FIT, AS_REGION_FACTOR = 0.9, 10


class Mentions(NamedTuple):
    """By phrase."""

    place: Indices  # at the phrase that names a mention; NOWHERE at the others
    weak: Flags  # the bare name of a small town, or of several
    qualified: Flags  # the next phrase is a place that holds this one
    reading: Indices  # of a qualified phrase
    qualifier: Indices  # and the reading of that next phrase


def find_mentions(gazetteer: Gazetteer, prior: Prior, phrases: Phrases) -> Mentions:
    finder = _Finder(gazetteer, prior, phrases)
    reading, qualifier = finder.before_qualifiers()
    qualified = reading > 0
    is_qualifier = previous(qualified)
    place = gazetteer.place[reading].astype(np.intp)

    at, towns = finder.after_regions(~qualified & ~is_qualifier)
    place[at] = towns
    place[is_qualifier] = NOWHERE
    is_qualifier[at - 1] = True

    at, bare, is_weak = finder.bare_names((place != NOWHERE) | is_qualifier)
    place[at] = bare
    weak = np.zeros(len(place), bool)
    weak[at] = is_weak
    is_region = gazetteer.is_region(place) & ~weak
    # "Fresno, Maine" is not in California, nor "Coastal Bend Texas" in Oregon.
    joined = (phrases.after == Gap.COMMA) | (weak & (phrases.after < Gap.COMMA))
    country = gazetteer.country(place)
    plausible = weak | (following(country) == country) | (following(country) == following(place))
    overruled = ~is_region & following(is_region) & joined & plausible
    place[at[overruled[at]]] = NOWHERE
    return Mentions(place, weak, qualified, reading, qualifier)


class _Finder:
    def __init__(self, gazetteer: Gazetteer, prior: Prior, phrases: Phrases) -> None:
        self._gazetteer, self._prior, self._phrases = gazetteer, prior, phrases
        self._readings = gazetteer.readings[phrases.name].astype(np.intp)
        self._readings[phrases.role > Role.ZIP] = 0
        self._qualifiers = np.minimum(gazetteer.qualifiers[phrases.name], self._readings)
        self._standing = gazetteer.best_standing[phrases.name]
        self._same_text = phrases.text == following(phrases.text, -1)

    def before_qualifiers(self) -> tuple[Indices, Indices]:
        """For "Paris, TX": at the first phrase, its reading and that of the second."""
        gazetteer, phrases = self._gazetteer, self._phrases
        # "Niterói / RJ" is one place, but "Houston / MS" is two.
        joined = (phrases.after < Gap.BREAK) | (self._standing < Standing.ANYWHERE)
        at = np.flatnonzero(joined & self._same_text)
        at, inner, outer = self._pairs(at, at + 1)
        # A whole country has a town of almost any name: "Earth, USA", "Springfield, USA".
        vague = gazetteer.kind[gazetteer.place[outer]] == Kind.COUNTRY
        doubtful = self._doubtful()[at] | (vague & (phrases.role[at] == Role.WORD))
        least = np.maximum(doubtful * LEAST_TRUSTED, vague * LEAST_WITH_ONLY_A_COUNTRY)
        trusted = self._prior.authors(inner) >= least
        at, inner, outer, vague = at[trusted], inner[trusted], outer[trusted], vague[trusted]
        weights = self._prior.weights(inner) * gazetteer.fit[outer]
        best = heaviest(at, weights)
        clear = weights[best] >= SHARE_OF_ITS_COUNTRY * np.bincount(at, weights)[at[best]]
        best = best[clear | ~vague[best]]
        reading, qualifier = np.zeros((2, len(phrases.name)), np.intp)
        reading[at[best]], qualifier[at[best]] = inner[best], outer[best]

        # In mid-clause a code is just a word, as in "Columbus in Ohio".
        goes_on = (reading > 0) | following(phrases.role == Role.ZIP)
        mid_clause = (phrases.before < Gap.COMMA) & (phrases.after < Gap.COMMA) & ~goes_on
        reading[following((phrases.role == Role.CODE) & mid_clause)] = 0
        return reading, qualifier

    def after_regions(self, free: Flags) -> tuple[Indices, Indices]:
        """The phrases, and places, that are as in "Maine, Portland" and "東京都渋谷区"."""
        gazetteer, role = self._gazetteer, self._phrases.role
        fits = ((role == Role.NAME) & (previous(role) == Role.NAME)) | (role == Role.ZIP)
        at = np.flatnonzero(free & fits & previous(self._same_text) & (self._standing > 0))
        at, inner, outer = self._pairs(at, at - 1)
        weights = self._prior.weights(inner)
        group, namesakes = ranges(self._phrases.name[at], self._readings[at])
        totals = np.bincount(group, self._prior.weights(namesakes), len(at))
        likely = weights >= SHARE_AFTER_ITS_REGION * totals
        kind = gazetteer.kind[gazetteer.place[outer]]
        likely &= (kind < Kind.TOWN) & ((kind > Kind.COUNTRY) | (weights >= LEAST_KNOWN))
        at, inner = at[likely], inner[likely]
        best = heaviest(at, weights[likely])
        return at[best], gazetteer.place[inner[best]].astype(np.intp)

    def bare_names(self, taken: Flags) -> tuple[Indices, Indices, Flags]:
        """The phrases, and places, that are known without a qualifier, and which are weak."""
        gazetteer, phrases = self._gazetteer, self._phrases
        is_name = phrases.role <= Role.WORD
        # In "Smalltown, New York" it is the state, whatever the name means by itself.
        as_region = (phrases.before == Gap.COMMA) & previous(is_name)
        as_region &= (phrases.role == Role.NAME) | (phrases.after >= Gap.COMMA)
        is_state = gazetteer.kind[gazetteer.place[phrases.name]] == Kind.STATE
        is_state &= (self._standing > 0) & (gazetteer.standing[phrases.name] > 0) & ~taken
        as_region |= previous(is_state & self._same_text) & (phrases.before == Gap.BREAK)  # "TX/LA"
        at = np.flatnonzero(~taken & ((self._standing > 0) | as_region) & (self._readings > 0))

        group, reading = ranges(phrases.name[at], self._readings[at])
        counts = gazetteer.standing[reading] > Standing.QUALIFIED
        regions = gazetteer.is_region(gazetteer.place[reading]) & as_region[at][group]
        regions &= ~counts & (gazetteer.fit[reading] >= FULL_FIT)
        rows = np.flatnonzero(counts | regions)
        group, reading = group[rows], reading[rows]
        weights = self._prior.weights(reading) * np.where(regions[rows], AS_REGION_FACTOR, 1)
        best = heaviest(group, weights)
        place, share = self._owners(group, reading, weights, best)
        at, reading = at[group[best]], reading[best]

        authors = self._prior.authors(reading)
        strange = is_name & ~taken
        strange[at[authors >= LEAST_KNOWN]] = False
        needs_room = gazetteer.standing[reading] < Standing.ANYWHERE
        doubted = self._crowded(strange)[at] & needs_room
        # "Smalltown, Unknownshire" is unlikely to be the Smalltown that we know.
        unknown_region = following(strange) & (phrases.after == Gap.COMMA)
        doubted |= unknown_region[at] & (authors < LEAST_FAMOUS) & (share < SOLE_SHARE)
        sure = ~doubted & ((authors >= LEAST_KNOWN) | (phrases.role[at] == Role.ZIP))
        weak = (share < OWNING_SHARE) | ((authors < LEAST_FAMOUS) & ~gazetteer.is_region(place))
        return at[sure], place[sure], weak[sure]

    def _pairs(self, at: Indices, qualifier_at: Indices) -> tuple[Indices, Indices, Indices]:
        """Every reading of each phrase that lies within a reading of its qualifier."""
        gazetteer, name = self._gazetteer, self._phrases.name
        pair, outer = ranges(name[qualifier_at], self._qualifiers[qualifier_at])
        at = at[pair]
        pair, inner = ranges(name[at], self._readings[at])
        holder = gazetteer.place[outer]
        a, b = gazetteer.place[inner], holder[pair]
        within = gazetteer.holds(b, a)
        cities = np.flatnonzero(~gazetteer.is_region(holder)[pair] & ~gazetteer.is_region(a))
        km = gazetteer.km_between(a[cities], b[cities]) - gazetteer.radius_km[b[cities]]
        within[cities] = km <= BEYOND_CITY_KM
        rows = np.flatnonzero(within & (a != b))
        return at[pair[rows]], inner[rows], outer[pair[rows]]

    def _doubtful(self) -> Flags:
        """Names that are probably words, or the ends of other names: "Hidden Valley, TX"."""
        phrases = self._phrases
        attached = (phrases.before == Gap.NONE) & (previous(phrases.role) <= Role.WORD)
        own_clause = ~attached & ((phrases.after == Gap.COMMA) | (phrases.before >= Gap.COMMA))
        is_word = (phrases.role == Role.WORD) | (phrases.role == Role.CODE)
        return (is_word & ~own_clause) | (attached & (phrases.word_count == 1))

    def _owners(
        self, group: Indices, reading: Indices, weights: NDArray[np.floating], best: Indices
    ) -> tuple[Indices, NDArray[np.floating]]:
        """The place that owns each name, else the country that does; and the best one's share."""
        gazetteer = self._gazetteer
        group = (group != previous(group, -1)).cumsum() - 1
        total = np.bincount(group, weights)
        share = weights[best] / total
        country = gazetteer.country(gazetteer.place[reading])
        in_country = np.bincount(group, weights * (country == country[best][group]))
        else_country = np.where(in_country >= OWNING_SHARE * total, country[best], NOWHERE)
        place = np.where(share >= OWNING_SHARE, gazetteer.place[reading[best]], else_country)
        return place, share

    def _crowded(self, strange: Flags) -> Flags:
        """Phrases whose neighbours suggest that they are not a place here."""
        phrases = self._phrases
        role, touches_next = phrases.role, phrases.after == Gap.NONE
        # A code in mid-clause belongs to what follows it: "Mesa de Otay".
        strange = strange | ((role == Role.CODE) & touches_next & following(strange))
        crowded = (touches_next & following(strange)) | previous(touches_next & strange)
        is_name = role <= Role.ZIP
        touches_name = (touches_next & following(is_name)) | previous(touches_next & is_name)
        in_company = self._same_text | previous(self._same_text)  # "75001 Paris"
        return crowded | ((role == Role.CODE) & touches_name) | ((role == Role.ZIP) & in_company)
