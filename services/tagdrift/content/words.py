"""Finds the words that can be topics: three letters or more, and no stop word.

Texts are cut at spaces in Arrow, and each distinct token is then read once.

>>> found, is_topic = find_words(pa.array(["Rain, RAIN & #wind in Zürich! https://t.co/x @sam"]))
>>> [found.names[number] for number in found.numbers if is_topic[number]]
['rain', 'rain', 'zürich']
"""

import html
import string
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex
from numpy.typing import NDArray

from tagdrift.content.stop_words import STOP_WORDS
from tagdrift.spelling import fold_text

MAX_LETTERS = 40
MAX_CHARACTERS = 2_000  # of a long post, only the opening is read

_AROUND_WORDS = "".join(sorted(set(string.punctuation) - set("#@&_")))
# What is not a word comes first and captures nothing: a link, hashtag, mention, escape, anything
# with a digit, and whatever "…" cut short. Scripts written without spaces have no words to find.
_WORD = regex.compile(
    r"""(?:https?:|www\.|\w[\w-]*+(?:\.[a-z]{2,}+)++/)\S*+ | [#@]\w++ | <u\+\w++> | \p{M}++
      | [\w']++[…\ufffd]
      | ((?:(?![\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}])\p{L}\p{M}*+
          |(?<=\w)'(?=\p{L}))++)(?!\w)
      | \w++""",
    regex.VERBOSE,
)
_ELIDED = regex.compile(r"^(?:[cdjlmnst]|qu|dell|nell|all|sull|dall|un)'|'s$")


class Terms(NamedTuple):
    """Post `rows[k]` (ascending) holds `names[numbers[k]]`, perhaps more than once."""

    names: list[str]
    numbers: NDArray[np.intp]
    rows: NDArray[np.intp]

    def keeping(self, entries: NDArray[np.bool_]) -> "Terms":
        return Terms(self.names, self.numbers[entries], self.rows[entries])


def find_words(texts: pa.StringArray) -> tuple[Terms, NDArray[np.bool_]]:
    """Every word, with "0" for any number; and which of their names can be a topic."""
    if (pc.max(pc.binary_length(texts)).as_py() or 0) > MAX_CHARACTERS:
        texts = pc.utf8_slice_codeunits(texts, 0, MAX_CHARACTERS)
    by_post = pc.ascii_split_whitespace(pc.ascii_lower(texts))
    tokens = by_post.flatten().dictionary_encode()
    distinct, token = tokens.dictionary, tokens.indices.to_numpy()

    # Most tokens are a plain word, or plainly none. Only the rest meet the full rules.
    trimmed = pc.ascii_trim(distinct, _AROUND_WORDS)
    is_number = pc.ascii_is_decimal(pc.replace_substring(trimmed, ",", ""))
    trimmed = pc.if_else(is_number, "0", trimmed)
    plain = pc.or_(pc.ascii_is_alpha(trimmed), is_number)
    none = pc.match_substring_regex(trimmed, r"^(?:https?://\S*|[#@]\w+|[^a-z\x{80}-\x{10ffff}]*)$")
    plain_at, other_at = (
        pc.indices_nonzero(mask).to_numpy() for mask in (plain, pc.invert(pc.or_(plain, none)))
    )
    others = list(map(_words_in, distinct.take(other_at).to_pylist()))
    found = pa.concat_arrays(
        [trimmed.take(plain_at), pa.array(list(chain.from_iterable(others)), trimmed.type)]
    ).dictionary_encode()
    owner = np.concatenate([plain_at, other_at.repeat(list(map(len, others)))]).astype(np.intp)

    letters = pc.utf8_length(found.dictionary).to_numpy()
    names = found.dictionary.to_pylist()
    is_topic = ~np.fromiter(map(STOP_WORDS.__contains__, names), bool, len(names))
    is_topic &= (letters >= 3) & (letters <= MAX_LETTERS)
    number = found.indices.to_numpy().astype(np.intp)[np.argsort(owner, kind="stable")]

    # Each token stands for its words: none, one, or as in "rain/wind" several.
    counts = np.bincount(owner, minlength=len(distinct))
    firsts, counts = (counts.cumsum() - counts)[token], counts[token]
    ends = counts.cumsum()
    entries = (firsts - (ends - counts)).repeat(counts) + np.arange(counts.sum())
    rows = pc.list_parent_indices(by_post).to_numpy().repeat(counts)
    return Terms(names, number[entries], rows), is_topic


@lru_cache(maxsize=1 << 16)
def _words_in(token: str) -> tuple[str, ...]:
    # Folding would turn "…" into three dots, which cut nothing short.
    text = fold_text(html.unescape(token).replace("…", "\ufffd")).replace("’", "'")
    return tuple(_ELIDED.sub("", word).replace("'", "") for word in _WORD.findall(text) if word)
