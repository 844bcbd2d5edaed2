"""Reads JSON records of every format, mixed in any way, from files and from Kafka alike."""

import json
from array import array
from collections import defaultdict
from collections.abc import Sequence
from operator import length_hint
from typing import Any

import msgspec
import numpy as np

from tagdrift.posts import documents, formats, identity, limits, mending
from tagdrift.posts.batch import Batch, Reject, merge
from tagdrift.posts.draft import STEP_POSTS, finish
from tagdrift.posts.formats import Format, notices
from tagdrift.posts.gathering import Gathering
from tagdrift.posts.times import Clock

_V1 = formats.BY_KEY["id_str"]
_KEYS = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
_UNDECODABLE = (ValueError, RecursionError)  # msgspec's errors and Unicode's are ValueErrors
_RESULT_LISTS = ("statuses", "results", "tweets", "posts")  # as search endpoints wrap them


def decode_records(values: Sequence[bytes | None], timezone: str = "UTC") -> Batch:
    """The posts in Kafka values. Positions, and the lines of rejects, are indices in `values`."""
    reader = RecordReader(Clock(timezone))
    reader.add([b"null" if value is None else value for value in values])
    return reader.batch()


class RecordReader:
    """Gathers records, and gives them all as one batch."""

    def __init__(self, clock: Clock) -> None:
        self.blanks = 0
        self.rejects: list[Reject] = []
        self._clock = clock
        self._guess = "id_str"
        self._found: dict[Format, Gathering] = defaultdict(Gathering)
        self._parts: list[Batch] = []
        self._count = self._control = 0
        self._deleted: list[str] = []
        self._warnings: list[Reject] = []

    def add(self, values: Sequence[bytes]) -> None:
        for start in range(0, len(values), STEP_POSTS):
            step = values[start : start + STEP_POSTS]
            if max(map(len, step)) > limits.RECORD_BYTES:
                for position, value in enumerate(step, self._count):
                    self._add_one(value, position)
            else:
                self._add_runs(step)
            self._count += len(step)
            if sum(map(len, self._found.values())) >= STEP_POSTS:
                self._make_columns()

    def batch(self) -> Batch:
        self._make_columns()
        whole = merge(self._parts) if self._parts else _columns(_V1, Gathering(), self._clock)
        return Batch(
            whole.posts,
            whole.control + self._control + self.blanks,
            identity.keys(self._deleted)[0].tolist() if self._deleted else [],
            sorted(whole.rejects + self.rejects, key=lambda reject: reject.line),
            whole.warnings + self._warnings,
        )

    def _make_columns(self) -> None:
        for form, found in self._found.items():
            if found.positions:
                self._parts.append(_columns(form, found, self._clock))
        self._found.clear()

    def _add_runs(self, values: Sequence[bytes]) -> None:
        """Decode runs of like records at full speed, and each exception to a run by itself."""
        remaining, start = iter(values), 0
        while start < len(values):
            form = formats.BY_KEY[self._guess]
            found, read, end = self._found[form], form.read, len(values)
            cells = found.cells
            try:
                for record in map(formats.decoder(self._guess), remaining):
                    cells += read(record, found)
            except _UNDECODABLE:
                end -= length_hint(remaining) + 1
            found.positions += range(self._count + start, self._count + end)
            if end < len(values):
                self._add_one(values[end], self._count + end)
            start = end + 1

    def _add_one(self, value: bytes, position: int, *, split: bool = True) -> None:
        if len(value) > limits.RECORD_BYTES:
            self._reject(position, limits.RECORD_TOO_LONG)
        elif not value or value.isspace():
            self.blanks += 1  # a keep-alive
        elif not self._add_sound(value, position):
            self._add_damaged(value, position, split=split)

    def _add_sound(self, value: bytes, position: int) -> bool:
        """Add a sound post of another format than the guess; say whether it was one."""
        try:
            key = formats.telling_key(_KEYS(value))
            if key is None or key == self._guess:
                return False
            self._keep(key, formats.decoder(key)(value), position)
        except _UNDECODABLE:
            return False
        self._guess = key
        return True

    def _add_damaged(self, value: bytes, position: int, *, split: bool) -> None:
        try:
            parsed = mending.parse(value)
        except RecursionError:
            self._reject(position, limits.TOO_DEEP)
        except ValueError as error:
            if split and isinstance(error, json.JSONDecodeError) and error.msg == "Extra data":
                # Files joined with no line end between them, or a trailing comma.
                for found in documents.split(iter([value])):
                    self._add_one(found.value, position, split=False)
            else:
                self._reject(position, f"not valid JSON: {_describe(error)}")
        else:
            if not self._warnings and value.decode(errors="replace").encode() != value:
                self._warnings.append(Reject("", position, mending.STRAY_BYTES))
            for record in _unwrap(parsed):
                self._add_parsed(record, position)

    def _add_parsed(self, record: Any, position: int) -> None:
        if not isinstance(record, dict):
            self._reject(position, "the record is null" if record is None else "not a JSON object")
            return
        reason = f"not a post in any known format; its keys are {list(record)[:8]!r:.200}"
        if key := formats.telling_key(record):
            try:
                self._keep(key, mending.convert(record, formats.BY_KEY[key].record), position)
                return
            except msgspec.ValidationError as error:
                reason = f"not a readable post: {error!s:.200}"
        if (deleted := notices.deleted_ids(record)) is None:
            self._reject(position, reason)
        else:
            self._control += 1
            self._deleted += deleted

    def _keep(self, key: str, record: Any, position: int) -> None:
        found = self._found[form := formats.BY_KEY[key]]
        found.cells += form.read(record, found)
        found.positions.append(position)

    def _reject(self, position: int, reason: str) -> None:
        self.rejects.append(Reject("", position, reason))


def _columns(form: Format, found: Gathering, clock: Clock) -> Batch:
    draft = found.draft(native=form.native)
    return finish(draft, np.frombuffer(array("q", found.positions), np.int64), clock)


def _unwrap(parsed: Any) -> list[Any]:
    """The records in an array or a search response. An empty one stands as a page of no results."""
    if isinstance(parsed, dict) and not formats.telling_key(parsed):
        lists = (parsed[key] for key in _RESULT_LISTS if isinstance(parsed.get(key), list))
        parsed = next(lists, parsed)
    return (parsed or [{"meta": {}}]) if isinstance(parsed, list) else [parsed]


def _describe(error: ValueError) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return "a number is too long"
    if error.msg.startswith("Unterminated") or error.pos >= len(error.doc.rstrip()):
        return "the record is cut short"
    return f"{error.msg.lower()} at character {error.pos + 1}"
