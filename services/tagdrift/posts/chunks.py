"""Cuts a stream of lines or CSV rows into chunks that can be read apart from each other."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tagdrift.posts import limits
from tagdrift.posts.tables.delimited import Dialect, last_cut


class Chunk(NamedTuple):
    """Whole records, and the line at which they start."""

    data: bytes
    line: int
    too_long: bool = False  # a line past the limit stood here, and was dropped


def cut(pieces: Iterator[bytes], size: int, dialect: Dialect | None = None) -> Iterator[Chunk]:
    """Chunks of about `size` bytes, after the header if any. Only the last may lack a line end."""
    newline, header_bytes = (dialect.newline, dialect.start) if dialect else (b"\n", 0)
    held, line = bytearray(), 1
    whole_bytes, dropping = 0, False  # how much of what is held is whole lines
    for piece in pieces:
        if header_bytes:
            line += piece.count(newline, 0, header_bytes)
            piece, header_bytes = piece[header_bytes:], max(header_bytes - len(piece), 0)
        if dropping:
            _, ended, piece = piece.partition(newline)
            line, dropping = line + len(ended), not ended
        if last_end := piece.rfind(newline) + 1:
            whole_bytes = len(held) + last_end
        held += piece
        too_long = len(held) - whole_bytes > limits.RECORD_BYTES
        if too_long or (last_end and len(held) >= size):
            end = last_cut(held, dialect) if dialect and not too_long else whole_bytes
            data = bytes(memoryview(held)[:end])
            held, whole_bytes = held[end:], whole_bytes - end
            if data:
                yield Chunk(data, line)
            line += count_lines(data, newline)
        if too_long:
            yield Chunk(b"", line, too_long=True)
            held, dropping = bytearray(), True
    yield Chunk(bytes(held), line)


def count_lines(data: bytes, newline: bytes = b"\n") -> int:
    chars = np.frombuffer(data, np.uint8)
    step = 1 << 18  # so that the comparison stays in the cache
    parts = (chars[at : at + step] == newline[0] for at in range(0, len(chars), step))
    return sum(map(int, map(np.count_nonzero, parts)))
