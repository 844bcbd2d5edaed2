"""Which place a text says that its author is in: "born in Houston, now Brooklyn NY 🗽"."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tagdrift.geo.places.gazetteer import NOWHERE, UNKNOWN, Flags, Gazetteer, Indices, Kind, Role
from tagdrift.geo.places.groups import following, heaviest, previous, ranges
from tagdrift.geo.places.mentions import Mentions, find_mentions
from tagdrift.geo.places.phrases import Gap, Phrases, cut, look_up
from tagdrift.geo.places.prior import Prior
from tagdrift.geo.places.qualified_names import before_qualifiers
from tagdrift.geo.places.words import split, whole_keys

SAME_AREA_KM = 100
DENIED = -9  # the recency of "not Houston"


class Parsed(NamedTuple):
    """By text."""

    place: Indices
    numbers: Indices  # two or more may be coordinates


def parse(gazetteer: Gazetteer, prior: Prior, texts: Sequence[str]) -> Parsed:
    """The most recent place of each text: a route's end, or the head of a list."""
    phrases = cut(gazetteer, texts)
    mentions = find_mentions(gazetteer, prior, phrases)
    at = np.flatnonzero(mentions.place)
    text, place = phrases.text[at], mentions.place[at]
    recency, moved_on = _recencies(gazetteer, phrases, mentions)

    weak, qualified = mentions.weak[at], mentions.qualified[at]
    is_town = ~gazetteer.is_region(place)
    on_map = prior.touches_map[gazetteer.country(place)]

    def any_in_text(flags: Flags) -> Flags:
        return np.bincount(text[flags], minlength=len(texts))[text] > 0

    latest = np.full(len(texts), DENIED)
    np.maximum.at(latest, text, recency)
    left = (recency == latest[text]) & (recency != DENIED) & ~((recency < 0) & moved_on[text])
    left &= (recency <= 0) | (text != following(text, -1)) | ~following(left)
    left &= ~weak | ~any_in_text(
        left & ~weak & (gazetteer.kind[place] > Kind.COUNTRY)
    )  # "Chicago - Lakeview"
    # "Austin, TX / Monterrey" is on a map of the US, but "Costa Rica / San Jose" need not be.
    leads = qualified | (text != previous(text, -1))
    left &= on_map | ~any_in_text(left & on_map & is_town & leads)
    return Parsed(_agreed(gazetteer, text[left], place[left], len(texts)), phrases.numbers)


def parse_strictly(gazetteer: Gazetteer, prior: Prior, texts: Sequence[str]) -> Parsed:
    """The rule of Ruiz et al. (2013): all of the text is "City, State", and the state has it.

    Outside the US a country serves as well as a state.
    """
    phrases = cut(gazetteer, texts)
    reading, qualifier = before_qualifiers(gazetteer, prior, phrases)
    words = split(texts, gazetteer.letter, gazetteer.letter_class)
    word_counts = np.diff(np.flatnonzero(words.is_end), prepend=-1) - 1
    at = np.flatnonzero((reading != UNKNOWN) & (phrases.after == Gap.COMMA))
    text, town = phrases.text[at], gazetteer.place[reading[at]]
    region = gazetteer.place[qualifier[at]]
    whole = phrases.word_count[at] + 1 + phrases.word_count[at + 1] == word_counts[text]
    whole &= np.array(["," in each for each in texts])[text]  # not a dash or a bracket
    official = gazetteer.official[reading[at]] & (gazetteer.kind[town] == Kind.TOWN)
    kind = gazetteer.kind[region]
    holds = (kind < Kind.TOWN) & (gazetteer.country_code.take(region, mode="clip") != "US")
    rows = whole & official & (holds | (kind == Kind.STATE))
    place = np.zeros(len(texts), np.intp)
    place[text[rows]] = town[rows]
    return Parsed(place, np.zeros_like(place))


def parse_countries(gazetteer: Gazetteer, prior: Prior, texts: Sequence[str]) -> Parsed:
    """For a column of countries, in which "Georgia", "IN" and "CA" are no US states."""
    place = gazetteer.country(parse(gazetteer, prior, texts).place)
    name = look_up(gazetteer, whole_keys(split(texts, gazetteer.letter, gazetteer.letter_class)))
    text, reading = ranges(name, gazetteer.qualifiers[name].astype(np.intp))
    rows = np.flatnonzero(gazetteer.kind[gazetteer.place[reading]] == Kind.COUNTRY)
    best = rows[heaviest(text[rows], prior.weights(reading[rows]))]
    place[text[best]] = gazetteer.place[reading[best]]
    return Parsed(place, np.zeros_like(place))


def _recencies(gazetteer: Gazetteer, phrases: Phrases, mentions: Mentions) -> tuple[Indices, Flags]:
    """Each mention's recency, and whether each text's author has moved on to an unknown place."""
    is_when = phrases.role >= Role.BEFORE
    at = np.flatnonzero(is_when | (mentions.place != NOWHERE))
    is_when, text = is_when[at], phrases.text[at]
    recency = gazetteer.recency[phrases.name[at]].astype(np.intp) * is_when
    same_text = text == previous(text, -1)

    # "Houston born" and "Houston, born and bred" speak of the place before them.
    ends_mention = (mentions.place != NOWHERE) | previous(mentions.qualified)
    adjoins = previous(ends_mention)[at] & (phrases.before[at] == Gap.NONE)
    follows = (phrases.role[at] == Role.BESIDE) & same_text & previous(~is_when)
    follows &= adjoins | (phrases.after[at] >= Gap.COMMA)
    leading = recency * ~follows
    leading[same_text & (previous(leading) == DENIED) & is_when] = DENIED  # "not from Houston"
    of_mention = np.where(following(follows), following(recency), previous(leading) * same_text)
    moved_on = np.zeros(len(phrases.numbers), bool)
    moved_on[text[(leading > 0) & ~following(same_text)]] = True
    return of_mention[~is_when], moved_on


def _agreed(gazetteer: Gazetteer, text: Indices, place: Indices, text_count: int) -> Indices:
    """Each text's first place of the smallest kind, or else a region that has all its places."""
    agreed = np.zeros(text_count, np.intp)
    first = heaviest(text, gazetteer.kind[place])
    agreed[text[first]] = place[first]
    others = np.flatnonzero(place != agreed[text])
    text, place, chosen = text[others], place[others], agreed[text[others]]

    # A town outweighs another state of its country: "Houston / MS".
    beside_town = (gazetteer.country(place) == gazetteer.country(chosen)) & ~gazetteer.is_region(
        chosen
    )
    agrees = np.where(
        gazetteer.is_region(place),
        beside_town | gazetteer.holds(place, chosen),
        gazetteer.km_between(place, chosen) <= SAME_AREA_KM,
    )
    text, place, chosen = text[~agrees], place[~agrees], chosen[~agrees]
    agreed[text] = NOWHERE
    for regions in gazetteer.regions:
        apart = text[regions[place] != regions[chosen]]
        shared = (regions[chosen] != NOWHERE) & ~np.isin(text, apart)
        agreed[text[shared]] = regions[chosen[shared]]
    return agreed
