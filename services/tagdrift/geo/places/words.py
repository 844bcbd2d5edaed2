"""Texts of any script to hashed words, whatever their case and accents."""

from collections.abc import Sequence
from enum import IntEnum
from functools import partial
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from tagdrift.geo.places.gazetteer import Flags, Indices
from tagdrift.geo.places.groups import following, previous

END = "\0"  # the word that closes each text
KEY_BITS = 44  # one unknown phrase in 20 million is taken for a name

# Odd, with well mixed bits.
_NEXT_LETTER = np.uint64(0x9E3779B97F4A7C15)
_NEXT_WORD = np.uint64(0xD6E8FEB86659FD93)


class LetterClass(IntEnum):
    SILENT = 0  # an accent or apostrophe
    SPACE = 1
    LETTER = 2
    IDEOGRAPH = 3  # a word by itself, as in Chinese, which has no spaces; "&" is one too
    MARK = 4  # a word by itself, and no part of a name


class Words(NamedTuple):
    """The words of all the texts, end to end."""

    hash: NDArray[np.uint64]
    is_mark: Flags
    is_number: Flags
    is_end: Flags


def split(
    texts: Sequence[str], letter: NDArray[np.uint32], letter_class: NDArray[np.uint8]
) -> Words:
    """`letter` and `letter_class` give each code point's plain form and its LetterClass."""
    texts = list(map(partial(normalize, "NFKD"), texts))
    joined = " ".join([*texts, ""]).encode("utf-32-le", "surrogatepass")
    code_points = np.frombuffer(joined, np.uint32).astype(np.intp)
    letters = letter.take(code_points, mode="clip")
    classes = letter_class.take(code_points, mode="clip")
    ends = np.fromiter(map(len, texts), np.intp, len(texts)).cumsum() + np.arange(len(texts))
    letters[ends], classes[ends] = ord(END), LetterClass.MARK

    spoken = classes != LetterClass.SILENT
    letters, classes = letters[spoken], classes[spoken]
    is_space, is_letter = classes == LetterClass.SPACE, classes == LetterClass.LETTER
    lone_hyphen = (letters == ord("-")) & previous(is_space) & following(is_space)
    letters[lone_hyphen], classes[lone_hyphen] = ord(","), LetterClass.MARK
    in_word = ~is_space | lone_hyphen
    goes_on = is_letter & previous(is_letter)
    starts = np.flatnonzero(in_word & ~goes_on)

    # Each letter is weighted by its position. The spaces after a word count as zeros.
    lengths = np.diff(starts, prepend=0, append=len(letters))
    position = np.arange(len(letters)) - np.append(0, starts).repeat(lengths)
    powers = np.full(lengths.max() + 1, _NEXT_LETTER).cumprod()
    hashes = np.add.reduceat(powers.take(position) * (letters * in_word), starts)
    first = letters[starts]
    is_number = (first >= ord("0")) & (first <= ord("9"))
    return Words(hashes, classes[starts] == LetterClass.MARK, is_number, first == ord(END))


def extend(phrases: NDArray[np.uint64], words: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """The hash of each phrase with one more word."""
    return (phrases ^ (phrases >> np.uint64(29))) * _NEXT_WORD + words


def key_of(hashes: NDArray[np.uint64]) -> NDArray[np.uint64]:
    return hashes >> np.uint64(64 - KEY_BITS)


def whole_keys(words: Words) -> NDArray[np.uint64]:
    """The key of each text, taken as one phrase."""
    ends: Indices = np.flatnonzero(words.is_end)
    at = previous(ends + 1)
    hashes = words.hash[at]
    going = np.flatnonzero(at + 1 < ends)
    while len(going):
        at[going] += 1
        hashes[going] = extend(hashes[going], words.hash[at[going]])
        going = going[at[going] + 1 < ends[going]]
    return key_of(hashes)
