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
    FOREIGN_CODE = auto()  # "CR", "PHL": too short to mean a country except after a city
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


class Gazetteer(msgspec.Struct):
    meanings: list[Meaning]
    phrases: dict[str, int]  # words joined by spaces, to an index of `meanings`
    unfinished: frozenset[str]  # the first words of longer phrases
    # By postal code, then by name without spaces, to a county. "US" has names one US city owns.
    towns: dict[str, dict[str, int]]
    state_spellings: dict[str, str]  # without spaces, to a postal code
    zip_codes: dict[str, int]  # to an index of `meanings`
    ordinary: frozenset[str]  # towns whose names are everyday words


_UNSPOKEN = re.compile("[\u0300-\u036f\u02bb\u02bc\u2018\u2019\u200b-\u200d\ufe0f]")
_ONWARDS = re.compile("[→⇒⇨⟶➔➙-➾▶►»✈👉🔜🛫]")


def _ascii_table() -> bytes:
    table = bytearray(b"/" * 256)
    for character in string.ascii_letters + string.digits + ",>":
        table[ord(character)] = ord(character.lower())
    for character in ' \t.-_#&"':
        table[ord(character)] = ord(" ")
    return bytes(table)


_ASCII_TABLE = _ascii_table()


def plain(text: str) -> str:
    """Lower-case ASCII words and spaces, with "," for commas, ">" for arrows, "/" for the rest."""
    if not text.isascii():
        text = _ONWARDS.sub(">", _UNSPOKEN.sub("", unicodedata.normalize("NFKD", text)))
    return text.encode("ascii", "replace").translate(_ASCII_TABLE, b"'").decode()


def words(plain_text: str) -> list[str]:
    return plain_text.replace(",", " , ").replace("/", " / ").replace(">", " > ").split()
