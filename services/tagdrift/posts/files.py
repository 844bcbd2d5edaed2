"""Divides archives into blocks, and decodes each block on its own, in any process."""

import functools
import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from msgspec import Struct

from tagdrift.errors import TagdriftError
from tagdrift.posts import cells, cutting, documents, limits, rows
from tagdrift.posts.batch import Batch, Reject
from tagdrift.posts.header import Header
from tagdrift.posts.records import RecordReader
from tagdrift.posts.survey import Plan, survey
from tagdrift.posts.times import Clock
from tagdrift.settings.reading import Reading

_STEP_BYTES = 1 << 17  # lines are decoded while they are still in the cache
_SEGMENT_BYTES = 1 << 24


class Extent(Struct, frozen=True):
    """Some bytes of a plain file, which the process that decodes them reads for itself."""

    path: str
    start: int
    end: int


class Block(Struct, kw_only=True):
    """Whole records of one file."""

    source: str
    size: int = 0  # bytes of the file on disk that this block accounts for
    content: bytes | Extent | list[documents.Found] = b""
    line: int | None = None  # the first; if None, it is counted when a reject needs it
    clock: Clock = Clock()
    header: Header | None = None
    rejects: list[Reject] = []  # found while cutting


def read(
    files: Sequence[str], reading: Reading, timezone: str = "UTC", *, located: bool = True
) -> Iterator[Batch]:
    """The posts in files, folders and standard input ("-"), a batch at a time."""
    return map(decode, blocks(files, reading, timezone, located=located))


def blocks(
    files: Sequence[str], reading: Reading, timezone: str = "UTC", *, located: bool = True
) -> Iterator[Block]:
    """Pieces of work for `decode`. An input that is missing or of no use raises here and now.

    `timezone` is that of times which state none. With `located` false, posts need no location.
    """
    plans = survey(files, reading, timezone, located=located)
    return (block for plan in plans for block in _blocks(plan))


def decode(block: Block) -> Batch:
    content = block.content
    if isinstance(content, list):
        reader = RecordReader(block.clock)
        reader.add([found.value for found in content])
        batch = reader.batch()
    else:
        with _open(content) as file:
            size = content.end - content.start if isinstance(content, Extent) else len(content)
            if block.header:
                batch = cells.read(file.read(size), block.header, block.clock)
            else:
                batch = _decode_lines(file, size, block)
    if len(batch.rejects) > limits.REJECTS_PER_BLOCK:
        raise _flood(block, f"unreadable ({batch.rejects[0].reason})")
    if faults := batch.rejects + batch.warnings:
        first = _first_line(content) if block.line is None else block.line
        for fault in faults:
            fault.source = block.source
            fault.line = (
                content[fault.line].line if isinstance(content, list) else first + fault.line
            )
    batch.rejects += block.rejects
    return batch


def _blocks(plan: Plan) -> Iterator[Block]:
    each = plan.input
    if plan.layout == "skip":
        rejects = [Reject(each.source, 1, f"skipped: the file {plan.lacks}")] * plan.reported
        yield Block(source=each.source, size=each.size, rejects=rejects)
        return
    new = functools.partial(Block, source=each.source, clock=plan.clock, header=plan.header)
    plain = each.regular and not each.compressed
    if plain and plan.layout == "lines" and (extents := _extents(plan)):
        yield from (new(content=extent, size=extent.end - extent.start) for extent in extents)
        return
    accounted = 0
    parts = _documents(plan) if plan.layout == "documents" else _lines_or_rows(plan, plain=plain)
    for content, line, reason in parts:
        size = min(each.consumed, each.size) - accounted
        rejects = [Reject(each.source, line, reason)] if reason else []
        yield new(content=content, size=size, line=line, rejects=rejects)
        accounted += size
    if accounted < each.size:
        yield Block(source=each.source, size=each.size - accounted)


Part = tuple[bytes | Extent | list[documents.Found], int, str | None]  # content, line, fault


def _extents(plan: Plan) -> list[Extent] | None:
    """A plain file's lines, divided without reading them; None if a line is too long for that."""
    path, extents, start = str(Path(plan.input.path).resolve()), [], 0
    with Path(path).open("rb") as file:
        while start < plan.input.size:
            file.seek(min(start + plan.block_bytes, plan.input.size) - 1)
            if len(file.readline(limits.RECORD_BYTES)) == limits.RECORD_BYTES:
                return None
            extents.append(Extent(path, start, start := file.tell()))
    return extents


def _lines_or_rows(plan: Plan, *, plain: bool) -> Iterator[Part]:
    each, newline = plan.input, plan.header.newline if plan.header else b"\n"
    for cut in cutting.cut(each.pieces(last_time=True), plan.block_bytes, plan.header):
        data = cut.data
        if each.damage:  # the line that was cut might pass for a whole one, with a wrong value
            data = data[: data.rfind(newline) + 1]
        if cut.too_long:
            yield b"", cut.line, limits.RECORD_TOO_LONG
        elif data and plain:
            path = str(Path(each.path).resolve())
            yield Extent(path, cut.start, cut.start + len(data)), cut.line, None
        elif data:
            yield data, cut.line, None
    if each.damage:
        yield b"", cut.line + data.count(newline), each.damage


def _documents(plan: Plan) -> Iterator[Part]:
    held: list[documents.Found] = []
    size, last = 0, documents.Found(b"", 1)
    for last in documents.split(plan.input.pieces(last_time=True)):
        held.append(last)
        size += len(last.value) + 64
        if size >= plan.block_bytes:
            yield held, 0, None
            held, size = [], 0
    yield held, last.line + last.value.count(b"\n"), plan.input.damage


def _open(content: bytes | Extent) -> BinaryIO:
    if isinstance(content, bytes):
        return io.BytesIO(content)
    file = Path(content.path).open("rb", buffering=_STEP_BYTES)  # noqa: SIM115
    file.seek(content.start)
    return file


def _decode_lines(file: BinaryIO, size: int, block: Block) -> Batch:
    reader, end = RecordReader(block.clock), file.tell() + size
    while (left := end - file.tell()) > 0 and len(reader.rejects) <= limits.REJECTS_PER_BLOCK:
        # A file stops once past the hint and BytesIO once at it, so finish with single lines.
        lines = file.readlines(min(left - 1, _STEP_BYTES)) if left > 1 else [file.readline()]
        if not any(lines):
            raise TagdriftError(f"{block.source} became shorter while it was being read")
        reader.add(lines)
        if reader.blanks > limits.REJECTS_PER_BLOCK:
            raise _flood(block, "blank")
    return reader.batch()


def _flood(block: Block, what: str) -> TagdriftError:
    lines = f"over {limits.REJECTS_PER_BLOCK:,} lines close together"
    return TagdriftError(f"{block.source} is not an archive of posts: {lines} are {what}")


def _first_line(content: bytes | Extent | list[documents.Found]) -> int:
    if not isinstance(content, Extent):
        return 1
    changed_ns = Path(content.path).stat().st_mtime_ns
    return 1 + sum(
        _lines_in(Extent(content.path, at, min(at + _SEGMENT_BYTES, content.start)), changed_ns)
        for at in range(0, content.start, _SEGMENT_BYTES)
    )


@functools.lru_cache(maxsize=1 << 16)
def _lines_in(segment: Extent, changed_ns: int) -> int:
    """Remembered, so that a process counts through a file once however many rejects it meets."""
    with _open(segment) as file:
        return rows.count_lines(file.read(segment.end - segment.start))
