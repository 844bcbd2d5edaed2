"""Takes the status snapshot, from the broker and from Redis and never from a worker."""

import threading
import time
from typing import Any

from redis import Redis
from redis.exceptions import RedisError, ResponseError

from tagdrift.broker import Topics, reaching_kafka
from tagdrift.errors import TagdriftError
from tagdrift.geo import METHODS
from tagdrift.monitor.backlog import TIMEOUT_MS, Backlog, Backlogs
from tagdrift.monitor.health import DayWatch, partition_lag, scorer_progress_ms
from tagdrift.monitor.status import PartitionLag, Spending, Stage, Status, Stored
from tagdrift.pipeline import SHARDS
from tagdrift.pipeline.calendar import Calendar
from tagdrift.settings.connection import Connection
from tagdrift.settings.monitoring import Monitoring
from tagdrift.settings.stream import Closing
from tagdrift.store.connect import connect, reaching_redis
from tagdrift.store.ledger import Ledger, LiveState, Progress
from tagdrift.store.redis import RedisStore
from tagdrift.store.x_account import read_account

FRESH_S = 1.0


class Watch:
    """Connects when first asked, and again after a failure. Threads may share it."""

    def __init__(
        self, connection: Connection, monitoring: Monitoring, closing: Closing | None = None
    ) -> None:
        self._connection = connection
        self._stall_s = monitoring.stall_s
        self._days = DayWatch(closing or Closing(), monitoring.stall_s)
        self._redis: Redis | None = None
        self._backlogs: Backlogs | None = None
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
            if self._redis:
                self._redis.close()

    def _take(self) -> Status:
        problems = []
        state = stored = backlogs = lag = day = None
        try:
            state, stored = self._read_redis()
        except TagdriftError as error:
            problems.append(str(error))
        except RedisError as error:
            problems.append(f"Redis at {self._connection.redis_address()} refused: {error}")
        try:
            backlogs = self._read_kafka(state)
        except TagdriftError as error:
            problems.append(str(error))
            self._drop_kafka()

        now_ms = _now_ms()
        if backlogs:
            lag = {stage: self._lag(stage, backlogs[stage], state, now_ms) for stage in backlogs}
            for stage, lags in lag.items():
                if stalled := [str(own.partition) for own in lags if own.stalled]:
                    where = f"partition{'s' * (len(stalled) > 1)} {', '.join(stalled)}"
                    problems.append(f"{stage} has backlog and makes no progress on {where}")
            if not backlogs["ingest"]:
                namespace = self._connection.namespace
                problems.append(f"no service has run in namespace {namespace}; try `tagdrift up`")
            elif state:
                ends = {number: own.end_offset for number, own in backlogs["ingest"].items()}
                day = self._days.read(state, ends, now_ms)
                if day.stalled:
                    problems.append(f"{day.open.day} is over, and no scorer is closing it")
        return Status(
            namespace=self._connection.namespace,
            time_ms=now_ms,
            healthy=not problems,
            problems=problems,
            lag=lag,
            stored=stored,
            day=day,
        )

    def _lag(
        self, stage: Stage, backlogs: dict[int, Backlog], state: LiveState | None, now_ms: int
    ) -> list[PartitionLag]:
        def progress_ms(number: int) -> int | None:
            if state and stage == "ingest":
                return state.partitions.get(number, Progress()).progress_ms
            return scorer_progress_ms(state) if state else None

        return [
            partition_lag(number, backlog, progress_ms(number), now_ms, self._stall_s)
            for number, backlog in backlogs.items()
        ]

    def _read_kafka(self, state: LiveState | None) -> dict[Stage, dict[int, Backlog]]:
        topics = Topics(self._connection.namespace)
        # Redis's offsets are the true ones: after a rollback the group's commits are ahead.
        stored = {number: own.offset for number, own in state.partitions.items()} if state else None
        with reaching_kafka(self._connection):
            backlogs = self._backlogs = self._backlogs or Backlogs(self._connection)
            return {
                "ingest": backlogs.read(topics.posts, topics.ingest_group, stored),
                "score": backlogs.read(topics.closed, topics.score_group),
            }

    def _drop_kafka(self) -> None:
        if self._backlogs:
            self._backlogs.close()
            self._backlogs = None

    def _read_redis(self) -> tuple[LiveState, Stored]:
        client = self._redis = self._redis or connect(self._connection, TIMEOUT_MS / 1000)
        with reaching_redis(self._connection):
            state = Ledger(RedisStore(client, self._connection.namespace)).read()
            spending = _spending(client, self._connection.namespace, state)
            try:
                memory: Any = client.info("memory")
            except ResponseError:  # a hosted Redis may withhold INFO
                memory = {}
        delay_ms = state.close_to_last_alert_ms
        return state, Stored(
            posts=state.outcomes,
            methods=dict.fromkeys(METHODS, 0) | state.methods,
            dead_letters=state.dead_letters,
            lost_records=state.lost_offsets,
            last_closed_day=max(state.closed_at_ms, default=None),
            unscored_shards=sum(len(state.unscored(shard)) for shard in range(SHARDS)),
            alerts=state.alerts,
            close_to_last_alert_s=None if delay_ms is None else delay_ms / 1000,
            used_bytes=memory.get("used_memory"),
            limit_bytes=memory.get("maxmemory"),
            x=spending,
        )


def _spending(client: Redis, namespace: str, state: LiveState) -> Spending | None:
    if not (account := read_account(client, namespace)):
        return None
    today = Calendar(state.timezone or "UTC").day_of(_now_ms())
    return Spending(
        spent=account.spent if account.day >= today else 0,
        budget=account.budget,
        silence_s=max(_now_ms() - account.heard_ms, 0) / 1000 if account.heard_ms else None,
    )


def _now_ms() -> int:
    return time.time_ns() // 1_000_000
