"""Lines of JSON on their way to the process that decodes them."""

import functools
import io
import os
import tempfile
from multiprocessing import reduction
from pathlib import Path
from typing import Any, BinaryIO

from msgspec import Struct

from tagdrift.posts import chunks, limits

STEP_BYTES = 1 << 17  # lines are decoded while they are still in the cache
_SEGMENT_BYTES = 1 << 24


class Extent(Struct, frozen=True):
    """Some lines of a plain file, which any process can read for itself."""

    path: Path
    start: int
    end: int

    def open(self) -> BinaryIO:
        file = self.path.open("rb", buffering=STEP_BYTES)
        file.seek(self.start)
        return file

    def first_line(self) -> int:
        changed_ns = self.path.stat().st_mtime_ns
        return 1 + sum(
            _lines_in(Extent(self.path, at, min(at + _SEGMENT_BYTES, self.start)), changed_ns)
            for at in range(0, self.start, _SEGMENT_BYTES)
        )


class Held:
    """Lines that were decompressed or piped.

    They reach another process in a file with no name: to send them down a pipe costs more than
    to decode them.
    """

    def __init__(self, data: bytes, shared: Any = None, end: int = 0) -> None:
        self._data, self._shared, self.end = data, shared, end or len(data)

    def open(self) -> BinaryIO:
        if self._shared:
            return os.fdopen(self._shared.detach(), "rb", STEP_BYTES)
        return io.BytesIO(self._data)

    def __reduce__(self) -> tuple[Any, ...]:
        if self.end < STEP_BYTES or os.name != "posix":
            return Held, (self._data,)
        with tempfile.TemporaryFile() as file:
            file.write(self._data)
            file.seek(0)
            return Held, (b"", reduction.DupFd(file.fileno()), self.end)


def extents(path: Path, size: int, block_bytes: int) -> list[Extent] | None:
    """A plain file's lines, divided without reading them; None if a line is too long for that."""
    found, start = [], 0
    with path.open("rb") as file:
        while start < size:
            file.seek(min(start + block_bytes, size) - 1)
            if len(file.readline(limits.RECORD_BYTES)) == limits.RECORD_BYTES:
                return None
            found.append(Extent(path, start, start := file.tell()))
    return found


@functools.lru_cache(maxsize=1 << 16)
def _lines_in(segment: Extent, changed_ns: int) -> int:
    """Remembered, so that a process counts through a file once however many rejects it meets."""
    with segment.open() as file:
        return chunks.count_lines(file.read(segment.end - segment.start))
