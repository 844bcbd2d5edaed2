"""The names that a profile may hold, and the one spelling under which they are looked up."""

import re
import string
import unicodedata
from enum import IntEnum, auto

import msgspec

from tagdrift.geo.regions import NO_COUNTY

# Beside NO_COUNTY, which says nothing, these say why a name has no county.
ABROAD = -2
TOO_LARGE = -3


class Kind(IntEnum):
    UNKNOWN = auto()
    FILLER = auto()  # "downtown", "in", "area": may stand beside a name without changing it
    COMMA = auto()
    BREAK = auto()  # "/", an emoji: what follows is another place
    WHEN = auto()  # "from", "now in"
    CITY = auto()  # a name that one city or county owns
    STATE = auto()
    USA = auto()
    FOREIGN = auto()
    ZIP = auto()


class Meaning(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """What a phrase stands for."""

    kind: Kind
    county: int = NO_COUNTY  # a state has one if its name is also a city's: "LA", "New York"
    state: str = ""
    # A name that is nothing else, so unknown words may touch it: "Chicago", but not "Charlotte".
    distinctive: bool = False
    namesakes_abroad: bool = False
    recency: int = 0  # of a WHEN: above zero for where the author is, below for where they were
    follows: bool = False  # a WHEN that may come after its place: "Houston born"
    continues: bool = False  # a longer phrase starts with this one


class Gazetteer(msgspec.Struct):
    meanings: list[Meaning]
    phrases: dict[str, int]  # words joined by spaces, to an index of `meanings`
    # By postal code, then by name without spaces, to a county.
    # Large towns are also under their `misspelling_key`.
    towns: dict[str, dict[str, int]]
    state_spellings: dict[str, str]  # without spaces, to a postal code
    zip_codes: dict[str, int]  # to an index of `meanings`
    # A text with none of these, no ZIP code and no coordinates names no county.
    cues: frozenset[str]
    cue_pairs: frozenset[tuple[str, str]]  # of adjacent words; the text ends with a "/"
    stock_answers: dict[str, int]  # what common texts, without their spaces, come to
    ordinary: frozenset[str]  # small towns whose names are everyday words


_UNSPOKEN = re.compile("[\u0300-\u036f\u02bb\u02bc\u2018\u2019\u200b-\u200d\ufe0f]")
_ONWARDS = re.compile("[→⇒⇨⟶➔➙-➾▶►»✈👉🔜🛫]")


def _ascii_table() -> bytes:
    table = bytearray(b"/" * 256)
    for character in string.ascii_letters + string.digits + ",>\n":
        table[ord(character)] = ord(character.lower())
    for character in ' \t.-_#&"':
        table[ord(character)] = ord(" ")
    return bytes(table)


_ASCII_TABLE = _ascii_table()


def plain_lines(texts: list[str]) -> list[str]:
    """Each text as lower-case ASCII words, with "," for a comma, ">" for an arrow, else "/"."""
    lines = [text if text.isascii() and "\n" not in text else _unadorned(text) for text in texts]
    # One pass over the whole batch costs far less than one over each text.
    block = "\n".join(lines).encode("ascii", "replace").translate(_ASCII_TABLE, b"'").decode()
    for mark in ",/>":
        block = block.replace(mark, f" {mark} ")
    return block.split("\n") if texts else []


def _unadorned(text: str) -> str:
    bare = _UNSPOKEN.sub("", unicodedata.normalize("NFKD", text))
    return _ONWARDS.sub(">", bare).replace("\n", "/")


def misspelling_key(name: str) -> str:
    """What a name keeps when its letters are swapped, doubled or undoubled."""
    return f"{name[:1]}~{''.join(sorted(set(name)))}"
