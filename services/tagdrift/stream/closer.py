"""Writes the markers that end the hours and days of live posts.

One scorer at a time does this. A marker may be written twice, so a second closer, a kill or a
rollback only costs time.
"""

from collections.abc import Mapping
from dataclasses import replace

import msgspec

from tagdrift.broker import MARKER_KEY, DayEnd, HourEnd, Topics, TopicWatch
from tagdrift.pipeline.calendar import Period
from tagdrift.settings.connection import Connection
from tagdrift.settings.stream import Closing
from tagdrift.store.ending import begin_ending
from tagdrift.store.namespace import Namespace, claim
from tagdrift.store.open_day import due_period
from tagdrift.store.progress import Progress, join
from tagdrift.store.slots import Slots
from tagdrift.store.state import LiveState, note
from tagdrift.stream.sender import Message, Sender
from tagdrift.stream.service import now_ms

_LOOK_EVERY_MS = 400
_BLIND_MS = 10_000  # a longer pause between looks is an outage, in which quiet proves nothing


class Closer:
    def __init__(
        self, connection: Connection, slots: Slots, namespace: Namespace, closing: Closing
    ) -> None:
        self.awaits_markers = False  # some are on the topic, and ingest has yet to pass them
        self._slots, self._namespace, self._closing = slots, namespace, closing
        self._calendar = namespace.calendar
        self._posts = Topics(connection.namespace).posts
        self._sender, self._topics = Sender(connection), TopicWatch(connection)
        self._written: dict[int, int] = {}  # the offset of our last marker on each partition
        self._watched_since_ms = self._looked_ms = 0

    def look(self, state: LiveState) -> None:
        """The broker is asked after `state` was read, or posts in between would look like quiet."""
        if now_ms() - self._looked_ms < _LOOK_EVERY_MS:
            return
        claim(self._slots, self._namespace)  # Redis may have come back empty
        topic = self._topics.posts()
        end_offsets = self._topics.end_offsets(topic.partitions)
        if now_ms() - self._looked_ms > _BLIND_MS:
            self._watched_since_ms = now_ms()
        self._looked_ms = now_ms()
        for partition in end_offsets.keys() - state.partitions.keys():
            join(self._slots, partition)
        seen = {"partition_count": topic.partitions, "watched_since_ms": self._watched_since_ms}
        if any(getattr(state, name) != value for name, value in seen.items()):
            note(self._slots, seen)
        # Offsets into a topic that was deleted say nothing of what is unread.
        lives = {state.partitions.get(number, Progress()).topic_id for number in end_offsets}
        if not topic.id or lives <= {"", topic.id}:
            self._end(replace(state, watched_since_ms=self._watched_since_ms), end_offsets)

    def close(self) -> None:
        self._sender.close()
        self._topics.close()

    def _end(self, state: LiveState, end_offsets: Mapping[int, int]) -> None:
        due = due_period(state, end_offsets, self._closing, self._looked_ms)
        partitions = {number: state.partitions.get(number, Progress()) for number in end_offsets}
        unended = [number for number, own in partitions.items() if own.ended < due]
        self.awaits_markers = bool(unended)
        lacking = [
            number
            for number in unended
            if not partitions[number].offset <= self._written.get(number, -1) < end_offsets[number]
        ]
        if lacking and begin_ending(self._slots, due):
            period = Period.numbered(due)
            marker = DayEnd(period.day) if period.is_day else HourEnd(self._calendar.end_ms(period))
            messages = [Message(to, MARKER_KEY, msgspec.json.encode(marker)) for to in lacking]
            self._written.update(
                zip(lacking, self._sender.send(self._posts, messages), strict=True)
            )
