"""Reads CSV and its kin: finds the header, splits rows, and knows where a file can be cut.

Arrow splits the rows. It lets a stray quote join two of them, so text in which a quote or a row is
out of place goes to the standard library's strict reader, a row at a time.
"""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from tagdrift.posts import arrays, limits
from tagdrift.posts.batch import STRAY_BYTES, Reject
from tagdrift.posts.tables.roles import by_name

_TITLE_LINES = 30  # exports put titles and notes above the header
_LINE = re.compile(rb"([^\r\n]*+)(\r*\n|\r|\Z)")
_DELIMITERS = ",;\t|"
_VALUE = re.compile(r"\d[-/.:,]\d|\d{5}|#\w")  # as no column's name has
_ROW_BYTES = 1 << 19  # how far to look for the end of a row


class Dialect(Struct):
    """How one file writes its rows."""

    names: list[str]  # all "" if it has no header
    delimiter: str
    newline: bytes
    padded: bool  # a space follows each delimiter
    start: int  # bytes before the first row


class Split(NamedTuple):
    """Some columns of the rows in a piece of a file. Lines count from 0."""

    columns: list[arrays.Strings]
    lines: NDArray[np.int64]
    rejects: list[Reject]
    warnings: list[Reject]


def find_dialect(head: bytes, chosen: Mapping[str, str]) -> Dialect | None:
    """The header is the first line that names a time and a text.

    Failing that, the rows are those of the commonest width, and the header is the one before the
    first that holds values, if there is one before it.
    """
    lines = list(islice(_LINE.finditer(head), _TITLE_LINES))
    named = {role: name for role, name in chosen.items() if not name.isdecimal()}
    for line in lines:
        for delimiter in sorted(_DELIMITERS, key=line[1].decode("latin-1").count, reverse=True):
            for _, header in _as_headers([line], delimiter):
                roles = by_name(header.names, named)[1].keys()
                if "time" in roles and roles & {"text", "hashtags"}:
                    return header
    by_shape = defaultdict(list)
    for delimiter in _DELIMITERS:
        for start, row in _as_headers(lines, delimiter):
            by_shape[delimiter, len(row.names)].append((start, row))
    rows = max(by_shape.values(), key=lambda like: len(like) * len(like[0][1].names), default=[])
    above: Dialect | None = None
    for start, row in rows:
        if sum(map(bool, row.names)) > min(len(row.names) // 2, 2):  # or else it is a title
            if any(map(_VALUE.search, row.names)):
                start = start or 3 * head.startswith(b"\xef\xbb\xbf")
                return above or replace(row, names=[""] * len(row.names), start=start)
            above = row
    return rows[0][1] if rows else None


def _as_headers(lines: list[re.Match[bytes]], delimiter: str) -> Iterator[tuple[int, Dialect]]:
    """Where each row of several cells starts, and the dialect of a file that it would head."""
    texts = [line[0].decode("utf-8-sig", "replace") for line in lines]
    reader, first = csv.reader(texts, delimiter=delimiter, skipinitialspace=True), 0
    with suppress(csv.Error):
        for names in reader:
            if len(names) > 1:
                padded = texts[first].count(delimiter + " ") >= len(names) - 1
                last = lines[reader.line_num - 1]
                newline = last[2][-1:] or b"\n"
                yield lines[first].start(), Dialect(names, delimiter, newline, padded, last.end())
            first = reader.line_num


def split(data: bytes, dialect: Dialect, wanted: Sequence[int]) -> Split:
    """The `wanted` columns of every row that has the header's width."""
    warnings: list[Reject] = []
    rejects: list[Reject] = []
    try:
        pa.array([data], pa.binary()).cast(pa.string())
    except pa.ArrowInvalid:
        sound = data.decode(errors="replace").encode()
        line = sound.count(dialect.newline, 0, sound.find("\ufffd".encode()))
        data, warnings = sound, [Reject("", line, STRAY_BYTES)]
    lines = _row_lines(data, dialect)
    table = None if lines is None else _all_at_once(data, dialect, wanted)
    if lines is not None and table is not None and len(table) == len(lines):
        columns = [table[str(index)].chunk(0) for index in wanted]
    else:
        rows: dict[int, list[str]] = {}
        for line, row in _one_by_one(data, dialect):
            if isinstance(row, list):
                rows[line] = row
            elif len(rejects) <= limits.REJECTS_PER_BLOCK:
                rejects.append(Reject("", line, row))
        columns = [arrays.strings([row[index] for row in rows.values()]) for index in wanted]
        lines = np.array(list(rows), np.int64)
    # Files joined end to end repeat their header, and spreadsheets pad with empty rows.
    spare = np.ones((2, len(lines)), bool)
    for index, column in zip(wanted, columns, strict=True):
        if spare.any():
            spare[0] &= arrays.mask(pc.ends_with(column, dialect.names[index])) & any(dialect.names)
            spare[1] &= arrays.sizes(pc.ascii_trim_whitespace(column)) == 0
    if not (kept := ~spare.any(axis=0)).all():
        columns, lines = [column.filter(kept) for column in columns], lines[kept]
    return Split(columns, lines, rejects, warnings)


def _all_at_once(data: bytes, dialect: Dialect, wanted: Sequence[int]) -> pa.Table | None:
    names = list(map(str, range(len(dialect.names))))
    kinds = {str(index): pa.string() for index in wanted}
    with suppress(pa.ArrowInvalid):
        return pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                column_names=names, use_threads=False, block_size=len(data) + 1
            ),
            pyarrow.csv.ParseOptions(delimiter=dialect.delimiter, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(
                column_types=kinds, include_columns=list(kinds), check_utf8=False
            ),
        ).combine_chunks()
    return None


def last_cut(data: bytes | bytearray, dialect: Dialect) -> int:
    """Where a row starts near the end of `data`, which itself starts with one; 0 if nowhere.

    An even number of quotes before a line end proves it in a sound file. One stray quote reverses
    that proof, so the line after the cut must also begin a whole row.
    """
    quotes, end = int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord('"'))), len(data)
    last = data.rfind(dialect.newline) + 1
    quoted, whole_row, even = quotes > 0, 0, 0
    for _ in range(limits.LINES_PER_ROW if quoted else 0):
        if not (cut := data.rfind(dialect.newline, 0, max(end - 1, 0)) + 1):
            break
        quotes, end = quotes - data.count(b'"', cut, end), cut
        if quotes % 2 and whole_row:
            continue
        if _starts_row(bytes(data[cut : min(last, cut + _ROW_BYTES)]), dialect):
            if quotes % 2 == 0:
                return cut
            whole_row = cut
        elif quotes % 2 == 0:
            even = even or cut
    return whole_row or even or (last if not quoted or len(data) > _ROW_BYTES else 0)


def _starts_row(data: bytes, dialect: Dialect) -> bool:
    lines = _text(data, dialect)
    reader = _reader(lines, dialect)
    try:
        row: list[str] = next(reader, [])
    except csv.Error:
        return False
    raw = data.split(dialect.newline, reader.line_num)[: reader.line_num]
    return len(row) == len(dialect.names) and sum(line.count(b'"') for line in raw) % 2 == 0


def _row_lines(data: bytes, dialect: Dialect) -> NDArray[np.int64] | None:
    """The line on which each row starts; None unless every quote is where CSV allows one."""
    if dialect.padded or dialect.newline != b"\n" or not data.endswith(b"\n"):
        return None
    chars = np.frombuffer(data, np.uint8)
    ends = np.flatnonzero(chars == ord("\n"))
    lines = np.arange(len(ends))
    if b'"' in data:
        quotes = np.flatnonzero(chars == ord('"'))
        beside = np.zeros(256, bool)
        beside[list(f'"\r\n{dialect.delimiter}'.encode())] = True
        opening, closing = chars.take(quotes[::2] - 1), chars.take(quotes[1::2] + 1)
        if len(quotes) % 2 or not (beside.take(opening).all() and beside.take(closing).all()):
            return None
        last_lines = np.flatnonzero(quotes.searchsorted(ends) % 2 == 0)
        ends, lines = ends[last_lines], np.concatenate([[0], last_lines[:-1] + 1])
    lines = lines[np.diff(ends, prepend=-1) > 2]  # Arrow skips blank lines
    return lines if len(lines) else None


def _one_by_one(data: bytes, dialect: Dialect) -> Iterator[tuple[int, list[str] | str]]:
    """Each row, or the reason why a line starts none. A bad row costs only its own lines."""
    lines = list(_text(data, dialect))
    width, start = len(dialect.names), 0
    while start < len(lines):
        first, window = start, lines[start : start + limits.LINES_PER_ROW]
        reader = _reader(window, dialect)
        try:
            for row in reader:
                end = first + reader.line_num
                if len(row) >= width and not "".join(row[width:]).strip():
                    yield start, row
                elif "".join(row).strip():
                    yield start, f"the row has {len(row)} cells where the header has {width}"
                start = end
        except csv.Error as error:
            if start == first or reader.line_num < len(window):
                yield start, _alone(lines[start], dialect, error)
                start += 1


def _alone(line: str, dialect: Dialect, error: csv.Error) -> list[str] | str:
    """A line whose quotes break the rules may still be a row, as with "a \\"quoted\\" word"."""
    if "field limit" in str(error):
        return f"a cell is over the limit of {csv.field_size_limit():,} characters"
    if line.count('"') % 2 == 0:
        try:
            row = next(_reader([line.replace('\\"', '""')], dialect, strict=False))
        except csv.Error:
            return "a line break stands outside quotes"
        if len(row) == len(dialect.names):
            return row
    return "a quoted cell is cut short, or holds a quote that is not doubled"


def _text(data: bytes, dialect: Dialect) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), "utf-8", "replace", dialect.newline.decode())


def _reader(lines: Iterable[str], dialect: Dialect, *, strict: bool = True) -> Any:
    return csv.reader(
        lines, delimiter=dialect.delimiter, skipinitialspace=dialect.padded, strict=strict
    )
