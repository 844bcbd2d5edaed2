"""Takes the status snapshot, from the broker and from Redis and never from a worker."""

import threading
import time
from collections.abc import Iterator
from typing import NamedTuple, get_args

from tagdrift.broker import Topics, reaching_kafka
from tagdrift.errors import TagdriftError
from tagdrift.monitor import health, problems
from tagdrift.monitor.backlog import Backlog, BrokerReader
from tagdrift.monitor.dead_letters import RecentDeadLetters
from tagdrift.monitor.destinations import Note, group_of
from tagdrift.monitor.status import (
    Cause,
    DeadLetterCause,
    Destination,
    Problem,
    Stage,
    Status,
    Stored,
)
from tagdrift.monitor.stored import RedisReader
from tagdrift.settings.connection import Connection
from tagdrift.settings.monitoring import Monitoring
from tagdrift.settings.stream import Closing
from tagdrift.store.open_day import BEHIND_MS
from tagdrift.store.state import LiveState

FRESH_S = 1.0


class _FromKafka(NamedTuple):
    backlogs: dict[int, Backlog]
    workers: dict[Stage, int]
    destinations: list[Destination]
    dead_letters: list[DeadLetterCause]


class Watch:
    """Connects when first asked, and again after a failure. Threads may share it."""

    def __init__(
        self, connection: Connection, monitoring: Monitoring, closing: Closing | None = None
    ) -> None:
        self._connection, self._topics = connection, Topics(connection.namespace)
        self._stall_s = monitoring.stall_s
        self._days = health.DayWatch(closing or Closing(), monitoring.stall_s)
        self._dead_letters = RecentDeadLetters(self._topics.dead_letters)
        self._redis = RedisReader(connection)
        self._kafka: BrokerReader | None = None
        self._lock = threading.Lock()
        self._latest: tuple[float, Status] | None = None

    def status(self) -> Status:
        """Blocks for a few seconds at most. A server that is down is a problem, not an error."""
        with self._lock:
            if not self._latest or time.monotonic() - self._latest[0] > FRESH_S:
                status = self._take()
                self._latest = time.monotonic(), status
            return self._latest[1]

    def close(self) -> None:
        with self._lock:
            self._drop_kafka()
            self._redis.close()

    def _take(self) -> Status:
        state = stored = kafka = of_redis = of_kafka = None
        try:
            state, stored = self._redis.read(_now_ms())
            self._redis.try_writing(state)
        except TagdriftError as error:
            of_redis = self._redis.problem(error)
            self._redis.close()
        try:
            kafka = self._read_kafka(state)
        except TagdriftError as error:
            of_kafka = problems.of_kafka(error)
            self._drop_kafka()

        now_ms = _now_ms()
        if state and stored and kafka and not of_redis:
            of_redis = self._redis_obstacle(state, stored, kafka, now_ms)
        status = self._figures(state, stored, kafka, of_redis, now_ms)
        found = [*filter(None, (of_redis, of_kafka)), *problems.of_workers(status)]
        found += problems.of_destinations(status.destinations or [])
        if state:
            found += problems.of_losses(state, kafka.backlogs if kafka else {}, now_ms)
            found += problems.of_refusals(state, status.recent_dead_letters or [], now_ms)
        found.sort(key=lambda problem: get_args(Cause).index(problem.cause))
        if found:
            status.healthy, status.headline = False, found[0].headline
            status.problems = [problem.text for problem in found]
            status.causes = [problem.cause for problem in found]
        return status

    def _figures(
        self,
        state: LiveState | None,
        stored: Stored | None,
        kafka: _FromKafka | None,
        of_redis: Problem | None,
        now_ms: int,
    ) -> Status:
        """Nothing is stalled while Redis has a problem: workers are then right to wait."""
        lag = day = None
        if kafka:
            waits_s = health.ingest_waits_s(kafka.backlogs, state, now_ms) if state else {}
            stalled = [
                n for n, wait_s in waits_s.items() if wait_s > self._stall_s and not of_redis
            ]
            lag = {"ingest": health.ingest_lag(kafka.backlogs, stalled, now_ms)}
        if kafka and kafka.backlogs and lag and state and stored:
            stored.lost_records += sum(backlog.lost for backlog in kafka.backlogs.values())
            is_stalled = health.score_wait_s(state, now_ms) > self._stall_s and not of_redis
            lag["score"] = health.score_lag(state, is_stalled, now_ms)
            down = [stage for stage, count in kafka.workers.items() if not count]
            day = self._days.read(state, kafka.backlogs, down, now_ms)
            if of_redis:
                day.open.text, day.stalled = f"the workers wait: {of_redis.headline}", False
        return Status(
            namespace=self._connection.namespace,
            time_ms=now_ms,
            healthy=True,
            headline="Healthy",
            problems=[],
            causes=[],
            workers=kafka.workers if kafka else None,
            lag=lag,
            destinations=kafka.destinations if kafka else None,
            recent_dead_letters=kafka.dead_letters if kafka else None,
            stored=stored,
            day=day,
        )

    def _redis_obstacle(
        self, state: LiveState, stored: Stored, kafka: _FromKafka, now_ms: int
    ) -> Problem | None:
        """Redis may answer us, and still refuse a batch or a command that only workers send."""
        waits_s: dict[Stage, float] = {
            "ingest": max(health.ingest_waits_s(kafka.backlogs, state, now_ms).values(), default=0),
            "score": health.score_wait_s(state, now_ms),
        }
        patience_s = min(self._stall_s, BEHIND_MS / 1000)
        if not any(
            kafka.workers[stage] and wait_s > patience_s for stage, wait_s in waits_s.items()
        ):
            return None
        try:
            return self._redis.obstacle(stored)
        except TagdriftError as error:
            return self._redis.problem(error)

    def _read_kafka(self, state: LiveState | None) -> _FromKafka:
        topics = self._topics
        with reaching_kafka(self._connection):
            reader = self._kafka = self._kafka or BrokerReader(self._connection)
            posts = reader.extent(topics.posts)
            if state:  # Redis's offsets are the true ones: after a rollback the commits are ahead
                offsets = {
                    number: own.offset
                    for number, own in state.partitions.items()
                    if own.topic_id in ("", posts.topic_id)
                }
            else:
                offsets = {
                    n: c.offset for n, c in reader.commits(topics.ingest_group, posts).items()
                }
            return _FromKafka(
                reader.backlogs(posts, offsets),
                {
                    "ingest": reader.members(topics.ingest_group),
                    "score": reader.members(topics.score_group),
                },
                list(self._destinations(reader)),
                self._dead_letters.read(reader),
            )

    def _destinations(self, reader: BrokerReader) -> Iterator[Destination]:
        prefix = group_of(self._connection, "")
        for group in (group for group in reader.groups() if group.startswith(prefix)):
            alerts = reader.extent(self._topics.alerts)
            if not (commits := reader.commits(group, alerts)):
                continue  # it has yet to start, from the topic's end
            backlogs = reader.backlogs(alerts, {n: c.offset for n, c in commits.items()}).values()
            progress_ms = max(Note.decode(commit.metadata).time_ms for commit in commits.values())
            now_ms = _now_ms()
            yield Destination(
                name=group.removeprefix(prefix),
                running=reader.members(group) > 0,
                records=sum(backlog.records for backlog in backlogs),
                seconds=max(backlog.age_s(now_ms) for backlog in backlogs),
                stalled=any(
                    health.waited_s(b, progress_ms, now_ms) > self._stall_s for b in backlogs
                ),
            )

    def _drop_kafka(self) -> None:
        if self._kafka:
            self._kafka.close()
            self._kafka = None


def _now_ms() -> int:
    return time.time_ns() // 1_000_000
