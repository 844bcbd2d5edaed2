"""Finds the objects in JSON that is not one to a line: an array, or pretty-printed documents."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tagdrift.posts import limits

_WINDOW_BYTES = 1 << 18
_DEEPEST = 10_000  # no decoder would go so deep
_BETWEEN = b"[], \t\r\n\xef\xbb\xbf"
_INDENT = re.compile(rb"\n([ \t]*)\Z")


class Found(NamedTuple):
    """An object, or whatever else stood in place of one, and the line where it starts."""

    value: bytes
    line: int


def split(pieces: Iterator[bytes]) -> Iterator[Found]:
    """Every outermost object, in bounded memory.

    After a broken object, reading starts again at the next line that opens one at the same indent.
    If there is no such line, the rest of the input is part of the broken object.
    """
    data, line, wanted, ended = b"", 1, _WINDOW_BYTES, False
    while data or not ended:
        parts, size = [data], len(data)
        while size < wanted and not ended:
            parts.append(next(pieces, b""))
            size, ended = size + len(parts[-1]), not parts[-1]
        data = b"".join(parts)
        spans, unfinished, broken = _scan(data[:wanted])
        done = 0
        for start, end in spans:
            gap = data[done:start]
            yield from _stray(gap, line)
            line += gap.count(b"\n")
            yield Found(value := data[start:end], line)
            line, done = line + value.count(b"\n"), end
        if done and not broken:
            data, wanted = data[done:], min(2 * wanted, _WINDOW_BYTES)
            continue
        whole = ended and wanted >= len(data)
        if unfinished is not None and not (broken or whole or wanted > limits.RECORD_BYTES):
            wanted = min(2 * wanted, limits.RECORD_BYTES + 1)
            continue

        start = min(wanted, len(data)) if unfinished is None else unfinished
        if unfinished is None and not whole:  # keep the indent of an object yet to come
            start = max(data.rfind(b"\n", start - 100, start), 0) or start
        gap, data = data[done:start], data[start:]
        wanted = _WINDOW_BYTES if unfinished is None else 64  # one break is often followed by more
        yield from _stray(gap, line)
        line += gap.count(b"\n")
        if unfinished is not None:
            indent = _INDENT.search(gap[-100:])
            kept, data, lines = _skip_to(b"\n%s{" % (indent[1] if indent else b""), data, pieces)
            yield Found(kept, line)
            line += lines


def _scan(data: bytes) -> tuple[list[tuple[int, int]], int | None, bool]:
    """Where whole objects start and end, where an unfinished one starts, and if it is broken."""
    if b"\\" in data:
        data = data.replace(b"\\\\", b"  ").replace(b'\\"', b"  ")
    chars = np.frombuffer(data, np.uint8)
    quotes = np.flatnonzero(chars == ord('"'))
    newlines = np.flatnonzero(chars == ord("\n"))
    # No string spans lines, and past one that does, it is unknown what is inside a string.
    faults = newlines[quotes.searchsorted(newlines) % 2 == 1]
    if len(faults):
        chars = chars[: faults[0]]
    braces = np.flatnonzero((chars == ord("{")) | (chars == ord("}")))
    braces = braces[quotes.searchsorted(braces) % 2 == 0]
    opens = chars[braces] == ord("{")
    depth = (2 * opens.view(np.int8) - 1).cumsum(dtype=np.int32)
    depth -= np.minimum.accumulate(np.minimum(depth, 0))  # a spare '}' closes nothing
    starts = braces[opens & (depth == 1)].tolist()
    ends = (braces[1:][(depth[1:] == 0) & (depth[:-1] == 1)] + 1).tolist()
    spans = list(zip(starts, ends, strict=False))
    if len(starts) > len(ends):
        return spans, starts[-1], len(faults) > 0 or int(depth[-1]) > _DEEPEST
    if len(faults):
        after = ends[-1] if ends else 0
        return spans, int(quotes[quotes.searchsorted(after)]), True
    return spans, None, False


def _stray(gap: bytes, line: int) -> Iterator[Found]:
    if text := gap.lstrip(_BETWEEN):
        yield Found(text.rstrip(_BETWEEN), line + gap.count(b"\n", 0, len(gap) - len(text)))


def _skip_to(opening: bytes, data: bytes, pieces: Iterator[bytes]) -> tuple[bytes, bytes, int]:
    """The start of what precedes `opening`, what is left from there, and the lines passed."""
    kept, lines = bytearray(), 0
    while True:
        end = data.find(opening)
        more = next(pieces, b"") if end < 0 else b""
        if end < 0:
            end = max(len(data) - len(opening), 0) if more else len(data)
        if len(kept) <= limits.RECORD_BYTES:
            kept += data[:end]
        lines += data.count(b"\n", 0, end)
        data = data[end:] + more
        if not more:
            return bytes(kept), data, lines
