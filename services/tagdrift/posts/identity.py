"""Turns the ids of posts and authors into 64-bit keys."""

import re
from array import array
from collections.abc import Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

_NUMBERS = msgspec.json.Decoder(list[int])
# A spreadsheet or a float keeps 15 digits at best, so 5.57854E+17 stands for many ids.
_ROUNDED = re.compile(r"\d(?:[.,]\d+[Ee]\+?|[Ee]\+)\d+|\d{16,}\.0+", re.ASCII)
# The ways of keeping a spreadsheet's hands off a number, and the mark of one that failed to.
_WHOLE = re.compile(r"""(?:'|=")?(0|[1-9]\d{0,19})(?:"|\.0+)?""", re.ASCII)


def keys(ids: Sequence[str]) -> tuple[NDArray[np.uint64], list[int]]:
    """A key for each id, and the rows whose id is blank or rounded and so identifies nothing.

    A whole number is its own key. Any other id is hashed.
    """
    try:
        numbers = array("Q", _NUMBERS.decode(f"[{','.join(ids)}]"))
        if len(numbers) == len(ids):
            return np.frombuffer(numbers, np.uint64), []
    except (msgspec.DecodeError, OverflowError):
        pass
    found = np.fromiter(map(xxh3_64_intdigest, map(str.encode, ids)), np.uint64, len(ids))
    names = np.fromiter(map(str.isidentifier, ids), bool, len(ids))
    vague = []
    for row in np.flatnonzero(~names).tolist():
        given = ids[row].strip()
        if not given or is_rounded(given):
            vague.append(row)
        elif (whole := _WHOLE.fullmatch(given)) and int(whole[1]) < 1 << 64:
            found[row] = int(whole[1])
        else:
            found[row] = hashed(given)
    return found, vague


def is_rounded(given: str) -> bool:
    return _ROUNDED.fullmatch(given) is not None


def all_rounded(ids: Sequence[str]) -> bool:
    """Whether a file's ids went through a spreadsheet: 5.57854E+17, or 557854123456789000."""
    return len(ids) > 1 and all(
        is_rounded(given) or (given.isdigit() and given[15:] and not given[15:].strip("0"))
        for given in ids
    )


def hashed(*parts: str) -> int:
    return xxh3_64_intdigest("\0".join(parts).encode())


def own_authors(post_keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Authors for posts that have none; scrambled, so that post 7 is not by user 7."""
    return post_keys ^ np.uint64(0x9E3779B97F4A7C15)


def first_version_ms(first_key: int, edit_ms: int) -> int:
    """When an edited post first appeared, from the clock in X's ids; else the edit's own time."""
    made_ms = ((first_key >> 22) + 1_288_834_974_657) // 1000 * 1000  # as X states times
    # X allows edits for an hour. Any other answer means that the id holds no clock.
    return made_ms if 0 <= edit_ms - made_ms <= 2 * 3_600_000 else edit_ms
