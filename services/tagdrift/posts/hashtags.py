"""Finds hashtags by the rules of twitter-text, and folds their spellings together.

https://github.com/twitter/twitter-text
"""

import functools
import re
import string
import unicodedata
from collections.abc import Callable, Sequence
from itertools import chain, compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagdrift.posts import limits
from tagdrift.posts.batch import pick
from tagdrift.spelling import fold

# Joiners, and punctuation that some scripts use inside words.
_SIGNS = (
    "_\u200c\u200d\ua67e\u05be\u05f3\u05f4\uff5e\u301c"
    "\u309b\u309c\u30a0\u30fb\u3003\u0f0b\u0f0c\u00b7"
)
# Matches at every '#'. It captures a word that stands clear of everything else, as nearly all
# hashtags do, and otherwise captures nothing, which sends that post to the full rules.
_CLEAR = re.compile(r"""#((?<!\S#)[0-9_]*+\w++(?![^\s.,!?;)"'’”…\ufffd:])(?!://)|)""")
_NO_DIGITS = str.maketrans("", "", string.digits + "_")
_USUAL, _END, _UNUSUAL = range(3)
_KINDS = bytes(
    _END if byte == ord("\n") else _USUAL if re.match(rb"\w", bytes([byte])) else _UNUSUAL
    for byte in range(256)
)
_SPACE_OR_CONTROL = re.compile(r"[\s\x00-\x1f\x7f-\x9f]")


class Hashtags(NamedTuple):
    """The hashtags of many posts, end to end, and the row of each one's post."""

    names: list[str]
    rows: NDArray[np.intp]


def extract(text: str) -> list[str]:
    """The hashtags in one text, as they are written."""
    return [name for name in _full_rules().findall(text) if name and _has_letter(name)]


def from_entities(listed: Hashtags) -> Hashtags:
    """Fold the hashtags that records list, leaving out any that cannot be one."""
    names = _fold_all(listed.names, _fold_listed)
    if all(names):
        return Hashtags(names, listed.rows)
    return Hashtags(list(filter(None, names)), listed.rows[np.array(list(map(bool, names)))])


def from_texts(texts: Sequence[str]) -> Hashtags:
    """The folded hashtags of many texts, found in one pass over them all."""
    joined = "\n".join(texts)
    ends = (np.fromiter(map(len, texts), np.intp, len(texts)) + 1).cumsum()
    names = _fold_all(_CLEAR.findall(joined), _fold_word)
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


def _fold_all(names: list[str], fold_one: Callable[[str], str]) -> list[str]:
    """ASCII words are folded in one call, and the rest by `fold_one`; "" marks no hashtag."""
    joined = "\n".join([*names, ""])
    kinds = np.frombuffer(joined.encode("ascii", "replace").translate(_KINDS), np.uint8)
    ends = np.flatnonzero(kinds == _END)
    if len(ends) != len(names):
        return list(map(fold_one, names))
    folded = joined.lower().split("\n")
    folded.pop()
    unusual = set(ends.searchsorted(np.flatnonzero(kinds == _UNUSUAL)).tolist())
    unusual.update(np.flatnonzero(np.diff(ends, prepend=-1) > limits.HASHTAG_CHARS).tolist())
    for index in unusual:
        folded[index] = fold_one(names[index])
    return folded


def _fold_listed(name: str) -> str:
    return _fold_short(name) if len(name) <= limits.HASHTAG_CHARS else ""


def _fold_word(word: str) -> str:
    """What follows a '#' in a text may yet be a number, or hold symbols such as ½."""
    letters = word.translate(_NO_DIGITS)
    return _fold_listed(word) if letters.isalpha() else ""


@functools.lru_cache(maxsize=1 << 14)
def _fold_short(name: str) -> str:
    folded = fold(name).rstrip(".,;:!?")  # from a list that someone typed
    return "" if len(folded) > limits.HASHTAG_CHARS or _SPACE_OR_CONTROL.search(folded) else folded
