"""Finds hashtags by the rules of twitter-text, and folds their spellings together.

https://github.com/twitter/twitter-text
"""

import functools
import re
import unicodedata
from collections.abc import Sequence
from itertools import chain, compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagdrift.posts import limits
from tagdrift.posts.batch import pick

# Joiners, and punctuation that some scripts use inside words.
_SIGNS = (
    "_\u200c\u200d\ua67e\u05be\u05f3\u05f4\uff5e\u301c"
    "\u309b\u309c\u30a0\u30fb\u3003\u0f0b\u0f0c\u00b7"
)
# Matches at every '#'. It captures a word that stands clear of everything else, as nearly all
# hashtags do, and otherwise captures nothing, which sends that post to the full rules.
_CLEAR = re.compile(r"""#((?<!\S#)\w++(?![^\s.,!?;)"'’”…\ufffd:])(?!://)|)""")
_SPACE_OR_CONTROL = re.compile(r"[\s\x00-\x1f\x7f-\x9f]")


class Hashtags(NamedTuple):
    """The hashtags of many posts, end to end, and the row of each one's post."""

    names: list[str]
    rows: NDArray[np.intp]


def fold(hashtag: str) -> str:
    """The one spelling under which a hashtag is counted, without its '#'.

    >>> fold("#Ｓtraße")
    'strasse'
    """
    once = unicodedata.normalize("NFKC", hashtag.strip()).casefold().lstrip("#")
    # Folding can leave letters and accents that compose, and the answer must fold to itself.
    return unicodedata.normalize("NFKC", once).casefold()


def extract(text: str) -> list[str]:
    """The hashtags in one text, as they are written."""
    return [name for name in _full_rules().findall(text) if name and _has_letter(name)]


def from_entities(listed: Hashtags) -> Hashtags:
    """Fold the hashtags that records list, leaving out any that cannot be one."""
    names = list(map(_folded.__getitem__, listed.names))
    if all(names):
        return Hashtags(names, listed.rows)
    return Hashtags(list(filter(None, names)), listed.rows[np.array(list(map(bool, names)))])


def from_texts(texts: Sequence[str]) -> Hashtags:
    """The folded hashtags of many texts, found in one pass over them all."""
    joined = "\n".join(texts)
    ends = (np.fromiter(map(len, texts), np.intp, len(texts)) + 1).cumsum()
    names = list(map(_clear_words.__getitem__, _CLEAR.findall(joined)))
    chars = np.array([joined]).view(np.uint32)
    rows = ends.searchsorted(np.flatnonzero(chars == ord("#")), "right")
    if all(names) and "＃" not in joined:
        return Hashtags(names, rows)

    unclear = np.zeros(len(texts), bool)
    unclear[rows[~np.fromiter(map(bool, names), bool, len(names))]] = True
    unclear[ends.searchsorted(np.flatnonzero(chars == ord("＃")), "right")] = True
    clear, again = ~unclear[rows], np.flatnonzero(unclear)
    found = [extract(texts[row]) for row in again.tolist()]
    return combine(
        Hashtags(list(compress(names, clear.tolist())), rows[clear]),
        from_entities(
            Hashtags(list(chain.from_iterable(found)), again.repeat(list(map(len, found))))
        ),
    )


def combine(first: Hashtags, second: Hashtags) -> Hashtags:
    """Two sets of posts' hashtags as one, in order of row."""
    if not (first.names and second.names):
        return first if first.names else second
    rows = np.concatenate([first.rows, second.rows])
    order = rows.argsort(kind="stable")
    return Hashtags(pick(first.names + second.names, order), rows[order])


@functools.cache
def _full_rules() -> Any:
    import regex  # the standard library has no class for combining marks

    word = rf"[\p{{L}}\p{{M}}\p{{Nd}}{_SIGNS}]"
    # A '#' inside a link starts its fragment, so links match too, and capture nothing.
    host = r"(?<![\w.#＃-])(?:[a-z0-9-]{1,63}+\.){1,8}+[a-z]{2,24}+[/?]"
    link = rf"(?i:(?<![\w#＃])https?://|{host})[!-~]*+"
    start = rf"(?:(?<!&|{word})|(?<=[\ufe0e\ufe0f]))[#＃](?![\ufe0f\u20e3])"
    return regex.compile(rf"{link}|{start}({word}++)(?![#＃]|://)")


def _has_letter(name: str) -> bool:
    return any(unicodedata.category(char)[0] in "LM" for char in name)


class _Folded(dict[str, str]):
    """Remembers folded spellings; "" stands for one that is no hashtag."""

    def __missing__(self, name: str) -> str:
        if len(self) >= 1 << 17:
            self.clear()
        if len(name) > limits.HASHTAG_CHARS:
            return ""
        plain = name.isascii() and name.isidentifier() and name[0] != "_"
        folded = self[name] = name.lower() if plain else self._fold(name)
        return folded

    def _fold(self, name: str) -> str:
        folded = fold(name)
        if len(folded) > limits.HASHTAG_CHARS or _SPACE_OR_CONTROL.search(folded):
            return ""
        return folded


class _ClearWords(_Folded):
    """The same for words after a '#', which may yet be numbers or hold other symbols."""

    def _fold(self, name: str) -> str:
        whole = all(char.isalpha() or char.isdecimal() or char == "_" for char in name)
        return super()._fold(name) if whole and _has_letter(name) else ""


_folded = _Folded()
_clear_words = _ClearWords()
