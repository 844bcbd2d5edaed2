"""Reads JSON records of every format, mixed in any way, from files and from Kafka alike."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from operator import length_hint
from typing import Any

import msgspec
import numpy as np

from tagdrift.posts import arrays, ids, limits, records
from tagdrift.posts.batch import STRAY_BYTES, Batch, Reject, merge
from tagdrift.posts.normalise import normalise
from tagdrift.posts.records import FLAT, V1, Format, documents, notices, repair, rows
from tagdrift.posts.records.collector import Collector
from tagdrift.posts.times import Clock

_UNDECODABLE = (ValueError, RecursionError)  # msgspec's errors and Unicode's are ValueErrors
_ODD_KEY = re.compile(r'["\\\0-\x1f]')  # msgspec cannot name a field so
# A nested format or a table's exporter; what decodes its records; and what reads one of them.
Guess = tuple[Format | str, Callable[[bytes], Any], Callable[[Any, Collector], Sequence[Any]]]


def decode_records(values: Sequence[bytes | None], timezone: str = "UTC") -> Batch:
    """The posts in Kafka values. Positions, and the lines of rejects, are indices in `values`."""
    reader = RecordReader(Clock(timezone))
    reader.add([b"null" if value is None else value for value in values])
    return reader.batch()


class RecordReader:
    """Gathers records, and gives them all as one batch. With `chosen` fields, all are rows."""

    def __init__(self, clock: Clock, chosen: rows.Chosen = ()) -> None:
        self.blanks = 0
        self.rejects: list[Reject] = []
        self.found: dict[Format | str, Collector] = defaultdict(Collector)
        self._clock, self._chosen = clock, chosen
        self._guess: Guess | None = None
        self._count = self._control = 0
        self._deleted: list[str] = []
        self._warnings: list[Reject] = []

    def add(self, values: Sequence[bytes]) -> None:
        """Decode runs of like records at full speed, and each exception to a run by itself."""
        within_limit = max(map(len, values), default=0) <= limits.RECORD_BYTES
        remaining, start = iter(values), 0
        while start < len(values):
            if self._guess and within_limit:
                form, decode, read = self._guess
                found, end = self.found[form], len(values)
                cells = found.cells
                try:
                    for record in map(decode, remaining):
                        cells += read(record, found)
                except _UNDECODABLE:
                    end -= length_hint(remaining) + 1
                found.positions += range(self._count + start, self._count + end)
            else:
                end, _ = start, next(remaining)
            if end < len(values):
                self._add_one(values[end], self._count + end)
            start = end + 1
        self._count += len(values)

    def batch(self) -> Batch:
        parts = self.found or {V1: Collector()}
        whole = merge([self._posts(form, found) for form, found in parts.items()])
        return Batch(
            whole.posts,
            whole.control + self._control + self.blanks,
            ids.keys(ids.tidy(arrays.strings(self._deleted)))[0].tolist() if self._deleted else [],
            sorted(whole.rejects + self.rejects, key=lambda reject: reject.line),
            whole.warnings + self._warnings,
        )

    def _posts(self, form: Format | str, found: Collector) -> Batch:
        position = np.array(found.positions, np.int64).repeat(found.posts_per_record or 1)
        if isinstance(form, str):
            return rows.read(form, found.cells, position, self._clock)
        batch = normalise(found.raw_posts(flat=form is FLAT), position, self._clock)
        batch.control = found.posts_per_record.count(0)  # empty pages
        return batch

    def _add_one(self, value: bytes, position: int, *, split: bool = True) -> None:
        if len(value) > limits.RECORD_BYTES:
            self._reject(position, limits.RECORD_TOO_LONG)
        elif not value or value.isspace():
            self.blanks += 1  # a keep-alive
        else:
            try:
                parsed, stray_bytes = repair.parse(value)
            except RecursionError:
                self._reject(position, limits.TOO_DEEP)
            except ValueError as error:
                if split and str(error).startswith("Extra data"):  # files joined with no line end
                    for found in documents.split(iter([value])):
                        self._add_one(found.value, position, split=False)
                else:
                    self._reject(position, repair.describe(error, value))
            else:
                if stray_bytes and not self._warnings:
                    self._warnings.append(Reject("", position, STRAY_BYTES))
                self._add_json(value, parsed, position)

    def _add_json(self, value: bytes, parsed: Any, position: int) -> None:
        if self._add_sound(value, parsed, position):
            return
        if len(value) > 2 * limits.NESTING and repair.depth(parsed) > limits.NESTING:
            self._reject(position, limits.TOO_DEEP)
            return
        for record in records.unwrap(parsed):
            if reason := self._add_parsed(record, position):
                self._reject(position, reason)

    def _add_sound(self, value: bytes, parsed: Any, position: int) -> bool:
        """Add a sound post of a nested format, and expect more; say whether it was one."""
        if self._chosen or not (form := isinstance(parsed, dict) and records.format_of(parsed)):
            return False
        try:
            record = records.decoder(form)(value)
        except _UNDECODABLE:
            return False
        self._keep(form, form.read(record, self.found[form]), position)
        self._guess = form, records.decoder(form), form.read
        return True

    def _add_parsed(self, record: Any, position: int) -> str | None:
        """Add a post or a notice, or else say why the record is neither."""
        if not isinstance(record, dict):
            return "the record is null" if record is None else "not a JSON object"
        reason = f"not a post in any known format; its keys are {list(record)[:8]!r:.200}"
        if form := not self._chosen and records.format_of(record):
            try:
                post = repair.convert(record, form.record)
                self._keep(form, form.read(post, self.found[form]), position)
                return None
            except msgspec.ValidationError as error:
                reason = f"not a readable post: {error!s:.200}"
        elif self._add_row(record, position):
            return None
        if (deleted := notices.deleted_ids(record)) is None:
            return reason
        self._control += 1
        self._deleted += deleted
        return None

    def _add_row(self, record: dict[str, Any], position: int) -> bool:
        row = rows.flatten(record)
        fields = rows.fields(tuple(row), self._chosen)
        if not fields.hold_posts or "delete" in (record.get("verb"), record.get("action")):
            return False
        self._keep(fields.exporter, fields.cells(row), position)
        # Other rows with just these keys are no different, unless a value can make them so.
        alike = row.keys() == record.keys() and record.keys().isdisjoint(records.TELLING_VALUES)
        if alike and not _ODD_KEY.search("".join(row)):
            self._guess = fields.exporter, *fields.quick
        return True

    def _keep(self, form: Format | str, cells: Sequence[Any], position: int) -> None:
        self.found[form].cells += cells
        self.found[form].positions.append(position)

    def _reject(self, position: int, reason: str) -> None:
        self.rejects.append(Reject("", position, reason))
