"""Reads free text that is more than one name: "born in Houston, now Brooklyn NY 🗽"."""

import math
from functools import cache

import msgspec

from tagdrift.geo.gazetteer import ABROAD, TOO_LARGE, Gazetteer, Kind, Meaning
from tagdrift.geo.phrases import NUMBER, cut
from tagdrift.geo.regions import EARTH_RADIUS_KM, NO_COUNTY
from tagdrift.geo.us import tree

# Local names, since looking a member up on its enum costs more than the rule that uses it.
UNKNOWN, FILLER, COMMA, BREAK, WHEN, CITY, STATE, USA, FOREIGN, ZIP = Kind

LONGEST_NAME_WORDS = 6
LONGEST_CODE = 3
SAME_AREA_KM = 100
DENIED = -9  # the recency of "not Houston"

_CLAUSE_ENDS = frozenset({COMMA, BREAK, USA, ZIP})


class Mention(msgspec.Struct, gc=False):
    """A place that the text names, over phrases `first` to `last`."""

    county: int
    first: int
    last: int
    recency: int
    city: Meaning | None = None  # set while it is a bare name that a qualifier could overturn


class Sentence:
    """One text, cut into its longest known phrases and read from left to right."""

    __slots__ = ("_gazetteer", "_meanings", "_mentions", "_phrases", "_recency", "_settled")

    def __init__(self, gazetteer: Gazetteer, words: list[str]) -> None:
        self._gazetteer = gazetteer
        self._mentions: list[Mention] = []
        self._recency = 0  # what the next place will get
        self._settled = 0  # phrases up to here belong to a "City, State" already
        self._phrases, self._meanings = cut(gazetteer, words)

    def county(self) -> int:
        """Where the author is now: a county, NO_COUNTY, ABROAD or TOO_LARGE."""
        for at, meaning in enumerate(self._meanings):
            if meaning.kind in _RULES and at > self._settled:
                _RULES[meaning.kind](self, at, meaning)
        if not self._mentions:
            return NO_COUNTY
        best = self._mentions[0] if len(self._mentions) == 1 else _likeliest(self._mentions)
        moved_somewhere_unknown = best is not None and best.recency < 0 < self._recency
        if best is None or best.recency == DENIED or moved_somewhere_unknown:
            return NO_COUNTY
        return best.county

    def _when(self, at: int, when: Meaning) -> None:
        last = self._mentions[-1] if self._mentions else None
        ends_clause = self._meanings[at + 1].kind in (COMMA, BREAK)
        if last and when.follows and (last.last == at - 1 or ends_clause):
            last.recency = when.recency
        elif self._recency != DENIED:
            self._recency = when.recency

    def _city(self, at: int, city: Meaning) -> None:
        if not (city.distinctive or self._stands_alone(at)):
            return
        doubtful = city.namesakes_abroad or not city.distinctive
        if doubtful and self._has_strange_qualifier(at, city):
            return
        district = self._qualified(at)
        within = district and district.city and not district.city.distinctive  # "Ridgewood, Queens"
        self._add(city.county, district.first if district and within else at, at, city)

    def _state(self, at: int, state: Meaning) -> None:
        if not state.distinctive and self._meanings[at + 1].kind not in _CLAUSE_ENDS:
            self._state_or_word(at, state)
            return
        if (self._town_before if at > 1 else self._town_after)(at, state.state):
            return
        before = self._qualified(at)
        if before and before.city and before.city.state == state.state:
            self._settle(before.county, before.first, at)  # "Philly, PA"
        elif state.county != NO_COUNTY and self._means_its_city(at, state):
            self._add(state.county, at, at, state)
        elif before and before.city and before.city.kind is CITY:
            self._add(TOO_LARGE, before.first, at)  # "Fresno, Maine" is not in California
        elif not (before and before.county >= 0):
            self._add(TOO_LARGE, at, at)

    def _state_or_word(self, at: int, state: Meaning) -> None:
        """A code such as "ME" or "LA" in mid-clause, where it may be just a word."""
        follows_a_place = self._meanings[at - 1].kind in (COMMA, CITY)
        may_qualify = follows_a_place and self._phrases[at] not in ("in", "or")
        if may_qualify and self._town_before(at, state.state):
            return  # "Portland, ME lobster country"
        if state.county != NO_COUNTY:
            self._city(at, state)  # "LA born"

    def _foreign(self, at: int, _: Meaning) -> None:
        before = self._qualified(at)
        if before and before.city:
            self._add(ABROAD, before.first, at)  # "Toledo, Spain"
        elif self._stands_alone(at):
            self._add(ABROAD, at, at)

    def _zip(self, at: int, code: Meaning) -> None:
        before = self._qualified(at)
        if before and self._meanings[before.last].state == code.state:
            self._settle(code.county, before.first, at)
        elif all(other is NUMBER or other.kind in _CLAUSE_ENDS for other in self._meanings):
            self._add(code.county, at, at)  # other countries have five digits too

    def _town_before(self, at: int, state: str) -> bool:
        """Take the longest run of phrases before a state that names a town in it."""
        meanings, last = self._meanings, at - 1
        while last > self._settled and meanings[last].kind in (COMMA, BREAK):
            last -= 1
        comma = meanings[last + 1].kind is COMMA
        if meanings[last + 1].kind is BREAK and (last > 1 or meanings[last].kind is not UNKNOWN):
            return False  # "Houston / MS" is two places
        towns, name, found = self._gazetteer.towns[state], "", None
        for first in range(last, max(self._settled, last - LONGEST_NAME_WORDS), -1):
            if meanings[first].kind in (COMMA, BREAK):
                break
            name = self._phrases[first].replace(" ", "") + name
            if name not in towns:
                if not found and meanings[first].kind is CITY and meanings[first].state == state:
                    found = meanings[first].county, first  # "Napa Valley, CA"
                continue
            if name in self._gazetteer.ordinary:  # "West, Texas", but not "West Texas"
                trusted = comma and meanings[first - 1].kind in (COMMA, BREAK, WHEN)
            else:  # not the "Valley" of "Hidden Valley, TX"
                trusted = first < last or meanings[first].kind in (CITY, STATE, FOREIGN)
                trusted = trusted or meanings[first - 1].kind is not UNKNOWN
            if trusted:
                found = towns[name], first
        if found:
            self._settle(*found, at)
        return found is not None

    def _town_after(self, at: int, state: str) -> bool:
        """The whole text is "Maine, Portland"."""
        if self._meanings[2].kind is not COMMA:
            return False
        name = "".join(self._phrases[3:]).replace(" ", "")
        county = self._gazetteer.towns[state].get(name)
        if county is None or name in self._gazetteer.ordinary:
            return False
        if self._meanings[3].kind in (STATE, FOREIGN):
            return False
        self._settle(county, at, len(self._phrases) - 1)
        return True

    def _means_its_city(self, at: int, state: Meaning) -> bool:
        """Alone, "New York" is the city; in "Smalltown, New York" or "TX / New York" it is not."""
        meanings = self._meanings
        if state.state == "DC":
            return True
        if meanings[at - 1].kind is COMMA and meanings[at - 2].kind is UNKNOWN:
            return False
        if meanings[at - 1].kind is UNKNOWN and not state.distinctive:
            return False
        return not any(
            other.kind is USA or (other.kind is STATE and other.county == NO_COUNTY)
            for other in meanings[max(at - 2, 0) : at + 3]
        )

    def _has_strange_qualifier(self, at: int, city: Meaning) -> bool:
        """As in "Boston, Lincolnshire", "San Jose CR" and "San Antonio de Padua"."""
        if self._meanings[at + 1].kind is COMMA:
            return self._is_strange(at + 2) and self._meanings[at + 2].state != city.state
        return self._is_strange(at + 1) and len(self._phrases[at + 1]) <= LONGEST_CODE

    def _stands_alone(self, at: int) -> bool:
        return not (self._is_strange(at - 1) or self._is_strange(at + 1))

    def _is_strange(self, at: int) -> bool:
        """An unknown word, or a state's code used as a word: the "de" of "Mesa de Otay"."""
        meaning = self._meanings[at]
        if meaning.kind is STATE and not meaning.distinctive and self._phrases[at] != "in":
            return self._meanings[at + 1].kind is UNKNOWN
        return meaning.kind is UNKNOWN

    def _qualified(self, at: int) -> Mention | None:
        """The place that the phrase `at` comes straight after, or after one comma."""
        previous = at - 2 if self._meanings[at - 1].kind is COMMA else at - 1
        if self._mentions and self._mentions[-1].last == previous:
            return self._mentions[-1]
        return None

    def _settle(self, county: int, first: int, last: int) -> None:
        district = self._qualified(first)
        if district and district.city and not district.city.distinctive:
            first = district.first
        self._add(county, first, last)
        self._settled = last

    def _add(self, county: int, first: int, last: int, city: Meaning | None = None) -> None:
        """Note a place, in the stead of any that were read from the same phrases."""
        recency, self._recency = self._recency, 0
        while self._mentions and self._mentions[-1].last >= first:
            recency = self._mentions.pop().recency or recency
        self._mentions.append(Mention(county, first, last, recency, city))


_RULES = {
    WHEN: Sentence._when,
    CITY: Sentence._city,
    STATE: Sentence._state,
    FOREIGN: Sentence._foreign,
    ZIP: Sentence._zip,
}


def _likeliest(mentions: list[Mention]) -> Mention | None:
    """The most recent place: a route's end, or the head of a list that keeps to one area."""
    recency = max(mention.recency for mention in mentions)
    latest = [mention for mention in mentions if mention.recency == recency]
    if recency > 0:
        return latest[-1]
    towns = [mention for mention in latest if mention.county >= 0]
    if not towns or (latest[0].county == ABROAD and towns[0].city):
        return latest[0]  # "Costa Rica, San Jose"
    head, *others = (_centres_km()[town.county] for town in towns)
    if any(math.dist(head, other) > SAME_AREA_KM for other in others):
        return None  # "NYC / LA" is a guess
    return towns[0]


@cache
def _centres_km() -> list[list[float]]:
    """In three dimensions, where one distance is far quicker to take than by numpy."""
    return (EARTH_RADIUS_KM * tree().vectors).tolist()
