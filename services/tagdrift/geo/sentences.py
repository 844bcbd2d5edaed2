"""Reads free text that is more than one name: "born in Houston, now Brooklyn NY 🗽"."""

import msgspec

from tagdrift.geo.gazetteer import ABROAD, TOO_LARGE, Gazetteer, Kind, Meaning
from tagdrift.geo.regions import NO_COUNTY

# Local names, since looking a member up on its enum costs more than the rule that uses it.
UNKNOWN, FILLER, COMMA, BREAK, WHEN, CITY, STATE, USA, FOREIGN, FOREIGN_CODE, ZIP = Kind

LONGEST_NAME_WORDS = 6
DENIED = -9  # the recency of "not Houston"

_UNKNOWN, _NUMBER, _EDGE = Meaning(UNKNOWN), Meaning(FILLER), Meaning(BREAK)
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
        self._phrases, self._meanings = _cut(gazetteer, words)

    def county(self) -> int:
        """Where the author is now: a county, NO_COUNTY, ABROAD or TOO_LARGE."""
        for at, meaning in enumerate(self._meanings):
            rule = _RULES.get(meaning.kind)
            if rule:
                rule(self, at, meaning)
        if not self._mentions:
            return NO_COUNTY
        best = max(self._mentions, key=_preference)
        moved_somewhere_unknown = best.recency < 0 < self._recency
        return NO_COUNTY if moved_somewhere_unknown or best.recency == DENIED else best.county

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
        if doubtful and self._meanings[at + 1].kind is COMMA and self._meanings[at + 2] is _UNKNOWN:
            return  # "Boston, Lincolnshire"
        district = self._qualified(at)
        within = district and district.city and not district.city.distinctive  # "Ridgewood, Queens"
        self._add(city.county, district.first if district and within else at, at, city)

    def _state(self, at: int, state: Meaning) -> None:
        if not state.distinctive and self._meanings[at + 1].kind not in _CLAUSE_ENDS:
            if state.county != NO_COUNTY:
                self._city(at, state)  # "LA born"
            return  # "hope in God"
        if self._town_before(at, state.state) or self._town_after(at, state.state):
            return
        before = self._qualified(at)
        if before and before.city and before.city.state == state.state:
            self._settle(before.county, before.first, at)  # "Philly, PA"
        elif state.county != NO_COUNTY and self._means_its_city(at, state):
            self._add(state.county, at, at, state)
        elif before and before.city:
            self._add(TOO_LARGE, before.first, at)  # "Fresno, Maine" is not in California
        elif not (before and before.county >= 0):
            self._add(TOO_LARGE, at, at)

    def _usa(self, at: int, _: Meaning) -> None:
        self._town_before(at, "US")

    def _foreign(self, at: int, foreign: Meaning) -> None:
        before = self._qualified(at)
        if before and before.city:
            if foreign.kind is FOREIGN or self._stands_alone(at):
                self._add(ABROAD, before.first, at)  # "Toledo, Spain"
        elif foreign.kind is FOREIGN and self._stands_alone(at):
            self._add(ABROAD, at, at)

    def _zip(self, at: int, code: Meaning) -> None:
        before = self._qualified(at)
        if before and self._meanings[before.last].state == code.state:
            self._settle(code.county, before.first, at)
        elif all(meaning is code or meaning.kind in _CLAUSE_ENDS for meaning in self._meanings):
            self._add(code.county, at, at)  # other countries have five digits too

    def _town_before(self, at: int, state: str) -> bool:
        """Take the longest run of phrases before a state that names a town in it."""
        meanings, last = self._meanings, at - 1
        while last > self._settled and meanings[last].kind in (COMMA, BREAK):
            last -= 1
        comma = meanings[last + 1].kind is COMMA
        if meanings[last + 1].kind is BREAK and meanings[last].distinctive:
            return False  # "Houston / MS" is two places
        towns, name, found = self._gazetteer.towns[state], "", None
        for first in range(last, max(self._settled, last - LONGEST_NAME_WORDS), -1):
            if meanings[first].kind in (COMMA, BREAK):
                break
            name = self._phrases[first].replace(" ", "") + name
            if name not in towns:
                continue
            if name in self._gazetteer.ordinary:  # "West, Texas", but not "West Texas"
                trusted = comma and meanings[first - 1].kind in (COMMA, BREAK, WHEN)
            else:  # not the "Valley" of "Hidden Valley, TX"
                trusted = first < last or meanings[first].kind is CITY
                trusted = trusted or meanings[first - 1] is not _UNKNOWN
            if trusted:
                found = towns[name], first
        if found:
            self._settle(*found, at)
        return found is not None

    def _town_after(self, at: int, state: str) -> bool:
        """The whole text is "Maine, Portland"."""
        if at != 1 or self._meanings[2].kind is not COMMA:
            return False
        name = "".join(self._phrases[3:]).replace(" ", "")
        county = self._gazetteer.towns[state].get(name)
        if county is None or name in self._gazetteer.ordinary:
            return False
        if self._meanings[3].kind in (STATE, FOREIGN):
            return False
        self._settle(county, at, at)
        return True

    def _means_its_city(self, at: int, state: Meaning) -> bool:
        """ "New York" is the city, but not in "Smalltown, New York" or "New York, USA"."""
        meanings = self._meanings
        if state.state == "DC":
            return True
        before = at - 2 if meanings[at - 1].kind is COMMA else at - 1
        after = at + 2 if meanings[at + 1].kind is COMMA else at + 1
        if meanings[before] is _UNKNOWN and (before < at - 1 or not state.distinctive):
            return False
        return meanings[after].kind is not USA

    def _stands_alone(self, at: int) -> bool:
        return self._meanings[at - 1] is not _UNKNOWN and self._meanings[at + 1] is not _UNKNOWN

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
    USA: Sentence._usa,
    FOREIGN: Sentence._foreign,
    FOREIGN_CODE: Sentence._foreign,
    ZIP: Sentence._zip,
}


def _preference(mention: Mention) -> tuple[int, bool, int]:
    """The most recent; then anything before a mere state; then a route's end, or a list's head."""
    order = mention.first if mention.recency > 0 else -mention.first
    return mention.recency, mention.county != TOO_LARGE or mention.recency > 0, order


def _cut(gazetteer: Gazetteer, words: list[str]) -> tuple[list[str], list[Meaning]]:
    """Phrases and their meanings, with breaks at both ends so that each has neighbours."""
    known, unfinished = gazetteer.phrases, gazetteer.unfinished
    phrases, meanings = [""], [_EDGE]
    start, count = 0, len(words)
    while start < count:
        phrase = longer = words[start]
        start = end = start + 1
        while end < count and longer in unfinished:
            longer = f"{longer} {words[end]}"
            end += 1
            if longer in known:
                phrase, start = longer, end
        phrases.append(phrase)
        if phrase in known:
            meanings.append(gazetteer.meanings[known[phrase]])
        elif phrase in gazetteer.zip_codes:
            meanings.append(gazetteer.meanings[gazetteer.zip_codes[phrase]])
        else:
            meanings.append(_NUMBER if phrase.isdigit() else _UNKNOWN)
    meanings.append(_EDGE)
    return phrases, meanings
