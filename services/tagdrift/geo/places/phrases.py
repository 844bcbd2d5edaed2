"""Cuts texts into the longest phrases that the gazetteer knows."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagdrift.geo.places.gazetteer import UNKNOWN, Flags, Gazetteer, Indices, Role, Standing
from tagdrift.geo.places.groups import following, previous
from tagdrift.geo.places.words import Words, extend, key_of, split

LONGEST_NAME_WORDS = 7


class Gap(IntEnum):
    """What lies between two phrases; of several, the greatest."""

    NONE = 0
    FILLER = 1
    COMMA = 2
    BREAK = 3  # or the edge of the text


class Phrases(NamedTuple):
    """The phrases of all the texts, end to end. Fillers and punctuation are the gaps between."""

    text: Indices
    name: Indices  # its first reading, or UNKNOWN
    role: NDArray[np.uint8]
    readings: Indices  # how many
    standing: NDArray[np.uint8]  # the best of theirs
    word_count: Indices
    is_last: Flags  # of its text
    before: NDArray[np.uint8]  # a Gap
    after: NDArray[np.uint8]
    numbers: Indices  # by text: how many of its words are numbers


def cut(gazetteer: Gazetteer, texts: Sequence[str]) -> Phrases:
    words = split(texts, gazetteer.letter, gazetteer.letter_class)
    word_text = words.is_end.cumsum() - words.is_end
    name, word_count = _longest_names(gazetteer, words)
    starts = _starts(word_count)
    name, word_count = name[starts], word_count[starts]
    role = gazetteer.role[name]
    role[words.is_number[starts] & (name == UNKNOWN)] = Role.FILLER
    role[words.is_end[starts]] = Role.END

    gap = np.where(role >= Role.FILLER, role - (Role.FILLER - Gap.FILLER), Gap.NONE)
    gap = np.where(role == Role.END, Gap.BREAK, gap).astype(np.uint8)
    # "West, TX" is a town, though "West Texas" is not.
    own_clause = (previous(gap, Gap.BREAK) >= Gap.COMMA) & (following(gap) == Gap.COMMA)
    town = (role == Role.FILLER) & own_clause & (gazetteer.readings[name] > 0)
    role[town], gap[town] = Role.WORD, Gap.NONE

    kept = np.flatnonzero(gap == Gap.NONE)
    after = np.maximum.reduceat(gap, kept)
    text, name, role = word_text[starts[kept]], name[kept], role[kept]
    return Phrases(
        text=text,
        name=name,
        role=role,
        readings=np.where(role <= Role.ZIP, gazetteer.readings[name], 0).astype(np.intp),
        standing=gazetteer.best_standing[name],
        word_count=word_count[kept],
        is_last=text != following(text, -1),
        before=previous(after, Gap.BREAK),
        after=after,
        numbers=np.bincount(word_text[words.is_number], minlength=len(texts)),
    )


def look_up(gazetteer: Gazetteer, keys: NDArray[np.uint64]) -> Indices:
    """Each key's first reading, or UNKNOWN."""
    # In order, each search finds the last one's path still in the processor's cache.
    order = keys.argsort()
    at = np.empty(len(keys), np.intp)
    at[order] = gazetteer.key.searchsorted(keys[order])
    return np.where(gazetteer.key.take(at, mode="clip") == keys, at, UNKNOWN)


def _longest_names(gazetteer: Gazetteer, words: Words) -> tuple[Indices, Indices]:
    """The longest name that starts at each word, and its length."""
    name = look_up(gazetteer, key_of(words.hash))
    word_count = np.ones(len(name), np.intp)
    shorter_name, shorter_count = name.copy(), word_count.copy()
    starts = np.flatnonzero(~words.is_mark)
    hashes = words.hash[starts]
    for last in range(1, LONGEST_NAME_WORDS):
        going = np.flatnonzero(~words.is_mark[starts + last])
        if not len(going):
            break
        starts = starts[going]
        hashes = extend(hashes[going], words.hash[starts + last])
        longer = look_up(gazetteer, key_of(hashes))
        at = starts[longer != UNKNOWN]
        shorter_name[at], shorter_count[at] = name[at], word_count[at]
        name[at], word_count[at] = longer[longer != UNKNOWN], last + 1

    # There is a Monroe North, but not in "Monroe North Carolina".
    at = np.flatnonzero(word_count > 1)
    end = at + word_count[at] - 1
    standing = gazetteer.best_standing
    takes_end = (word_count[end] > 1) & (standing[name[end]] == Standing.ANYWHERE)
    at = at[takes_end & (standing[name[at]] < Standing.ANYWHERE)]
    name[at], word_count[at] = shorter_name[at], shorter_count[at]
    return name, word_count


def _starts(word_count: Indices) -> Indices:
    """The words that start a phrase, reading from left to right."""
    word = np.arange(len(word_count))
    starts = np.ones(len(word), bool)
    # A name within another is not read, and so hides none: each pass settles one more of a chain.
    while True:
        reach = np.maximum.accumulate(word + word_count * starts)
        free = previous(reach) <= word
        if np.array_equal(free, starts):
            return np.flatnonzero(starts)
        starts = free
