"""Cuts a stream of lines or CSV rows into parts that can be read apart from each other."""

from collections.abc import Iterator
from typing import NamedTuple

from tagdrift.posts import limits, rows
from tagdrift.posts.header import Header


class Cut(NamedTuple):
    """Whole records, with the line and the byte at which they start."""

    data: bytes
    line: int
    start: int
    too_long: bool = False  # a line past the limit stood here, and was dropped


def cut(pieces: Iterator[bytes], size: int, header: Header | None = None) -> Iterator[Cut]:
    """Parts of about `size` bytes, after the header if any. Only the last may lack a line end."""
    newline, skip = (header.newline, header.size) if header else (b"\n", 0)
    held: list[bytes] = []
    held_bytes = unended_bytes = start = 0
    line, dropping = 1, False
    for piece in pieces:
        if skip or dropping:
            passed = min(skip, len(piece)) or piece.find(newline) + 1 or len(piece)
            line, start = line + piece.count(newline, 0, passed), start + passed
            dropping = dropping and piece[passed - 1 : passed] != newline
            skip, piece = max(skip - passed, 0), piece[passed:]
        held.append(piece)
        held_bytes += len(piece)
        ended = piece.rfind(newline) + 1
        unended_bytes = len(piece) - ended if ended else unended_bytes + len(piece)
        too_long = unended_bytes > limits.RECORD_BYTES
        if not too_long and not (ended and held_bytes >= size):
            continue
        if header and not too_long:
            data = b"".join(held)
            end = rows.last_cut(data, header)
            data, rest = data[:end], data[end:]
        elif ended:
            data, rest = b"".join([*held[:-1], piece[:ended]]), piece[ended:]
        else:
            data, rest = b"".join(held)[: held_bytes - unended_bytes], b""
        if data:
            yield Cut(data, line, start)
        line, start = line + rows.count_lines(data, newline), start + held_bytes - len(rest)
        held, held_bytes = [rest], len(rest)
        if too_long:
            yield Cut(b"", line, start, too_long=True)
            dropping, unended_bytes = True, 0
    yield Cut(b"".join(held), line, start)
