"""Ends days, closes them, announces them, and forgets what is no longer needed.

One scorer at a time does this. Each step starts from what Redis holds and can be repeated, so a
second closer, a kill or a rollback only costs time.
"""

import logging
import time
from collections.abc import Mapping
from datetime import date, timedelta

import msgspec
from kafka import IsolationLevel, OffsetSpec, TopicPartition, errors

from tagdrift.broker import MARKER_KEY, DayEnd, Topics, admin
from tagdrift.pipeline import SHARDS, Archive, fix_record, fold_day, forget_texts
from tagdrift.settings.connection import Connection
from tagdrift.settings.rules import Rules
from tagdrift.settings.stream import Closing, Publishing
from tagdrift.store.ledger import Ledger, LiveState, Progress
from tagdrift.store.open_day import cutoffs, open_day
from tagdrift.store.redis import RedisStore
from tagdrift.stream.outbox import Letter, Outbox
from tagdrift.stream.service import now_ms
from tagdrift.stream.shards import Closed

log = logging.getLogger(__name__)

_TURN_S = 1  # how long a backlog of days may keep scoring waiting
_BLIND_MS = 10_000  # a longer pause between steps is an outage, in which quiet proves nothing
_DELETION_DAYS = 2


class Closer:
    def __init__(
        self,
        connection: Connection,
        store: RedisStore,
        rules: Rules,
        closing: Closing,
        publishing: Publishing,
    ) -> None:
        self._store, self._ledger = store, Ledger(store)
        self._rules, self._closing, self._publishing = rules, closing, publishing
        self._topics, self._outbox = Topics(connection.namespace), Outbox(connection)
        self._admin = admin(connection)
        self._marker_offsets: dict[int, int] = {}  # of the last one we wrote to each partition
        self._watched_since_ms = self._looked_ms = 0

    def step(self) -> bool:
        """Whether any day was closed."""
        self._ledger.claim(self._rules.frame_shape())  # Redis may have come back empty
        with self._store.unbroken():
            state = self._ledger.read()
            closed = []
            if state.open_days:
                # Asked after the ledger, or posts that came in between would look like quiet.
                end_offsets = self._end_offsets()
                self._end_days(state, end_offsets)
                closed = self._close_days(state, list(end_offsets))
            self._announce([*state.closed_at_ms, *closed], state.marks.get("announced", date.min))
            self._tidy(state)
        return bool(closed)

    def close(self) -> None:
        self._outbox.close()
        self._admin.close()

    def _end_offsets(self) -> dict[int, int]:
        """From fresh metadata: a partition that we did not know of would hold no day."""
        [topic] = self._admin.describe_topics([self._topics.posts])
        if topic["error_code"]:
            raise errors.for_code(topic["error_code"])(self._topics.posts)
        wanted = {
            TopicPartition(self._topics.posts, partition["partition_index"]): OffsetSpec.LATEST
            for partition in topic["partitions"]
        }
        ends = self._admin.list_partition_offsets(wanted, IsolationLevel.READ_COMMITTED, 10_000)
        return {at.partition: end.offset for at, end in sorted(ends.items())}

    def _end_days(self, state: LiveState, end_offsets: Mapping[int, int]) -> None:
        if (now := now_ms()) - self._looked_ms > _BLIND_MS:
            self._watched_since_ms = now
        self._looked_ms = now
        due = open_day(state, end_offsets, self._closing, now, self._watched_since_ms).due
        if due is None:
            return
        lacking = []
        for number, end in end_offsets.items():
            progress = state.partitions.get(number, Progress())
            is_on_its_way = progress.offset <= self._marker_offsets.get(number, -1) < end
            if (progress.marker_day or date.min) < due and not is_on_its_way:
                lacking.append(number)
        if lacking:
            marker = msgspec.json.encode(DayEnd(due))
            letters = [Letter(number, MARKER_KEY, marker) for number in lacking]
            offsets = self._outbox.send(self._topics.posts, letters)
            self._marker_offsets.update(zip(lacking, offsets, strict=True))

    def _close_days(self, state: LiveState, partitions: list[int]) -> list[date]:
        archive, deadline, closed = Archive(self._store), time.monotonic() + _TURN_S, []
        for day in state.open_days:
            offsets = cutoffs(state, partitions, day)
            if offsets is None or time.monotonic() > deadline:
                break
            fold_day(self._store, day, self._rules, offsets)
            fix_record(archive, day, self._rules)
            log.info("closed %s", day, extra={"day": day})
            closed.append(day)
        return closed

    def _announce(self, closed: list[date], announced: date) -> None:
        if days := [day for day in closed if day > announced]:
            letters = (
                Letter(shard, None, msgspec.json.encode(Closed(day, shard)))
                for day in days
                for shard in range(SHARDS)
            )
            self._outbox.send(self._topics.closed, letters)
            self._ledger.mark("announced", days[-1])

    def _tidy(self, state: LiveState) -> None:
        scored = min(state.scored.get(shard, date.min) for shard in range(SHARDS))
        tidied = state.marks.get("tidied", date.min)
        if scored <= tidied:
            return
        for day in state.closed_at_ms:
            if tidied < day <= scored:
                forget_texts(self._store, day)
        self._store.prune(scored - timedelta(self._publishing.keep_days - 1))
        self._ledger.forget_deletions(scored - timedelta(_DELETION_DAYS - 1))
        self._ledger.mark("tidied", scored)
