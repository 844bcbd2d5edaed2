"""Reads JSON records of every format, mixed in any way, from files and from Kafka alike."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

from tagdrift.posts import documents, formats, identity, limits, mending
from tagdrift.posts.batch import Batch, Reject, merge
from tagdrift.posts.draft import finish
from tagdrift.posts.formats import Format, notices, v2
from tagdrift.posts.times import Clock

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
        self.count = 0
        self.rejects: list[Reject] = []
        self._clock = clock
        self._guess = "id_str"
        self._found: dict[Format, tuple[list[Any], list[int]]] = defaultdict(lambda: ([], []))
        self._control = 0
        self._deleted: list[str] = []
        self._warnings: list[Reject] = []

    def add(self, values: Sequence[bytes]) -> None:
        """Decode runs of like records at full speed, and each exception to a run by itself."""
        if max(map(len, values), default=0) > limits.RECORD_BYTES:
            for value in values:
                self._add_one(value, self.count)
                self.count += 1
            return
        first, remaining = self.count, iter(values)
        while self.count < first + len(values):
            records, positions = self._found[formats.BY_KEY[self._guess]]
            try:  # noqa: SIM105 (suppress is slow for a loop this hot)
                records.extend(map(formats.decoder(self._guess), remaining))
            except _UNDECODABLE:
                pass  # what came before the exception is in `records`
            start, self.count = self.count, self.count + len(records) - len(positions)
            positions.extend(range(start, self.count))
            if self.count < first + len(values):
                self._add_one(values[self.count - first], self.count)
                self.count += 1

    def batch(self) -> Batch:
        found = {form: lists for form, lists in self._found.items() if lists[0]}
        parts = []
        for form, (records, positions) in (found or {formats.BY_KEY["id_str"]: ([], [])}).items():
            draft = form.draft(records)
            if form.record is v2.Response and draft.posts_per_record:
                self._control += draft.posts_per_record.count(0)  # an empty page
            parts.append(finish(draft, np.fromiter(positions, np.int64, len(records)), self._clock))
        rejects = self.rejects + [reject for part in parts for reject in part.rejects]
        return Batch(
            merge([part.posts for part in parts]),
            self._control,
            identity.keys(self._deleted)[0].tolist(),
            sorted(rejects, key=lambda reject: reject.line),
            self._warnings + [warning for part in parts for warning in part.warnings],
        )

    def _add_one(self, value: bytes, position: int, *, split: bool = True) -> None:
        if len(value) > limits.RECORD_BYTES:
            self._reject(position, limits.RECORD_TOO_LONG)
        elif not value or value.isspace():
            self._control += 1  # a keep-alive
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
        records, positions = self._found[formats.BY_KEY[key]]
        records.append(record)
        positions.append(position)

    def _reject(self, position: int, reason: str) -> None:
        self.rejects.append(Reject("", position, reason))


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
