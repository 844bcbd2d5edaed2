"""Finds hashtags by the rules of twitter-text, and folds their spellings together.

https://github.com/twitter/twitter-text
"""

import functools
import re
import unicodedata
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.lib.stride_tricks import sliding_window_view

from tagdrift.posts import arrays, limits
from tagdrift.posts.arrays import Mask, Rows, Strings
from tagdrift.spelling import fold

# Joiners, and punctuation that some scripts use inside words.
_SIGNS = (
    "_\u200c\u200d\ua67e\u05be\u05f3\u05f4\uff5e\u301c"
    "\u309b\u309c\u30a0\u30fb\u3003\u0f0b\u0f0c\u00b7"
)
_WINDOW_BYTES = 32  # a longer word sends its post to the full rules
# Tables for bytes.translate: 1 for each byte that ends a word, or that is not in an ASCII word.
_ENDS_WORD = bytes(not re.match(rb"[\w\x80-\xff]", bytes([byte])) for byte in range(256))
_UNUSUAL = bytes(not re.match(rb"\w", bytes([byte])) for byte in range(256))
_BEFORE_LINK = ["… http".encode(), "\ufffd http".encode()]
_SPACE_OR_CONTROL = re.compile(r"[\s\x00-\x1f\x7f-\x9f]")


class Hashtags(NamedTuple):
    """The hashtags of many posts, end to end, and the row of each one's post."""

    names: Strings
    rows: Rows

    def where(self, kept: Mask) -> "Hashtags":
        return self if kept.all() else Hashtags(self.names.filter(kept), self.rows[kept])


def extract(text: str) -> list[str]:
    """The hashtags in one text, as they are written."""
    return [name for name in _full_rules().findall(text) if name and _has_letter(name)]


def from_lists(listed: Hashtags) -> Hashtags:
    """Fold the hashtags that records list, leaving out any that cannot be one."""
    names = pc.ascii_lower(pc.ascii_ltrim(listed.names, "#"))
    names = arrays.rewrite(names, _unusual(names), _fold_listed)
    return Hashtags(names, listed.rows).where(arrays.sizes(names) > 0)


def without_cut(listed: Hashtags, texts: Strings) -> Hashtags:
    """X lists "#flo…", the stump that ends a retweet, as the post's last hashtag."""
    if not len(rows := np.flatnonzero(arrays.mask(pc.ends_with(texts, "…")))):
        return listed
    stumps = pc.extract_regex(texts.take(rows), r"[#＃](?P<name>[^\s#＃]+)…$").flatten()[0]
    stumps, rows = from_lists(Hashtags(stumps.fill_null(""), rows))
    last = listed.rows.searchsorted(rows, "right") - 1
    stumps, rows, last = stumps.filter(last >= 0), rows[last >= 0], last[last >= 0]
    kept = np.ones(len(listed.rows), bool)
    kept[
        last[(listed.rows[last] == rows) & arrays.mask(pc.equal(listed.names.take(last), stumps))]
    ] = False
    return listed.where(kept)


def from_texts(texts: Strings) -> Hashtags:
    """The folded hashtags of many texts.

    Nearly every '#' follows a space and begins a short word. Those words are cut out of all the
    texts at once, and only a post with some other '#' is read by itself.
    """
    data, offsets = arrays.content(texts) + bytes(_WINDOW_BYTES + 2), arrays.offsets(texts)
    chars = np.frombuffer(data, np.uint8)
    signs = np.flatnonzero(chars == ord("#"))
    rows = offsets.searchsorted(signs, "right") - 1
    windows = sliding_window_view(chars, _WINDOW_BYTES)[signs + 1].tobytes().translate(_ENDS_WORD)
    stops = np.frombuffer(windows, bool).reshape(-1, _WINDOW_BYTES).argmax(axis=1)
    ends = np.minimum(signs + 1 + stops, offsets[rows + 1])

    clear = ((chars[signs - 1] <= ord(" ")) | (signs == offsets[rows])) & (stops > 0)
    clear &= (chars[ends] != ord("#")) & ((chars[ends] != ord(":")) | (chars[ends + 1] != ord("/")))
    unclear = arrays.holding(texts, "＃".encode())
    unclear[rows[~clear]] = True
    tails = sliding_window_view(chars, 8)[ends - 3].view("S8").ravel()
    ends -= 3 * (np.isin(tails, _BEFORE_LINK) & (ends + len(" http") <= offsets[rows + 1]))

    # Of the pieces between these bounds, every other one is a word.
    pieces = arrays.from_bytes(data, np.append(np.column_stack([signs + 1, ends]), len(data)))
    words = pc.ascii_lower(pieces.take(np.arange(0, len(pieces), 2)))
    lettered = arrays.sizes(pc.ascii_ltrim(words, "0123456789_")) > 0
    words = arrays.rewrite(words, _unusual(words), _fold_word)
    quick = Hashtags(words, rows).where(~unclear[rows] & lettered & (arrays.sizes(words) > 0))
    if not len(again := np.flatnonzero(unclear)):
        return quick
    found = list(map(extract, texts.take(again).to_pylist()))
    names = arrays.strings(list(chain.from_iterable(found)))
    return combine(quick, from_lists(Hashtags(names, again.repeat(list(map(len, found))))))


def combine(first: Hashtags, second: Hashtags) -> Hashtags:
    """Two sets of posts' hashtags as one, in order of row."""
    if not (len(first.rows) and len(second.rows)):
        return first if len(first.rows) else second
    rows = np.concatenate([first.rows, second.rows])
    order = rows.argsort(kind="stable")
    return Hashtags(pa.concat_arrays([first.names, second.names]).take(order), rows[order])


@functools.cache
def _full_rules() -> Any:
    import regex  # the standard library has no class for combining marks

    word = rf"[\p{{L}}\p{{M}}\p{{Nd}}{_SIGNS}]"
    # A '#' inside a link starts its fragment, so links match too, and capture nothing.
    host = r"(?<![\w.#＃-])(?:[a-z0-9-]{1,63}+\.){1,8}+[a-z]{2,24}+[/?]"
    link = rf"(?i:(?<![\w#＃])https?://|{host})[!-~]*+"
    start = rf"(?:(?<!&|{word})|(?<=[\ufe0e\ufe0f]))[#＃](?![\ufe0f\u20e3])"
    # An ellipsis, or an unreadable byte, cuts a word short. Before a link to the rest it does not:
    # X and Instagram cut those posts between words.
    return regex.compile(rf"{link}|{start}({word}++)(?![#＃]|://|[…\ufffd](?! http))")


def _has_letter(name: str) -> bool:
    return any(unicodedata.category(char)[0] in "LM" for char in name)


def _unusual(names: Strings) -> Mask:
    """Those that lower case alone does not fold."""
    unusual = arrays.sizes(names) > limits.HASHTAG_CHARS
    at = np.flatnonzero(np.frombuffer(arrays.content(names).translate(_UNUSUAL), bool))
    unusual[arrays.offsets(names).searchsorted(at, "right") - 1] = True
    return unusual


@functools.lru_cache(maxsize=1 << 14)
def _fold_word(word: str) -> str:
    """What follows a '#' may run on into symbols, as in #storm😀."""
    return "".join(map(_fold_listed, extract(f"#{word}")[:1]))


def _fold_listed(name: str) -> str:
    if len(name) > limits.HASHTAG_CHARS or "…" in name or "\ufffd" in name:
        return ""
    folded = fold(name).rstrip(".,;:!?")  # from a list that someone typed
    return "" if len(folded) > limits.HASHTAG_CHARS or _SPACE_OR_CONTROL.search(folded) else folded
