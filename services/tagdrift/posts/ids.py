"""Turns the ids of posts and authors into 64-bit keys, and reads the clock in X's ids."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from tagdrift.posts import arrays
from tagdrift.posts.arrays import Mask, Strings

Keys = NDArray[np.uint64]

# A spreadsheet or a float keeps 15 digits at best, so 5.57854E+17 stands for many ids.
ROUNDED = r"^(?:\d(?:[.,]\d+[Ee]\+?|[Ee]\+)\d+|\d{16,}\.0+)$"
_TOO_LARGE = pa.scalar(str(1 << 64), pa.string())
_X_EPOCH_MS = 1_288_834_974_657  # since then, an id is the ms that have passed and 22 more bits
_LAST_SERIAL_ID, _FIRST_ID_WITH_HASHTAGS = 3 * 10**10, 10**8
_DAY_MS = 86_400_000


def tidy(ids: Strings) -> Strings:
    """Without the marks that a spreadsheet leaves on a number: '12, ="12" or 12.0."""
    if not any(map(arrays.content(ids).__contains__, b" \t\r\n'\".")):
        return ids
    marked = r"""^(?:(?:'|=")(\d+)"?|(\d{1,15})\.0+)$"""
    return pc.replace_substring_regex(pc.utf8_trim_whitespace(ids), marked, r"\1\2")


def keys(ids: Strings) -> tuple[Keys, Mask]:
    """A key for each id, and whether the id is blank or rounded and so identifies nothing.

    A whole number is its own key. Any other id is hashed.
    """
    size, data = arrays.sizes(ids), arrays.content(ids)
    padded = np.frombuffer(data + b" ", np.uint8)[arrays.offsets(ids)[:-1]] == ord("0")
    whole = (size > 0) if data.isdigit() else arrays.mask(pc.ascii_is_decimal(ids))
    whole &= (size <= 20) & ~(padded & (size > 1))
    if (size == 20).any():
        whole &= (size < 20) | arrays.mask(pc.less(ids, _TOO_LARGE))
    found, vague = np.zeros(len(ids), np.uint64), size == 0
    found[whole] = (ids if whole.all() else ids.filter(whole)).cast(pa.uint64()).to_numpy()
    if (named := ~whole & ~vague).any():
        names = ids.filter(named).dictionary_encode()
        which = names.indices.to_numpy()
        found[named] = _hashes(names.dictionary)[which]
        vague[named] = arrays.matching(names.dictionary, ROUNDED)[which]
    return found, vague


def hashed(texts: Sequence[Strings], numbers: Sequence[NDArray[Any]] = ()) -> Keys:
    """A key for each row of these columns, whose numbers have 8 bytes each."""
    parts = [text.cast(pa.binary()) for text in texts]
    if numbers:
        rows = np.column_stack([column.view(np.uint64) for column in numbers])
        packed = pa.binary(rows.shape[1] * rows.itemsize)
        parts.append(pa.Array.from_buffers(packed, len(rows), [None, pa.py_buffer(rows)]))
    joined = pc.binary_join_element_wise(*(part.cast(pa.binary()) for part in parts), b"\0")
    return _hashes(joined)


def _hashes(column: pa.Array) -> Keys:
    values = column.cast(pa.binary()).to_numpy(zero_copy_only=False)
    return np.fromiter(map(xxh3_64_intdigest, values), np.uint64, len(values))


def own_authors(post_keys: Keys) -> Keys:
    """Authors for posts that have none; scrambled, so that post 7 is not by user 7."""
    return post_keys ^ np.uint64(0x9E3779B97F4A7C15)


def made_ms(post_keys: Keys) -> NDArray[np.int64]:
    """When X made each id, if it did; -1 for one too small to hold a clock."""
    clock_ms = (post_keys >> np.uint64(22)).astype(np.int64) + _X_EPOCH_MS
    return np.where(post_keys > _LAST_SERIAL_ID, clock_ms, -1)


def fits_x(post_keys: Keys, time_ms: NDArray[np.int64]) -> Mask:
    """Whether X could have given each id at that time."""
    serial = (post_keys > _FIRST_ID_WITH_HASHTAGS) & (time_ms < _X_EPOCH_MS + _DAY_MS)
    clocked = abs(made_ms(post_keys) - time_ms) < 2 * _DAY_MS
    return np.where(post_keys > _LAST_SERIAL_ID, clocked, serial)
