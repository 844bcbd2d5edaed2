"""Puts archives on the posts topic, day by day, with the markers that end those days."""

import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import date
from itertools import cycle
from typing import Any

import numpy as np
from kafka import KafkaProducer

from tagdrift.broker import DayEnd, Gap, ensure_topics, producer, reaching_kafka, send_marker
from tagdrift.errors import TagdriftError
from tagdrift.migration.upgrade import upgrade
from tagdrift.pipeline import Calendar, archive_gaps
from tagdrift.pipeline.calendar import Period
from tagdrift.posts import Batch, encode_deletion, encode_flat, read
from tagdrift.settings.connection import Connection
from tagdrift.settings.reading import Reading
from tagdrift.settings.rules import Rules
from tagdrift.store.connect import connect, reaching_redis
from tagdrift.store.ending import hold
from tagdrift.store.namespace import claim, resolve
from tagdrift.store.open_day import FEED_KEY, MAX_AHEAD_MS
from tagdrift.store.slots import Slots
from tagdrift.store.state import LiveState, last_day, read_state

_MAX_RECORD_BYTES = 900_000  # under Kafka's default limit
_POSTS_IN_FLIGHT = 10_000
_POSTS_PER_MARKER = 2000  # one marker ends a run of small days: each costs a round trip
_WORKERS_SETTINGS = {"count", "retweets", "strict_profiles"}  # they do not bear on what is sent
_DELETIONS = 0  # sorts before every day


@dataclass
class Fed:
    """What the files held, and what became of it."""

    sent: int = 0
    late: int = 0  # of days that the namespace had already ended, and so not sent
    rejected: int = 0
    control: int = 0
    ended_before: date | None = None
    first_day: date | None = None
    last_day: date | None = None


def feed(
    files: Sequence[str],
    connection: Connection,
    rules: Rules,
    given: Collection[str],
    reading: Reading,
    report: Callable[[str], None],
) -> Fed:
    """Sends nothing until every file has been read. `report` is told of formats and bad records."""
    with reaching_redis(connection), reaching_kafka(connection):
        slots = Slots(connect(connection, timeout_s=10), connection.namespace)
        topic = ensure_topics(connection).posts
        upgrade(slots)
        namespace = resolve(slots, rules, given)  # before the reading, which may be long
        with closing(_Spool(namespace.calendar, report)) as spool:
            for batch in read(files, reading, namespace.rules.timezone):
                spool.add(batch)
            if not spool.sizes:
                raise TagdriftError("the input holds no posts")
            claim(slots, namespace, but=_WORKERS_SETTINGS.difference(given))
            ending = hold(slots)
            try:
                _count(spool, read_state(slots), ending, connection.namespace)
                with producer(connection) as client:
                    _Sender(client, topic, slots, ending).send(spool)
            finally:
                hold(slots, seconds=0)
    return spool.fed


def _count(spool: "_Spool", state: LiveState, ending: int, namespace: str) -> None:
    """Tells the days to send from those that are late, or refuses them all."""
    fed, ended = spool.fed, max([ending, *(own.ended for own in state.partitions.values())])
    days = sorted(day for day in spool.sizes if day > last_day(ended))
    fed.ended_before = date.fromordinal(last_day(ended)) if ended else None
    fed.sent = sum(spool.sizes[day] for day in days)
    fed.late = spool.sizes.total() - fed.sent
    remedy = "feed them under another --namespace"
    if not days:
        raise TagdriftError(
            f"nothing was sent: namespace {namespace} has ended the days through"
            f" {fed.ended_before}, so all {fed.late:,} posts are late; {remedy}"
        )
    fed.first_day, fed.last_day = date.fromordinal(days[0]), date.fromordinal(days[-1])
    arrivals = (post for own in state.partitions.values() for post in own.arrivals)
    live_days = {spool.calendar.day_of(post.time_ms) for post in arrivals}
    if shared := [day for day in live_days if last_day(ended) < day.toordinal() <= days[-1]]:
        raise TagdriftError(
            f"nothing was sent: namespace {namespace} is taking live posts of {min(shared)},"
            f" which these posts would end; {remedy}"
        )


class _Spool:
    """Sorts flat posts by day in a temporary file that SQLite removes, however we end."""

    def __init__(self, calendar: Calendar, report: Callable[[str], None]):
        self.fed, self.calendar = Fed(), calendar
        self.sizes: Counter[int] = Counter()  # of each day, by its ordinal
        self._report = report
        self._span_ms: list[int] = []
        self._warned: set[tuple[str, str]] = set()
        self._sheet = sqlite3.connect("")
        self._sheet.executescript(
            "CREATE TABLE spool (day, lines); CREATE INDEX days ON spool (day)"
        )

    def add(self, batch: Batch) -> None:
        posts, fed = batch.posts, self.fed
        values = encode_flat(posts)
        ahead = posts.time_ms > time.time() * 1000 + MAX_AHEAD_MS
        large = np.fromiter(map(len, values), np.int64, len(values)) > _MAX_RECORD_BYTES
        if batch.note:
            self._report(batch.note)
        for warning in batch.warnings:
            if (kind := (warning.source, warning.reason)) not in self._warned:
                self._warned.add(kind)
                self._report(str(warning))
        rejects = list(map(str, batch.rejects))
        for row in np.flatnonzero(ahead | large).tolist():
            reason = "is dated in the future" if ahead[row] else "is too large for Kafka"
            rejects.append(f"post {posts.id[row]} {reason}")
        for reject in rejects:
            self._report(reject)
        days, valid = self.calendar.split(posts.time_ms)[0], ~(ahead | large)
        fed.rejected += len(rejects)
        fed.control += batch.control
        self.sizes.update(days[valid].tolist())
        if valid.any():
            times_ms = np.append(posts.time_ms[valid], np.array(self._span_ms, np.int64))
            self._span_ms = [int(times_ms.min()), int(times_ms.max())]
        by_day = {_DELETIONS: list(map(encode_deletion, batch.deleted))}
        for row, day in zip(np.flatnonzero(valid).tolist(), days[valid].tolist(), strict=True):
            by_day.setdefault(day, []).append(values[row])
        pieces = ((day, b"\n".join(lines)) for day, lines in by_day.items() if lines)
        self._sheet.executemany("INSERT INTO spool VALUES (?, ?)", pieces)

    def gaps(self) -> list[Gap]:
        return [Gap(*span) for span in archive_gaps(self.calendar, *self._span_ms)]

    def pieces(self) -> Iterator[tuple[int, list[bytes]]]:
        """The days to send, as ordinals, in order; a day may come in many pieces."""
        query = "SELECT day, lines FROM spool WHERE day = ? OR day >= ? ORDER BY day, rowid"
        first_day = (self.fed.first_day or date.max).toordinal()
        for day, lines in self._sheet.execute(query, (_DELETIONS, first_day)):
            yield day, lines.split(b"\n")

    def close(self) -> None:
        self._sheet.close()


class _Sender:
    def __init__(self, client: KafkaProducer, topic: str, slots: Slots, ending: int) -> None:
        self._producer, self._topic, self._slots, self._ending = client, topic, slots, ending
        self._in_flight: list[Any] = []

    def send(self, spool: _Spool) -> None:
        partitions = cycle(sorted(self._producer.partitions_for(self._topic)))
        opening, ending = spool.gaps()
        self._in_flight += send_marker(self._producer, self._topic, opening)
        self._settle()  # a new partition refuses its first write, and a second could overtake it
        current, unended = _DELETIONS, 0
        for day, values in spool.pieces():
            if day > current != _DELETIONS and unended >= _POSTS_PER_MARKER:
                self._end_day(date.fromordinal(current))
                unended = 0
            for value, to in zip(values, partitions, strict=False):
                self._in_flight.append(self._producer.send(self._topic, value, FEED_KEY, None, to))
                if len(self._in_flight) >= _POSTS_IN_FLIGHT:
                    self._settle()
            current, unended = day, unended + len(values)
        self._in_flight += send_marker(self._producer, self._topic, ending)
        self._end_day(date.fromordinal(current))

    def _end_day(self, day: date) -> None:
        self._settle()  # a marker on any partition promises that the whole day is on the topic
        self._in_flight += send_marker(self._producer, self._topic, DayEnd(day))
        self._settle()
        self._ending = hold(self._slots, Period(day).number)

    def _settle(self) -> None:
        self._producer.flush()
        for future in self._in_flight:
            future.get()
        self._in_flight.clear()
        if hold(self._slots) > self._ending:
            raise TagdriftError(
                "days were ended while this feed was under way, so some of its posts are late;"
                " `tagdrift status` counts them"
            )
