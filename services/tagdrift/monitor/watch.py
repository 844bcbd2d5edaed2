"""Takes the status snapshot, from the broker and from Redis and never from a worker."""

import threading
import time
from math import inf
from typing import NamedTuple

from tagdrift.broker import Topics, reaching_kafka
from tagdrift.errors import TagdriftError
from tagdrift.monitor import health, problems
from tagdrift.monitor.backlog import Backlog, BrokerReader
from tagdrift.monitor.dead_letters import RecentDeadLetters
from tagdrift.monitor.destinations import read_destinations
from tagdrift.monitor.status import (
    DeadLetterCause,
    Destination,
    Stage,
    Status,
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
        state = stored = kafka = lag = day = of_redis = of_kafka = None
        try:
            state, stored = self._redis.read(_now_ms())
            self._redis.try_writing(state)
        except TagdriftError as error:
            of_redis = self._redis.problem(error)
        try:
            kafka = self._read_kafka(state)
        except TagdriftError as error:
            of_kafka = problems.of_kafka(error)
            self._drop_kafka()

        now_ms = _now_ms()
        if kafka and kafka.backlogs and state and stored:
            stored.lost_records += sum(backlog.lost for backlog in kafka.backlogs.values())
            down = [stage for stage, count in kafka.workers.items() if not count]
            day = self._days.read(state, kafka.backlogs, down, now_ms)
            if not of_redis and self._are_workers_stuck(state, kafka, now_ms):
                of_redis = self._redis.obstacle(stored)
            if of_redis:
                day.open.text, day.stalled = f"the workers wait: {of_redis.headline}", False
        if kafka:
            # While Redis has a problem, workers are right to wait.
            lag = health.lags(kafka.backlogs, state, inf if of_redis else self._stall_s, now_ms)
        status = Status(
            namespace=self._connection.namespace,
            time_ms=now_ms,
            workers=kafka.workers if kafka else None,
            lag=lag,
            destinations=kafka.destinations if kafka else None,
            recent_dead_letters=kafka.dead_letters if kafka else None,
            stored=stored,
            day=day,
        )
        return problems.judge(status, state, filter(None, (of_redis, of_kafka)))

    def _are_workers_stuck(self, state: LiveState, kafka: _FromKafka, now_ms: int) -> bool:
        lags = health.lags(kafka.backlogs, state, min(self._stall_s, BEHIND_MS / 1000), now_ms)
        return any(lag.stalled for stage in lags if kafka.workers[stage] for lag in lags[stage])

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
                commits = reader.commits(topics.ingest_group, posts)
                offsets = {number: commit.offset for number, commit in commits.items()}
            return _FromKafka(
                reader.backlogs(posts, offsets),
                {
                    "ingest": reader.members(topics.ingest_group),
                    "score": reader.members(topics.score_group),
                },
                list(read_destinations(reader, self._connection, self._stall_s, _now_ms())),
                self._dead_letters.read(reader),
            )

    def _drop_kafka(self) -> None:
        if self._kafka:
            self._kafka.close()
            self._kafka = None


def _now_ms() -> int:
    return time.time_ns() // 1_000_000
