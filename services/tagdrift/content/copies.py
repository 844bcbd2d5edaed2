"""Finds the accounts that speak with one voice, because they post one text, reworded or not.

Each post is reduced to a sketch of its terms. MinHash (Broder 1997) brings likely copies together,
and a Bloom filter of the terms confirms them. Copies are one voice only when they are no crowd's:
real crowds write short things, once each, from wherever they are.
"""

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]

_BANDS = 4
SKETCH = np.dtype([("bands", "<u4", _BANDS), ("bits", "<u8", 2), ("terms", "u1"), ("link", "?")])

MIN_ACCOUNTS = 8  # fewer cannot make a zone worth testing
LONG_TEXT = 6  # terms: fewer can be written by many people on their own
_LINKED_TEXT = 3  # but a crowd's words seldom come with a link, and a pasted headline's do
_ALIKE = 0.55  # the share of the longer text's terms that two copies have in common
_ONE_PLACE = 0.7
_SEEDS = np.random.default_rng(0).integers(1 << 62, size=2 * _BANDS + 1, dtype=np.uint64) * 2 + 1


def sketch(
    hashes: NDArray[np.uint64], terms: Indices, rows: Indices, has_link: Flags
) -> NDArray[np.void]:
    """A SKETCH of each post. Post `rows[k]` (ascending) holds the term `hashes[terms[k]]`."""
    sketches = np.zeros(len(has_link), SKETCH)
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
    sketches["terms"], sketches["link"] = _size(sketches["bits"]), has_link
    return sketches


def voices(
    sketches: NDArray[np.void], author: Indices, place: Indices, anonymous: Flags
) -> Indices:
    """Each post's voice: its author, or for a ring a number above every author's.

    Posts come in order of time. A sketch with no terms, as a retweet's is, copies nothing.
    """
    rows, text = _copied_texts(sketches, author)
    if not len(rows):
        return author
    texts, authors, who = text.max() + 1, author.max() + 1, author[rows]
    size = np.bincount(text)

    def most(flags: Flags) -> Flags:
        return 2 * np.bincount(text, flags, texts) > size

    places = place.max() + 1
    cells, posts = np.unique(text * places + place[rows], return_counts=True)
    in_one_place = np.zeros(texts, bool)
    in_one_place[(cells // places)[posts >= _ONE_PLACE * size[cells // places]]] = True
    wording = np.zeros(len(rows), bool)
    wording[np.unique(sketches["bits"][rows].sum(1) + text.astype(np.uint64), True)[1]] = True
    is_varied = 4 * np.bincount(text, wording, texts) > size
    is_long = most(sketches["terms"][rows] >= LONG_TEXT)
    is_headline = most(sketches["link"][rows]) & ~is_varied
    # With no authors to go by, a filled-in template is one employer's; a petition is not varied.
    is_template = most(anonymous[rows]) & is_long & is_varied
    joins_in_again = most(_distinct(who, text, authors)[who] >= 2)
    is_ring = (in_one_place & (is_long | is_headline)) | is_template | joins_in_again

    # An account that joins in twice is the ring's in all that it posts.
    rows, text, who = (column[is_ring[text]] for column in (rows, text, who))
    is_member = _distinct(who, text, authors) >= 2
    ring = _components(text[is_member[who]], texts + who[is_member[who]], texts + authors)
    voice = np.where(is_member[author], authors + ring[texts + author], author)
    voice[rows] = authors + ring[text]
    return voice


def _copied_texts(sketches: NDArray[np.void], author: Indices) -> tuple[Indices, Indices]:
    """The posts whose text `MIN_ACCOUNTS` accounts share, and a number for each such text."""
    least = np.where(sketches["link"], _LINKED_TEXT, LONG_TEXT - 1)
    rows = np.flatnonzero(sketches["terms"] >= least)
    if len(rows) < MIN_ACCOUNTS:
        return rows[:0], rows[:0]
    bits, positions = sketches["bits"][rows], np.arange(len(rows), dtype=np.uint64)
    size, least, links = _size(bits), least[rows], []
    for band in sketches["bands"][rows].T:
        # Within a bucket, each post is compared with the next in time.
        ordered = np.sort(band.astype(np.uint64) << 32 | positions)
        alike = np.flatnonzero(ordered[1:] >> 32 == ordered[:-1] >> 32)
        first, second = (ordered[at].astype(np.uint32).astype(np.intp) for at in (alike, alike + 1))
        shared = _size(bits.take(first, axis=0) & bits.take(second, axis=0))
        copy = shared >= _ALIKE * np.maximum(size[first], size[second])
        copy &= shared >= np.maximum(least[first], least[second])
        links.append((first[copy], second[copy]))
    first, second = map(np.concatenate, zip(*links, strict=True))
    if len(first) < MIN_ACCOUNTS - 1:
        return rows[:0], rows[:0]
    text = _components(first, second, len(rows))
    common = np.bincount(text)[text] >= MIN_ACCOUNTS
    rows, text = rows[common], text[common]
    common = _distinct(text, author[rows], len(positions))[text] >= MIN_ACCOUNTS
    return rows[common], np.unique(text[common], return_inverse=True)[1]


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
