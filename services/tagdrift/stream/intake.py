"""Turns one fetch from one partition into what the store must add. No I/O, and no clock.

The outcome depends only on the partition's log, so reading it again gives the same frames.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Protocol

import msgspec
import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from tagdrift.broker import MARKER_KEY, DayEnd, decode_marker
from tagdrift.geo import METHODS
from tagdrift.pipeline import Packer, Writes
from tagdrift.posts import decode_records
from tagdrift.store.ledger import Progress, Reason
from tagdrift.store.open_day import FEED_KEY, MAX_AHEAD_MS
from tagdrift.stream.dead_letter import DeadLetter

_DETAIL_CHARACTERS = 200


class Record(Protocol):
    offset: int
    timestamp: int
    key: bytes | None
    value: bytes | None


@dataclass(frozen=True, slots=True)
class Fetch:
    """All that a partition holds from `start` up to `end`. Transactions leave offsets unused."""

    partition: int
    start: int
    end: int
    records: Sequence[Record] = ()
    lost: bool = False  # the broker no longer has `start`


class Intake:
    """Reads a fetch, in order, into `writes`, `counts`, `dead_letters` and the new `progress`."""

    def __init__(
        self, packer: Packer, timezone: str, fetch: Fetch, progress: Progress, closed: date | None
    ):
        self.writes = Writes()
        self.counts: Counter[str] = Counter()
        self.dead_letters: list[DeadLetter] = []
        self.progress = replace(progress, offset=fetch.end)
        self._packer, self._calendar, self._timezone = packer, packer.calendar, timezone
        self._partition, self._closed = fetch.partition, closed or date.min
        records, start = fetch.records, 0
        for at in [at for at, record in enumerate(records) if record.key == MARKER_KEY]:
            self._read_posts(records[start:at])
            self._read_marker(records[at])
            start = at + 1
        self._read_posts(records[start:])

    def lose(self, fetch: Fetch, first_open: date) -> None:
        """Notes that the fetch's offsets are gone. Their days are known when a record follows."""
        if fetch.end > fetch.start:
            self.counts["lost_offsets"] += fetch.end - fetch.start
            detail = f"retention dropped offsets {fetch.start} to {fetch.end - 1} unread"
        else:
            detail = f"the partition no longer reaches offset {fetch.start}; reading it anew"
        self._refuse("lost", fetch.start, detail)
        self.progress = replace(self.progress, lost_from=self.progress.lost_from or first_open)

    @property
    def _ended(self) -> date:
        # The closed day is the later of the two only on a partition that is new.
        return max(self.progress.marker_day or date.min, self._closed)

    def _read_posts(self, records: Sequence[Record]) -> None:
        if not records:
            return
        batch = decode_records([record.value for record in records], self._timezone)
        self.counts["outcome:control"] += batch.control
        for reject in batch.rejects:
            self._refuse("unreadable", records[reject.line].offset, reject.reason)

        stamps_ms = np.array([record.timestamp for record in records], np.int64)
        posts = batch.posts
        if (ahead := posts.time_ms > stamps_ms[posts.position] + MAX_AHEAD_MS).any():
            for at in posts.position[ahead].tolist():
                self._refuse("future", records[at].offset, "dated over an hour after its record")
            batch.posts = posts = posts.take(~ahead)

        packed = self._packer.pack(batch, self._ended)
        self._add(packed.writes)
        for at in posts.position[packed.late].tolist():
            self._refuse("late", records[at].offset, f"days through {self._ended} had ended")
        for method, count in zip(METHODS, packed.methods.tolist(), strict=True):
            self.counts[f"method:{method}"] += count
            self.counts["outcome:unlocated" if method == "none" else "outcome:located"] += count
        times_ms = np.minimum(posts.time_ms, stamps_ms[posts.position])
        if len(times_ms := np.delete(times_ms, packed.late)):
            self._end_loss(self._calendar.day_of(int(times_ms[0])))
            self._follow_time(times_ms, fed=records[posts.position[-1]].key == FEED_KEY)

    def _follow_time(self, times_ms: NDArray[np.int64], fed: bool) -> None:
        stream_ms = self.progress.stream_ms or 0
        if not fed:
            # It takes two posts in a row to move the clock, so one that is misdated cannot.
            previous_ms = np.append(self.progress.last_post_ms or 0, times_ms[:-1])
            stream_ms = max(stream_ms, int(np.minimum(previous_ms, times_ms).max()))
        self.progress = replace(
            self.progress, stream_ms=stream_ms or None, last_post_ms=int(times_ms[-1]), fed=fed
        )

    def _read_marker(self, record: Record) -> None:
        try:
            marker = decode_marker(record.value)
        except msgspec.DecodeError as error:
            self._refuse("unreadable", record.offset, f"not a marker: {error}")
            return
        today = self._calendar.day_of(record.timestamp + MAX_AHEAD_MS)
        if not isinstance(marker, DayEnd):
            self._add_gap(marker.start_ms, min(marker.end_ms, self._calendar.end_ms(today)))
        elif marker.day > today:
            self._refuse("future", record.offset, f"it would end {marker.day}, which has not begun")
        elif marker.day > (self.progress.marker_day or date.min):
            self._end_loss(marker.day)
            needed = (passed for passed in self.progress.markers if passed[0] > self._closed)
            self.progress = replace(self.progress, markers=(*needed, (marker.day, record.offset)))

    def _end_loss(self, day: date) -> None:
        """Lost records may have been of any open day up to that of the first one to survive."""
        if self.progress.lost_from and day > self._ended:
            start_ms = self._calendar.start_ms(min(day, self.progress.lost_from))
            self._add_gap(start_ms, self._calendar.end_ms(day))
            self.progress = replace(self.progress, lost_from=None)

    def _add_gap(self, start_ms: int, end_ms: int) -> None:
        chunks = self._packer.gap(start_ms, end_ms).chunks
        self.writes.chunks += [chunk for chunk in chunks if chunk.day > self._ended]

    def _add(self, writes: Writes) -> None:
        self.writes.chunks += writes.chunks
        self.writes.texts += writes.texts
        self.writes.deleted += writes.deleted

    def _refuse(self, reason: Reason, offset: int, detail: str) -> None:
        letter = DeadLetter(reason, self._partition, offset, detail[:_DETAIL_CHARACTERS])
        self.dead_letters.append(letter)
        self.counts[f"dead_letter:{reason}"] += 1
        if reason != "lost":
            self.counts["outcome:late" if reason == "late" else "outcome:rejected"] += 1
