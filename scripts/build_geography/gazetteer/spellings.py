"""The plain form of each letter, and the several ways in which people write one name."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from tagdrift.geo.places.words import LetterClass

CODE_POINTS = 0x20000  # later ones read as the last, which is no letter

_SILENT = re.compile(
    "['\u02bb\u02bc\u2018\u2019\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u093c"
    "\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufe0f]"
)
_SPACES = ' \t.-_#"\u30fb'
_MARKS = {
    **dict.fromkeys(",()\n\u060c\u3001\u2013\u2014", ","),
    **dict.fromkeys(">→⇒⇨⟶➔➙➜➝➞➟➠➡➢➣➤▶►»✈👉🔜🛫", ">"),
}
# Letters with no accent to take off, and those that keyboards of one script disagree on.
_PLAIN = dict(zip("ıłøđðħəςیىکةےہ", "iloddhaσييكهيه", strict=True))

ABBREVIATIONS = {
    "saint": "st",
    "sainte": "ste",
    "fort": "ft",
    "mount": "mt",
    "township": "twp",
    "heights": "hts",
    "beach": "bch",
}
LEADING_ABBREVIATIONS = {"north": "n", "south": "s", "east": "e", "west": "w", "the": ""}
_EQUIVALENTS = {word: list(pair) for pair in ABBREVIATIONS.items() for word in pair}
_EQUIVALENTS |= {word: ["and", "&", ""] for word in ("and", "&")}
_PREFIXED = re.compile(r"\b(Mc|De|La|Le|Du|O')(?=[A-Z])")
SHORTEST_MISSPELT_NAME = 6


@cache
def letter_tables() -> tuple[NDArray[np.uint32], NDArray[np.uint8]]:
    """Each code point's plain form, and its LetterClass."""
    letters, classes = zip(*map(_letter, map(chr, range(CODE_POINTS))), strict=True)
    return np.array(list(map(ord, letters)), np.uint32), np.array(classes, np.uint8)


def _letter(character: str) -> tuple[str, LetterClass]:
    if _SILENT.match(character):
        return " ", LetterClass.SILENT
    if character in _SPACES:
        return character, LetterClass.SPACE
    if character == "&":
        return character, LetterClass.IDEOGRAPH
    # A letter that was lost in decoding leaves an unknown word, and not two known ones.
    if unicodedata.category(character)[0] not in "LMN" and character != "\ufffd":
        return _MARKS.get(character, "/"), LetterClass.MARK
    if unicodedata.name(character, "").startswith("CJK UNIFIED"):
        return character, LetterClass.IDEOGRAPH
    if capital := re.fullmatch("LATIN LETTER SMALL CAPITAL (.)", unicodedata.name(character, "")):
        return capital[1].lower(), LetterClass.LETTER
    return _PLAIN.get(character.lower(), character.lower()[0]), LetterClass.LETTER


@cache
def _translation() -> list[str]:
    forms = ["", " ", "{}", " {} ", " {} "]  # by LetterClass
    return [forms[kind].format(chr(letter)) for letter, kind in zip(*letter_tables(), strict=True)]


def phrase(name: str) -> str:
    """A name as the words that `tagdrift.geo.places.words` finds in it."""
    return " ".join(unicodedata.normalize("NFKD", name).translate(_translation()).split())


def spellings(name: str) -> list[str]:
    """Saint Paul and St. Paul; The Woodlands and Woodlands; McAllen and Mc Allen."""
    found = []
    forms = name, _PREFIXED.sub(r"\1 ", name), name.replace("ß", "ss").replace("' ", "'")
    for form in dict.fromkeys(forms):
        words = phrase(form).split()
        if len(words) == 1:
            found += words
        elif words and not {",", "/", ">"}.intersection(words):
            choices = [_EQUIVALENTS.get(word, [word]) for word in words]
            if words[0] in LEADING_ABBREVIATIONS:
                choices[0] = [words[0], LEADING_ABBREVIATIONS[words[0]]]
            found += [" ".join(filter(None, choice)) for choice in product(*choices)]
    return found


def misspellings(name: str) -> Iterator[str]:
    """With two letters swapped, or one doubled or left out; never the first."""
    plain = phrase(name)
    for at in range(1, len(plain) if len(plain) >= SHORTEST_MISSPELT_NAME else 0):
        head, letter, after, tail = plain[:at], plain[at], plain[at + 1 : at + 2], plain[at + 2 :]
        if " " not in (letter, after):
            yield from (
                head + middle + tail for middle in (after + letter, after, 2 * letter + after)
            )
