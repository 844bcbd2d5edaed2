"""Finds the objects in JSON that is not one to a line: an array, or pretty-printed documents."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import msgspec

from tagdrift.posts import limits

_LOOK_AHEAD_BYTES = 1 << 16
_LONGEST_OPENING = 512
_BETWEEN = re.compile(rb"[][,;\s\xef\xbb\xbf]*")
_FIRST_KEY = re.compile(rb'\{\s*("[^"\n]{1,99}")')
_INDENT = re.compile(rb"\n[ \t]*\Z")
_skip_value = msgspec.json.Decoder(msgspec.Raw).decode


class Found(NamedTuple):
    """An object, or whatever else stood in place of one, and the line where it starts."""

    value: bytes
    line: int
    whole: bool = True


class _Window:
    """The part of a stream that is being read."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self.data, self.at, self.line, self._pieces = b"", 0, 1, pieces

    @property
    def left(self) -> int:
        return len(self.data) - self.at

    def fill(self, size: int) -> bool:
        """Read until `size` bytes are left, and say whether that added any."""
        parts, left = [], self.left
        while left < size and (piece := next(self._pieces, b"")):
            parts.append(piece)
            left += len(piece)
        if parts:
            self.data, self.at = b"".join([self.data[self.at :], *parts]), 0
        return bool(parts)

    def take(self, size: int) -> bytes:
        taken = self.data[self.at : self.at + size]
        self.at, self.line = self.at + len(taken), self.line + taken.count(b"\n")
        return taken


def split(pieces: Iterator[bytes], start: int = 0, *, wrapped: bool = False) -> Iterator[Found]:
    """Every outermost object after `start`, in bounded memory.

    A `wrapped` array is a field of an object, whose other fields are passed over.
    """
    window = _Window(pieces)
    window.fill(start)
    window.take(start)
    while window.fill(_LOOK_AHEAD_BYTES) or window.left:
        gap = window.take(next(_BETWEEN.finditer(window.data, window.at)).end() - window.at)
        line, first = window.line, window.data[window.at : window.at + 1]
        if not _BETWEEN.sub(b"", first):
            continue
        if wrapped and b"]" in gap and first in b'"}':
            window.data, window.at, wrapped = b"{" + window.data[window.at :], 0, False
            window.take(_object_size(window) or 1)
        elif first == b"{" and (size := _object_size(window)):
            yield Found(window.take(size), line)
        else:
            yield Found(_take_broken(window, gap), line, whole=False)


def _object_size(window: _Window) -> int | None:
    """None if the object is broken."""
    while True:
        try:
            _skip_value(memoryview(window.data)[window.at :])
            return len(window.data[window.at :].rstrip())
        except (msgspec.DecodeError, RecursionError) as error:
            if after := re.search(r"trailing characters \(byte (\d+)", str(error)):
                return window.data.rindex(b"}", 0, window.at + int(after[1]) - 1) + 1 - window.at
            unfinished = "truncated" in str(error) and window.left <= limits.RECORD_BYTES
            if not (unfinished and window.fill(2 * window.left)):
                break
    with suppress(ValueError, RecursionError):  # Python writes NaN, and only Python reads it
        return json.JSONDecoder().raw_decode(window.data[window.at :].decode("latin-1"))[1]
    return None


def _take_broken(window: _Window, gap: bytes) -> bytes:
    """Up to the next object that starts a line at this indent, or that has this first key."""
    indent, key = _INDENT.search(gap), _FIRST_KEY.match(window.data, window.at)
    opening = (indent[0] if indent else b"\n") + rb"(?=\{)"
    if key and not indent:
        opening += rb"|(?<=\})[,\s]{0,99}(?=\{\s{0,99}%s)" % re.escape(key[1])
    following = re.compile(opening if key or indent else rb"\n[ \t]*(?=[\[{])")
    kept = bytearray(window.take(1))
    while not (found := following.search(window.data, window.at)):
        passed = window.take(max(window.left - _LONGEST_OPENING, 0))
        if len(kept) <= limits.RECORD_BYTES:
            kept += passed
        if not window.fill(window.left + _LOOK_AHEAD_BYTES):
            break
    kept += window.take(found.start() - window.at if found else window.left)
    return bytes(kept).rstrip(b"], \t\r\n")
