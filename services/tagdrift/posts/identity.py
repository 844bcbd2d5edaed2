"""Turns the ids of posts and authors into 64-bit keys."""

import re
from array import array
from collections.abc import Sequence
from itertools import compress

import msgspec
import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

_NUMBERS = msgspec.json.Decoder(list[int])
# A spreadsheet or a float keeps 15 digits at best, so 5.57854E+17 stands for many ids.
_ROUNDED = re.compile(r"\d(?:[.,]\d+[Ee]\+?|[Ee]\+)\d+|\d{16,}\.0+", re.ASCII)
_WHOLE = re.compile(r"0|[1-9]\d{0,19}", re.ASCII)
_MARKED = re.compile(r"""(?:'|=")?(\d+)(?:"|\.0+)?""", re.ASCII)


def keys(ids: Sequence[str]) -> tuple[NDArray[np.uint64], list[int]]:
    """A key for each id, and the rows whose id is blank or rounded and so identifies nothing.

    A whole number is its own key. Any other id is hashed.
    """
    if (numbers := _numbers(ids)) is not None:
        return numbers, []
    found = np.fromiter(map(xxh3_64_intdigest, map(str.encode, ids)), np.uint64, len(ids))
    settled = np.frombuffer(bytearray(map(str.isidentifier, ids)), bool)
    digits = bytes(map(str.isdigit, ids))
    if (numbers := _numbers(list(compress(ids, digits)))) is not None:
        found[np.frombuffer(digits, bool)] = numbers
        settled |= np.frombuffer(digits, bool)
    vague = []
    for row in np.flatnonzero(~settled).tolist():
        given = tidy(ids[row])
        if not given or is_rounded(given):
            vague.append(row)
        elif _WHOLE.fullmatch(given) and int(given) < 1 << 64:
            found[row] = int(given)
        else:
            found[row] = hashed(given)
    return found, vague


def _numbers(ids: Sequence[str]) -> NDArray[np.uint64] | None:
    try:
        numbers = array("Q", _NUMBERS.decode(f"[{','.join(ids)}]"))
    except (msgspec.DecodeError, OverflowError):
        return None
    return np.frombuffer(numbers, np.uint64) if len(numbers) == len(ids) else None


def tidy(given: str) -> str:
    """An id without the marks that a spreadsheet leaves on a number: '12, ="12" or 12.0."""
    marked = _MARKED.fullmatch(given := given.strip())
    return given if marked is None or is_rounded(given) else marked[1]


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


def fits_x(keys: NDArray[np.uint64], time_ms: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Whether X could have given each id at that time. Until November 2010 its ids were serial."""
    made_ms = (keys >> np.uint64(22)).astype(np.int64) + 1_288_834_974_657
    serial = (keys > 10**8) & (time_ms < 1_289_000_000_000)
    return np.where(keys < 3 * 10**10, serial, abs(made_ms - time_ms) < 2 * 86_400_000)
