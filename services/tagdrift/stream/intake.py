"""Turns one fetch from one partition into what the store must add. No I/O, and no clock.

The outcome depends only on the partition's log, so reading it again gives the same frames.
"""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Protocol

import msgspec
import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from tagdrift.broker import MARKER_KEY, Gap, HourEnd, decode_marker
from tagdrift.geo import METHODS
from tagdrift.pipeline.calendar import Period
from tagdrift.pipeline.packing import Packed, Packer
from tagdrift.pipeline.store import Writes
from tagdrift.posts import Batch, decode_records
from tagdrift.store.open_day import ARRIVALS, FEED_KEY, MAX_AHEAD_MS
from tagdrift.store.progress import Arrival, Loss, Passed, Progress, Reason
from tagdrift.store.state import last_day
from tagdrift.stream.dead_letter import DeadLetter

log = logging.getLogger(__name__)

_DETAIL_CHARACTERS = 200
_FIRST_DAY = date(1970, 1, 2)
_LAST_STAMP_MS = 4_102_444_800_000  # the year 2100; a sender may stamp a record with any number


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
    """Reads a partition on from `progress`, into `writes`, `dead_letters` and a new `progress`."""

    def __init__(
        self, packer: Packer, timezone: str, partition: int, progress: Progress, now_ms: int
    ) -> None:
        self.writes = Writes()
        self.dead_letters: list[DeadLetter] = []
        self.progress = progress
        self._packer, self._calendar, self._timezone = packer, packer.calendar, timezone
        self._partition, self._now_ms = partition, now_ms
        self._counts = Counter(progress.counts)

    def read(self, fetch: Fetch) -> None:
        records, start = fetch.records, 0
        for at in [at for at, record in enumerate(records) if record.key == MARKER_KEY]:
            self._read_posts(records[start:at])
            self._read_marker(records[at])
            start = at + 1
        self._read_posts(records[start:])
        self._move_to(fetch.end)

    def lose(self, fetch: Fetch, first_open: date | None) -> None:
        """Notes that the fetch's offsets are gone. They may have been of any hour not yet ended."""
        if fetch.end > fetch.start:
            self._counts["lost_offsets"] += fetch.end - fetch.start
            detail = f"retention dropped offsets {fetch.start} to {fetch.end - 1} unread"
        else:
            detail = f"the partition no longer reaches offset {fetch.start}; reading it anew"
        self._refuse("lost", fetch.start, detail)
        start_ms = self._ended_ms or (self._calendar.start_ms(first_open) if first_open else None)
        self._change(loss=Loss(start_ms, is_certain=True), lost_ms=self._now_ms)
        self._move_to(fetch.end)

    def begin_anew(self, topic_id: str) -> None:
        """The topic was deleted and made again, and with it went whatever was still unread."""
        own = self.progress
        self._refuse(
            "lost", own.offset, "the topic was deleted; reading the new one from its start"
        )
        if own.arrivals and not own.loss:
            self._change(loss=Loss(max(own.arrivals).time_ms + 1, is_certain=False))
        self._change(topic_id=topic_id, earlier_topic_ids=(*own.earlier_topic_ids, own.topic_id))
        self._move_to(0)

    @property
    def _ended(self) -> Period | None:
        return Period.numbered(self.progress.ended) if self.progress.ended else None

    @property
    def _ended_ms(self) -> int:
        return self._calendar.end_ms(self._ended) if self._ended else 0

    def _read_posts(self, records: Sequence[Record]) -> None:
        if not records:
            return
        stamps_ms = np.array([record.timestamp for record in records], np.int64)
        stamps_ms = np.where(stamps_ms < 0, _LAST_STAMP_MS, np.minimum(stamps_ms, _LAST_STAMP_MS))
        try:
            batch = decode_records([record.value for record in records], self._timezone)
            posts = batch.posts
            is_ahead = posts.time_ms > stamps_ms[posts.position] + MAX_AHEAD_MS
            if is_ahead.any():
                batch.posts = posts.take(~is_ahead)
            packed = self._packer.pack(batch, self._ended)
        except (MemoryError, OSError):
            raise  # no fault of these records
        except Exception as error:
            self._isolate(records, error)
            return
        for reject in batch.rejects:
            self._refuse("unreadable", records[reject.line].offset, reject.reason)
        for at in posts.position[is_ahead].tolist():
            self._refuse("future", records[at].offset, "dated over an hour after its record")
        self._count(records, stamps_ms, batch, packed)

    def _isolate(self, records: Sequence[Record], error: Exception) -> None:
        """Finds by halving the record that breaks a reader, or it would block the partition."""
        if len(records) > 1:
            self._read_posts(records[: len(records) // 2])
            self._read_posts(records[len(records) // 2 :])
            return
        self._packer.pack(decode_records([_SOUND_POST]))  # raises if no post would have been read
        log.error("offset %d broke the reader: %s", records[0].offset, type(error).__name__)
        self._refuse(
            "unreadable", records[0].offset, f"it broke the reader: {type(error).__name__}"
        )

    def _count(
        self, records: Sequence[Record], stamps_ms: NDArray[np.int64], batch: Batch, packed: Packed
    ) -> None:
        posts = batch.posts
        self._add(packed.writes)
        self._counts["outcome:control"] += batch.control
        for at in posts.position[packed.late].tolist():
            day = date.fromordinal(last_day(self.progress.ended))
            self._refuse("late", records[at].offset, f"days through {day} had ended")
        for method, count in zip(METHODS, packed.methods.tolist(), strict=True):
            is_placed = method not in ("none", "abroad")
            self._counts[f"method:{method}"] += count
            self._counts["outcome:located" if is_placed else "outcome:unlocated"] += count
        self._change(record_ms=self._now_ms)
        if not len(positions := np.delete(posts.position, packed.late)):
            return
        stamps_ms = stamps_ms[positions]
        times_ms = np.minimum(np.delete(posts.time_ms, packed.late), stamps_ms)
        self._end_loss(int(times_ms[0]), int(stamps_ms[0]))
        arrivals = list(self.progress.arrivals)
        latest = (column[-ARRIVALS:].tolist() for column in (positions, times_ms, stamps_ms))
        for at, time_ms, stamp_ms in zip(*latest, strict=True):
            is_fed = records[at].key == FEED_KEY
            arrivals = [] if is_fed else [*arrivals, Arrival(time_ms, stamp_ms)]
        last_offset = records[positions[-1]].offset
        since = {d.offset for d in self.dead_letters if d.offset > last_offset}
        self._change(arrivals=tuple(arrivals[-ARRIVALS:]), fed=is_fed, refused_in_a_row=len(since))

    def _read_marker(self, record: Record) -> None:
        try:
            marker = decode_marker(record.value)
        except msgspec.DecodeError as error:
            self._refuse("unreadable", record.offset, f"not a marker: {error}")
            return
        stamp_ms = record.timestamp if 0 <= record.timestamp < _LAST_STAMP_MS else self._now_ms
        today = self._calendar.day_of(stamp_ms + MAX_AHEAD_MS)
        if isinstance(marker, Gap):
            self._add_gap(marker.start_ms, min(marker.end_ms, self._calendar.end_ms(today)))
            return
        if isinstance(marker, HourEnd):
            period = Period.numbered(self._calendar.hour_of(marker.end_ms).number - 1)
            is_future = marker.end_ms > stamp_ms + MAX_AHEAD_MS
        else:
            period, is_future = Period(marker.day), marker.day > today
        if is_future:
            self._refuse("future", record.offset, f"it would end {period}, which has not begun")
        elif period.number > self.progress.ended and period.day >= _FIRST_DAY:
            if (loss := self.progress.loss) and loss.is_certain:
                self._end_loss(self._calendar.end_ms(period) - 1, stamp_ms)
            self._change(markers=(*self.progress.markers, Passed(period.number, self._now_ms)))

    def _end_loss(self, time_ms: int, stamp_ms: int) -> None:
        """Given the first record to survive. Those before it were of its day at the latest, and
        were not written later than it was."""
        if loss := self.progress.loss:
            day = self._calendar.day_of(time_ms)
            start_ms = loss.start_ms or _LAST_STAMP_MS
            if loss.is_certain:
                start_ms = min(start_ms, max(self._calendar.start_ms(day), self._ended_ms))
                self._add_gap(start_ms, min(self._calendar.end_ms(day), stamp_ms))
            else:
                self._add_gap(start_ms, time_ms)
            self._change(loss=None)

    def _add_gap(self, start_ms: int, end_ms: int) -> None:
        self._add(self._packer.gap(start_ms, end_ms, self._ended))

    def _add(self, writes: Writes) -> None:
        self.writes.chunks += writes.chunks
        self.writes.texts += writes.texts
        self.writes.deleted += writes.deleted

    def _refuse(self, reason: Reason, offset: int, detail: str) -> None:
        letter = DeadLetter(reason, self._partition, offset, detail[:_DETAIL_CHARACTERS])
        self.dead_letters.append(letter)
        self._counts[f"dead_letter:{reason}"] += 1
        if reason != "lost":
            self._counts["outcome:late" if reason == "late" else "outcome:rejected"] += 1
            self._change(refused_in_a_row=self.progress.refused_in_a_row + 1)

    def _move_to(self, offset: int) -> None:
        self._change(offset=offset, progress_ms=self._now_ms, counts=dict(+self._counts))

    def _change(self, **fields: object) -> None:
        self.progress = replace(self.progress, **fields)


_SOUND_POST = (
    b'{"id_str": "1", "created_at": "Mon Mar 03 12:00:00 +0000 2025", "text": "rain #storm",'
    b' "user": {"id_str": "1", "location": "Boston, MA"}}'
)
