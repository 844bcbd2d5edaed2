"""Puts archives on the posts topic, day by day, with the markers that end those days."""

import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import date
from itertools import cycle
from typing import Any

import numpy as np
from kafka import KafkaProducer

from tagdrift.broker import DayEnd, Gap, ensure_topics, producer, reaching_kafka, send_marker
from tagdrift.errors import TagdriftError
from tagdrift.pipeline import Calendar, archive_gaps
from tagdrift.posts import Batch, encode_deletion, encode_flat, read
from tagdrift.settings.connection import Connection
from tagdrift.settings.reading import Reading
from tagdrift.store.connect import connect, reaching_redis
from tagdrift.store.ledger import Ledger
from tagdrift.store.open_day import FEED_KEY, MAX_AHEAD_MS
from tagdrift.store.redis import RedisStore

_MAX_RECORD_BYTES = 900_000  # under Kafka's default limit
_POSTS_IN_FLIGHT = 10_000
_POSTS_PER_MARKER = 2000  # one marker ends a run of small days: each costs a round trip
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
    timezone: str,
    reading: Reading,
    report: Callable[[str], None],
) -> Fed:
    """Sends nothing until every file has been read. `report` is told of each bad record."""
    with reaching_redis(connection), reaching_kafka(connection):
        ledger = Ledger(RedisStore(connect(connection, timeout_s=10), connection.namespace))
        topic = ensure_topics(connection).posts
        if ledger.shape():  # before the reading, which may be long
            ledger.claim({"timezone": timezone})
        with closing(_Spool(Calendar(timezone), _ended(ledger), report)) as spool:
            for batch in read(files, reading, timezone):
                spool.add(batch)
            fed = spool.fed
            if not fed.sent:
                raise TagdriftError(
                    f"nothing was sent: namespace {connection.namespace} has ended the days"
                    f" through {fed.ended_before}; feed them again under another --namespace"
                    if fed.late
                    else "the input holds no posts"
                )
            ledger.claim({"timezone": timezone})
            with producer(connection) as client:
                _Sender(client, topic, ledger).send(spool)
    return fed


def _ended(ledger: Ledger) -> date | None:
    state = ledger.read()
    days = [state.marks.get("fed"), *(own.marker_day for own in state.partitions.values())]
    return max(filter(None, days), default=None)


class _Spool:
    """Sorts flat posts by day in a temporary file that SQLite removes, however we end."""

    def __init__(self, calendar: Calendar, ended: date | None, report: Callable[[str], None]):
        self.fed = Fed(ended_before=ended)
        self._calendar, self._report = calendar, report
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
        days, valid = self._calendar.split(posts.time_ms)[0], ~(ahead | large)
        wanted = valid & (days > (fed.ended_before or date.min).toordinal())
        fed.rejected += len(rejects)
        fed.control += batch.control
        fed.late += int((valid & ~wanted).sum())
        fed.sent += int(wanted.sum())
        if valid.any():
            times_ms = np.append(posts.time_ms[valid], np.array(self._span_ms, np.int64))
            self._span_ms = [int(times_ms.min()), int(times_ms.max())]
        by_day = {_DELETIONS: list(map(encode_deletion, batch.deleted))}
        for row, day in zip(np.flatnonzero(wanted).tolist(), days[wanted].tolist(), strict=True):
            by_day.setdefault(day, []).append(values[row])
        pieces = ((day, b"\n".join(lines)) for day, lines in by_day.items() if lines)
        self._sheet.executemany("INSERT INTO spool VALUES (?, ?)", pieces)

    def gaps(self) -> list[Gap]:
        return [Gap(*span) for span in archive_gaps(self._calendar, *self._span_ms)]

    def pieces(self) -> Iterator[tuple[int, list[bytes]]]:
        """Days as ordinals, in order; a day may come in many pieces."""
        for day, lines in self._sheet.execute("SELECT day, lines FROM spool ORDER BY day, rowid"):
            yield day, lines.split(b"\n")

    def close(self) -> None:
        self._sheet.close()


class _Sender:
    def __init__(self, client: KafkaProducer, topic: str, ledger: Ledger) -> None:
        self._producer, self._topic, self._ledger = client, topic, ledger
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
            if day != _DELETIONS:
                spool.fed.last_day = date.fromordinal(day)
                spool.fed.first_day = spool.fed.first_day or spool.fed.last_day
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
        self._ledger.mark("fed", day)

    def _settle(self) -> None:
        self._producer.flush()
        for future in self._in_flight:
            future.get()
        self._in_flight.clear()
