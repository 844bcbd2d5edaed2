"""Posts as documents: the terms of each, and counts of its other marks.

Texts are joined and scanned as one array of characters, which is several times faster than
scanning each. Nothing here needs to know a text's language.
"""

import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tagdrift.content.stop_words import GRAMMAR, PERSONAL
from tagdrift.content.tone import REACTING, REPORTING

Indices = NDArray[np.intp]
Floats = NDArray[np.float64]

_TEXTS_A_SCAN = 2_000
_MAX_CHARACTERS = 2_000  # of a long post, only the opening is read


class Mark(IntEnum):
    """What is counted in a text: kinds of character, those of words first, then whole words."""

    LETTER = auto()
    DIGIT = auto()
    UNSPACED = auto()  # of a script written without spaces
    END = auto()
    OTHER = auto()
    EMOJI = auto()
    EXCLAMATION = auto()
    QUESTION = auto()
    COLON = auto()
    HASHTAG = auto()
    LINK = auto()
    MENTION = auto()
    RETWEET = auto()
    CUT_SHORT = auto()
    CHECK_IN = auto()
    REPLY = auto()
    WORD = auto()
    PERSONAL_WORD = auto()
    REACTING_WORD = auto()
    REPORTING_WORD = auto()


_MARKS = max(Mark) + 1

# Each pattern is replaced, in this order, by one private character that stands for its mark.
_PATTERNS = (
    (re.compile(r"\.\.\.(?= ?(?:https?:[!-~]{,40})?\n)"), "\ufdd3", Mark.CUT_SHORT),
    # The venue and link that Instagram and Foursquare append are not the author's words.
    (re.compile(r"(?:@ |\(at )[^\n]{,100}? https?:/[!-~]*"), "\ufdd5", Mark.CHECK_IN),
    (re.compile(r"https?:/[!-~]*|www\.[!-~]+|pic\.twitter\.com[!-~]*"), "\ufdd0", Mark.LINK),
    (re.compile(r"RT @\w+:?", re.ASCII), "\ufdd1", Mark.RETWEET),
    (re.compile(r"^@\w+ ", re.ASCII | re.MULTILINE), "\ufdd6", Mark.REPLY),
    (re.compile(r"@\w+", re.ASCII), "\ufdd2", Mark.MENTION),
    (re.compile(r":-?(?:[()]|[DP]\b)"), "\ufdd4", Mark.EMOJI),
)
_MARK_OF_CHARACTER = {
    "\n": Mark.END,
    "#": Mark.HASHTAG,
    ":": Mark.COLON,
    **dict.fromkeys("!¡", Mark.EXCLAMATION),
    **dict.fromkeys("?¿؟", Mark.QUESTION),
    **dict.fromkeys("\ufe0e\ufe0f\u20e3\ufffd°", Mark.OTHER),
    **{character: mark for _, character, mark in _PATTERNS},
}
_LISTED_WORDS = {
    Mark.PERSONAL_WORD: PERSONAL,
    Mark.REACTING_WORD: REACTING,
    Mark.REPORTING_WORD: REPORTING,
}
# Thai, Lao, Burmese, Khmer, kana and Han.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]+")
_DENSE_SCRIPTS_START = "\u0e00"  # in most later scripts, such as Hangul, two characters are a word
_mark_of_code = np.zeros(0x110000, np.uint8)  # filled as characters are met


@dataclass(frozen=True)
class Documents:
    """A sparse table: text `rows[k]` (ascending) holds term `terms[k]` `counts[k]` times."""

    rows: Indices
    terms: Indices
    counts: Indices
    vocabulary: list[str]
    substance: Floats  # of each term, to 1: in any language, short words are mostly grammar
    marks: NDArray[np.int32]  # [text, Mark]

    def __len__(self) -> int:
        return len(self.marks)

    @cached_property
    def frequencies(self) -> Indices:
        """The number of texts that hold each term."""
        return np.bincount(self.terms, minlength=len(self.vocabulary))

    @cached_property
    def lengths(self) -> Indices:
        """The number of distinct terms in each text."""
        return np.bincount(self.rows, minlength=len(self))

    @cached_property
    def fingerprints(self) -> Floats:
        """Equal for texts that hold the same terms."""
        return np.bincount(self.rows, np.sin(self.terms + 1.0), len(self)).astype(float)

    def idf(self) -> Floats:
        """Smoothed, so that a term of every text still counts: it is often the event's name."""
        return 1 + np.log((1 + len(self)) / (1 + self.frequencies))

    def holding(self, terms: Iterable[str]) -> NDArray[np.bool_]:
        """Whether each text holds all of the terms."""
        wanted = set(terms)
        listed = np.fromiter(map(wanted.__contains__, self.vocabulary), bool, len(self.vocabulary))
        return np.bincount(self.rows[listed[self.terms]], minlength=len(self)) == len(wanted)

    def keeping(self, entries: NDArray[np.bool_]) -> "Documents":
        """The same texts, with only some entries of the table."""
        table = self.rows[entries], self.terms[entries], self.counts[entries]
        return Documents(*table, self.vocabulary, self.substance, self.marks)


def parse(texts: Sequence[str]) -> Documents:
    """Split texts into folded terms, without links, mentions, grammar and single letters."""
    numbering: dict[str, int] = defaultdict(itertools.count().__next__)
    starts = range(0, len(texts) or 1, _TEXTS_A_SCAN)
    scans = [_scan(texts[start : start + _TEXTS_A_SCAN], numbering) for start in starts]
    words, marks = (np.concatenate(part) for part in zip(*scans, strict=True))
    rows = np.repeat(np.arange(len(texts)), marks[:, Mark.WORD])

    def among(listed: frozenset[str]) -> NDArray[np.bool_]:
        return np.fromiter(map(listed.__contains__, numbering), bool, len(numbering))[words]

    for mark, listed in _LISTED_WORDS.items():
        marks[:, mark] = np.bincount(rows[among(listed)], minlength=len(texts))
    lengths = np.fromiter(map(len, numbering), np.intp, len(numbering))
    kept = (lengths > 1)[words] & ~among(GRAMMAR)
    cells, counts = np.unique(rows[kept] << 32 | words[kept], return_counts=True)
    dense = np.fromiter(map(_DENSE_SCRIPTS_START.__le__, numbering), bool, len(numbering))
    substance = np.where(dense, 1, np.clip(lengths - 1, 1, 5) / 5)
    return Documents(cells >> 32, cells & 0xFFFFFFFF, counts, list(numbering), substance, marks)


def _scan(texts: Sequence[str], numbering: dict[str, int]) -> tuple[Indices, NDArray[np.int32]]:
    """The number of every word, in order, and each text's marks."""
    lines = [unicodedata.normalize("NFKC", t[:_MAX_CHARACTERS]).replace("\n", " ") for t in texts]
    joined = "\n".join([*lines, ""])
    for pattern, character, _ in _PATTERNS:
        joined = pattern.sub(character, joined)
    codes = np.frombuffer(joined.encode("utf-32-le", "replace"), "<u4")
    kinds = _classify(codes)

    lengths = np.diff(np.flatnonzero(kinds == Mark.END), prepend=-1)
    cells = np.repeat(np.arange(len(texts)) * _MARKS, lengths) + kinds
    marks = np.bincount(cells, minlength=len(texts) * _MARKS).reshape(-1, _MARKS).astype(np.int32)

    plain = np.where(kinds <= Mark.END, codes, ord(" ")).tobytes().decode("utf-32-le").lower()
    if marks[:, Mark.UNSPACED].any():
        plain = _UNSPACED.sub(_character_pairs, plain)
    words = list(map(str.split, plain.split("\n")[:-1]))
    marks[:, Mark.WORD] = list(map(len, words))
    numbers = map(numbering.__getitem__, itertools.chain.from_iterable(words))
    return np.fromiter(numbers, np.intp), marks


def _character_pairs(run: re.Match[str]) -> str:
    """Overlapping pairs stand in for words where there is no dictionary to find them."""
    return f" {' '.join(map(''.join, itertools.pairwise(run[0])))} "


def _classify(codes: NDArray[np.uint32]) -> NDArray[np.uint8]:
    for code in set(codes[_mark_of_code.take(codes) == 0].tolist()):
        _mark_of_code[code] = _mark(chr(code))
    return _mark_of_code.take(codes)


def _mark(character: str) -> Mark:
    if character in _MARK_OF_CHARACTER:
        return _MARK_OF_CHARACTER[character]
    category = unicodedata.category(character)
    if category[0] in "LM":
        return Mark.UNSPACED if _UNSPACED.match(character) else Mark.LETTER
    return {"Nd": Mark.DIGIT, "So": Mark.EMOJI}.get(category, Mark.OTHER)
