"""The causes of the latest dead letters."""

import re
from collections import Counter
from contextlib import suppress
from typing import Any

import msgspec

from tagdrift.monitor.backlog import BrokerReader, Extent
from tagdrift.monitor.status import DeadLetterCause

RECENT_LETTERS = 1000
MAX_CAUSES = 8

_PARTICULARS = re.compile(r"\d+|'[^']*'|\"[^\"]*\"")


class _Letter(msgspec.Struct):
    reason: str
    detail: str
    partition: int
    offset: int


class RecentDeadLetters:
    """Reads the topic's tail again only when it has changed."""

    def __init__(self, topic: str) -> None:
        self._topic = topic
        self._extent: Extent | None = None
        self._causes: list[DeadLetterCause] = []

    def read(self, reader: BrokerReader) -> list[DeadLetterCause]:
        if (extent := reader.extent(self._topic)) != self._extent:
            tail = {at: end - RECENT_LETTERS for at, end in extent.ends.items()}
            self._causes, self._extent = _causes(reader.records(extent, tail)), extent
        return self._causes


def _causes(records: list[Any]) -> list[DeadLetterCause]:
    counts: Counter[tuple[str, str]] = Counter()
    latest = {}
    for record in sorted(records, key=lambda record: record.timestamp):
        with suppress(msgspec.DecodeError, UnicodeError, RecursionError):  # not one of ours
            letter = msgspec.json.decode(record.value or b"", type=_Letter)
            kind = letter.reason, _PARTICULARS.sub("", letter.detail)
            counts[kind] += 1
            latest[kind] = {**msgspec.structs.asdict(letter), "last_ms": record.timestamp}
    return [DeadLetterCause(**latest[kind], count=n) for kind, n in counts.most_common(MAX_CAUSES)]
