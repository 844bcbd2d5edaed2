"""What Redis holds of a namespace, and whether it would take the workers' writes."""

from collections import Counter
from contextlib import suppress
from time import sleep

from redis import exceptions

from tagdrift.errors import TagdriftError, UnavailableError
from tagdrift.geo import METHODS
from tagdrift.migration.view import read_any_state
from tagdrift.monitor.status import Problem, Spending, Stored
from tagdrift.pipeline.topic import SHARDS
from tagdrift.settings.connection import Connection
from tagdrift.store.connect import Client, connect, info, memory, reaching_redis
from tagdrift.store.slots import MAIN, SHARD_SLOTS, Script, Slots, partition_slot
from tagdrift.store.state import LiveState
from tagdrift.store.x_account import POST_USD, read_account

TIMEOUT_S = 3.0
_NEARLY_FULL = 0.95  # a batch needs more room than our probe does
_WORKERS_RETRY_S = 1.2

_MAKE_ROOM = "Raise its maxmemory; workers wait, and lose nothing"


class RedisReader:
    """`problem` explains the `TagdriftError` that `read` or `try_writing` raises."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._client: Client = None

    def read(self, now_ms: int) -> tuple[LiveState, Stored]:
        with reaching_redis(self._connection):
            state, room, spending = self._state(), memory(self._client), self._spending(now_ms)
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
            used_bytes=room.used_bytes,
            limit_bytes=room.limit_bytes,
            x=spending,
        )

    def try_writing(self, state: LiveState) -> None:
        """Redis refuses a script that might write just as it refuses one that does."""
        slots = [MAIN, *SHARD_SLOTS, *map(partition_slot, state.partitions)]
        with reaching_redis(self._connection):
            self._slots().run(*(Script(slot, "return 1", needs_room=True) for slot in slots))

    def obstacle(self, stored: Stored) -> Problem | None:
        """Redis may answer us, and still refuse a batch or a command that only workers send."""
        where = f"Redis at {self._connection.redis_address()}"
        if 0 < _NEARLY_FULL * (stored.limit_bytes or 0) <= (stored.used_bytes or 0):
            return Problem("redis_full", "Redis is full", f"{where} is full. {_MAKE_ROOM}")
        try:
            with reaching_redis(self._connection):
                before = self._refusals()
                sleep(_WORKERS_RETRY_S)
                refused = ", ".join(sorted(self._refusals() - before))
        except TagdriftError as error:
            return self.problem(error)
        if not refused:
            return None
        text = f"{where} keeps refusing {refused}. The workers' logs say why"
        return Problem("redis_refusing", "Redis refuses commands", text)

    def problem(self, error: TagdriftError) -> Problem:
        cause, text = error.__cause__, str(error).rstrip(".")
        if isinstance(cause, exceptions.OutOfMemoryError):
            return Problem("redis_full", "Redis is full", f"{text}. {_MAKE_ROOM}")
        if isinstance(cause, exceptions.ReadOnlyError):
            advice = "Give --redis the primary's address, or all its nodes'"
            return Problem("redis_read_only", "Redis is read-only", f"{text}. {advice}")
        if isinstance(cause, exceptions.TimeoutError):
            return Problem("redis_down", "Redis is not answering", f"{text}. It may be overloaded")
        if isinstance(error, UnavailableError) and not isinstance(cause, exceptions.ResponseError):
            return Problem("redis_down", "Redis is down", f"{text}. Start it, or check --redis")
        if text.startswith("namespace "):
            return Problem("wrong_format", "Another version's data", text)
        return Problem("redis_refusing", "Redis refuses commands", text)

    def close(self) -> None:
        """It connects again when next asked."""
        if self._client:
            self._client.close()
        self._client = None

    def _state(self) -> LiveState:
        if self._client:
            with suppress(exceptions.ConnectionError):  # as after a failover; a new one tells more
                return read_any_state(self._slots())
            self.close()
        self._client = connect(self._connection, TIMEOUT_S)
        return read_any_state(self._slots())

    def _slots(self) -> Slots:
        return Slots(self._client, self._connection.namespace)

    def _refusals(self) -> Counter[str]:
        refusals: Counter[str] = Counter()
        for node in info(self._client, "commandstats"):
            for name, figures in node.items():
                refusals[name.removeprefix("cmdstat_").upper()] += figures.get("rejected_calls", 0)
        return refusals

    def _spending(self, now_ms: int) -> Spending | None:
        if not (account := read_account(self._client, self._connection.namespace)):
            return None
        spent = 0 if 0 < account.day_end_ms <= now_ms else account.spent
        return Spending(
            spent=spent,
            budget=account.budget,
            spent_usd=round(spent * POST_USD, 3),
            budget_usd=round(account.budget * POST_USD, 3),
            silence_s=max(now_ms - account.heard_ms, 0) / 1000 if account.heard_ms else None,
        )
