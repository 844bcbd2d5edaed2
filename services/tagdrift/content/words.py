"""Finds the words that can be topics: three letters or more, and no stop word.

Texts are cut at spaces in Arrow, and each distinct token is then read once.

>>> found, is_topic = find_words(pa.array(["Rain, RAIN & #wind in Zürich! https://t.co/x @sam"]))
>>> [found.names[number].as_py() for number in found.numbers if is_topic[number]]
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
_NUMBER = r"^[0-9][0-9,]*$"
_NO_WORD = r"^(?:https?://\S*|[#@]\w+|[^a-z\x{80}-\x{10ffff}]*)$"
_STOP_WORDS = pa.array(sorted(STOP_WORDS), pa.string())
_ELIDED = regex.compile(r"^(?:[cdjlmnst]|qu|dell|nell|all|sull|dall|un)'|'s$")


class Terms(NamedTuple):
    """Post `rows[k]` (ascending) holds `names[numbers[k]]`, perhaps more than once."""

    names: pa.StringArray
    numbers: NDArray[np.intp]
    rows: NDArray[np.intp]

    def keeping(self, entries: NDArray[np.bool_]) -> "Terms":
        kept = np.flatnonzero(entries)
        return Terms(self.names, self.numbers.take(kept), self.rows.take(kept))


def find_words(texts: pa.StringArray) -> tuple[Terms, NDArray[np.bool_]]:
    """Every word, with "0" for any number; and which of their names can be a topic."""
    if (pc.max(pc.binary_length(texts)).as_py() or 0) > MAX_CHARACTERS:
        texts = pc.utf8_slice_codeunits(texts, 0, MAX_CHARACTERS)
    by_post = pc.ascii_split_whitespace(pc.ascii_lower(texts))
    tokens = by_post.flatten().dictionary_encode()
    distinct, token = tokens.dictionary, tokens.indices.to_numpy().astype(np.intp)

    # Most tokens are a plain word, or plainly none. Only the rest meet the full rules.
    trimmed = pc.ascii_trim(distinct, _AROUND_WORDS)
    plain = pc.ascii_is_alpha(trimmed).to_numpy(zero_copy_only=False)
    plain_at, rest_at = np.flatnonzero(plain), np.flatnonzero(~plain)
    rest = trimmed.take(rest_at)
    is_number, is_none = (
        pc.match_substring_regex(rest, pattern).to_numpy(zero_copy_only=False)
        for pattern in (_NUMBER, _NO_WORD)
    )
    number_at, other_at = rest_at[is_number], rest_at[~is_none]
    others = list(map(_words_in, distinct.take(other_at).to_pylist()))
    spelled = pa.array(["0"] * len(number_at) + list(chain.from_iterable(others)), trimmed.type)
    found = pa.concat_arrays([trimmed.take(plain_at), spelled]).dictionary_encode()
    owner = np.concatenate([plain_at, number_at, other_at.repeat(list(map(len, others)))])

    names, letters = found.dictionary, pc.utf8_length(found.dictionary).to_numpy()
    is_topic = ~pc.is_in(names, _STOP_WORDS).to_numpy(zero_copy_only=False)
    is_topic &= (letters >= 3) & (letters <= MAX_LETTERS)
    number = found.indices.to_numpy().astype(np.intp)[np.argsort(owner, kind="stable")]

    # Each token stands for its words: none, one, or as in "rain/wind" several.
    counts = np.bincount(owner, minlength=len(distinct))
    firsts = counts.cumsum() - counts
    firsts, counts = firsts.take(token), counts.take(token)
    of_token = np.arange(len(token)).repeat(counts)
    entries = (firsts - counts.cumsum() + counts).take(of_token) + np.arange(len(of_token))
    rows = pc.list_parent_indices(by_post).to_numpy().take(of_token)
    return Terms(names, number.take(entries), rows), is_topic


@lru_cache(maxsize=1 << 16)
def _words_in(token: str) -> tuple[str, ...]:
    # Folding would turn "…" into three dots, which cut nothing short.
    text = fold_text(html.unescape(token).replace("…", "\ufffd")).replace("’", "'")
    return tuple(_ELIDED.sub("", word).replace("'", "") for word in _WORD.findall(text) if word)
