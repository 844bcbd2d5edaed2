"""Finds the accounts that speak with one voice, because they post one text, reworded or not.

Each post is reduced to a sketch of its terms. MinHash (Broder 1997) brings likely copies together,
and a Bloom filter of the terms confirms them. Copies are one voice only when they are no crowd's:
real crowds write short things, once each, from wherever they are.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]

_BANDS = 4
SKETCH = np.dtype([("bands", "<u4", _BANDS), ("bits", "<u8", 2), ("terms", "u1"), ("link", "?")])

DAY_ACCOUNTS = 8  # fewer cannot make a zone worth testing
HOURS_ACCOUNTS = 3  # a few hours see only a part of those who post a text in a day
LONG_TEXT = 6  # terms: fewer can be written by many people on their own
_LINKED_TEXT = 2  # but a crowd's words seldom come with a link, and a pasted headline's do
_LEAST_SHARED = 4  # words
_ALIKE = 0.55  # the share of the longer text's terms that two copies have in common
_COPIES_SAMPLED, _MOST_COPIES = 40, 0.65
_AT_ONCE_MS = 20 * 60_000  # from the middle of them, on average
_ONE_PLACE = 0.7
_SEEDS = np.random.default_rng(0).integers(1 << 62, size=2 * _BANDS + 1, dtype=np.uint64) * 2 + 1


def sketch(
    hashes: NDArray[np.uint64], is_term: Flags, words: Indices, rows: Indices, has_link: Flags
) -> NDArray[np.void]:
    """A SKETCH of each post. Post `rows[k]` holds the word `hashes[words[k]]`.

    Terms are the words that carry meaning. A headline has few, so with a link all words count.
    """
    sketches = np.zeros(len(has_link), SKETCH)
    used = is_term[words] | has_link[rows]
    pairs = np.sort(rows[used] << 32 | words[used])
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    rows, terms = pairs >> 32, pairs & 0xFFFFFFFF
    begins = np.flatnonzero(np.diff(rows, prepend=-1))
    if not len(begins):
        return sketches
    posts = rows[begins]
    shuffled = (np.multiply.outer(_SEEDS, hashes) >> 32).astype(np.uint32)
    least = np.array([np.minimum.reduceat(order[terms], begins) for order in shuffled[:-1]])
    sketches["bands"][posts] = (least[::2] * np.uint32(0x9E3779B1) + least[1::2]).T
    bit = shuffled[-1] >> 25
    for half in (0, 1):
        flags = (bit >> 6 == half).astype(np.uint64) << (bit & 63)
        sketches["bits"][posts, half] = np.bitwise_or.reduceat(flags[terms], begins)
    sketches["terms"] = np.bincount(rows, is_term[terms], len(has_link)).clip(max=255)
    sketches["link"] = has_link
    return sketches


class Posters(NamedTuple):
    """Who wrote each post, where and when."""

    author: Indices
    anonymous: Flags
    locality: Indices
    area: Indices
    time_ms: Indices  # ascending


def voices(
    sketches: NDArray[np.void], posters: Posters, min_accounts: int = DAY_ACCOUNTS
) -> Indices:
    """Each post's voice: its author, or for a ring a number above every author's.

    A sketch with no terms, as a retweet's is, copies nothing.
    """
    author = posters.author
    rows, text = _copied_texts(sketches, author, min_accounts)
    if not len(rows):
        return author
    texts, authors, who = text.max() + 1, author.max() + 1, author[rows]
    size = np.bincount(text)

    def most(flags: Flags) -> Flags:
        return 2 * np.bincount(text, flags, texts) > size

    def in_one(place: Indices) -> Flags:
        cells, posts = np.unique(text << 32 | place[rows], return_counts=True)
        largest = np.zeros(texts, np.intp)
        np.maximum.at(largest, cells >> 32, posts)
        return largest >= _ONE_PLACE * size

    # A petition goes round a state for hours. A ring's accounts all post within minutes.
    middle = np.bincount(text, posters.time_ms[rows]) / size
    at_once = np.bincount(text, np.abs(posters.time_ms[rows] - middle[text])) / size < _AT_ONCE_MS
    in_one_place = in_one(posters.locality) | (in_one(posters.area) & at_once)
    wording = np.zeros(len(rows), bool)
    wording[np.unique(sketches["bits"][rows].sum(1) + text.astype(np.uint64), True)[1]] = True
    is_varied = 4 * np.bincount(text, wording, texts) > size
    # Likeness is passed along a chain, and talk of one subject can form one with no text in common.
    common = _common_words(sketches["bits"][rows], text)
    is_long = most(sketches["terms"][rows] >= LONG_TEXT) & (common >= LONG_TEXT - 1)
    is_headline = most(sketches["link"][rows]) & ~is_varied
    # With no authors to go by, a filled-in template is one employer's; a petition is not varied.
    is_template = most(posters.anonymous[rows]) & is_long & is_varied
    joins_in_again = _distinct(who, text, authors)[who] >= 2
    is_routine = most(joins_in_again) | (size >= 2 * _distinct(text, who, texts))
    is_ring = (in_one_place & (is_long | is_headline)) | is_template | is_routine
    is_ring &= common >= _LEAST_SHARED

    # Texts that share accounts are one ring's. What each account writes by itself stays its own.
    links = is_ring[text] & joins_in_again
    ring = _components(text[links], texts + who[links], texts + authors)
    rows, text, voice = rows[is_ring[text]], text[is_ring[text]], author.copy()
    voice[rows] = authors + ring[text]
    return voice


def _copied_texts(
    sketches: NDArray[np.void], author: Indices, min_accounts: int
) -> tuple[Indices, Indices]:
    """The posts whose text `min_accounts` accounts share, and a number for each such text."""
    least = np.where(sketches["link"], _LINKED_TEXT, LONG_TEXT - 1)
    rows = np.flatnonzero(sketches["terms"] >= least)
    if len(rows) < min_accounts:
        return rows[:0], rows[:0]
    bits, positions = sketches["bits"][rows], np.arange(len(rows), dtype=np.uint64)
    size, links = _size(bits), []
    for band in sketches["bands"][rows].T:
        # Within a bucket, each post is compared with the next in time.
        ordered = np.sort(band.astype(np.uint64) << 32 | positions)
        alike = np.flatnonzero(ordered[1:] >> 32 == ordered[:-1] >> 32)
        first, second = (ordered[at].astype(np.uint32).astype(np.intp) for at in (alike, alike + 1))
        shared = _size(bits.take(first, axis=0) & bits.take(second, axis=0))
        copy = shared >= _ALIKE * np.maximum(size[first], size[second])
        copy &= shared >= _LEAST_SHARED
        links.append((first[copy], second[copy]))
    first, second = map(np.concatenate, zip(*links, strict=True))
    if len(first) < min_accounts - 1:
        return rows[:0], rows[:0]
    text = _components(first, second, len(rows))
    common = np.bincount(text)[text] >= min_accounts
    rows, text = rows[common], text[common]
    common = _distinct(text, author[rows], len(positions))[text] >= min_accounts
    return rows[common], np.unique(text[common], return_inverse=True)[1]


def _common_words(bits: NDArray[np.uint64], text: Indices) -> Indices:
    """For each text, how many words most of its first copies have."""
    order = np.argsort(text, kind="stable")
    size = np.bincount(text)
    sampled = np.minimum(size, _COPIES_SAMPLED)
    firsts = sampled.cumsum() - sampled
    chosen = order[(size.cumsum() - size - firsts).repeat(sampled) + np.arange(sampled.sum())]
    holders = np.add.reduceat(np.unpackbits(bits[chosen].view(np.uint8), axis=1), firsts)
    return (holders >= _MOST_COPIES * sampled[:, None]).sum(axis=1)


def _distinct(owner: Indices, item: Indices, owners: int) -> Indices:
    """How many distinct items each owner has."""
    pairs = np.sort(owner << 32 | item)
    return np.bincount(pairs[np.diff(pairs, prepend=-1) != 0] >> 32, minlength=owners)


def _size(bits: NDArray[np.uint64]) -> NDArray[np.uint8]:
    counts = np.bitwise_count(bits)
    return counts[:, 0] + counts[:, 1]


def _components(first: Indices, second: Indices, nodes: int) -> Indices:
    from scipy import sparse  # its graphs are slow to import

    edges = sparse.coo_array((np.ones(len(first), bool), (first, second)), (nodes, nodes))
    return sparse.csgraph.connected_components(edges, directed=False)[1].astype(np.intp)
