"""Makes Faust deliver whole fetches, from offsets that Redis keeps. All its internals are here.

Faust spends 70 µs on an event, so here an event is everything one partition returned. Its own
acks and offsets are left out: it acks an event whose agent raised. Instead the consumer waits for
the agent, then goes to wherever the stored offsets say. That one rule covers a start, a rebalance,
a failed batch and a Redis that was rolled back.
"""

import asyncio
import itertools
import logging
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Protocol

import faust
from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import (
    InvalidSessionTimeoutError,
    KafkaError,
    NoOffsetForPartitionError,
    OffsetOutOfRangeError,
)
from faust.app import BootStrategy
from faust.transport.drivers import aiokafka as driver
from faust.types.tuples import TP, Message

from tagdrift.broker import Topics
from tagdrift.broker.security import client_security
from tagdrift.errors import UnavailableError
from tagdrift.settings.connection import Connection
from tagdrift.settings.stream import Membership
from tagdrift.stream import fast_records
from tagdrift.stream.intake import Fetch
from tagdrift.stream.service import RETRY_S, Attempts, SessionRefusedError

_FAUST_LOG = logging.getLogger("faust")  # or subclasses would log their chatter as ours

_FETCH_BYTES = 4 << 20  # in all: a larger answer no longer fits the processor's cache
# Once caught up, wait for a batch: small chunks cost CPU and Redis memory. The wait grows by a step
# for each round in a row that brought records.
_LINGER_STEP_S, _LONGEST_LINGER_S = 0.125, 2
_COMMIT_EVERY_S = 2


class Positions(Protocol):
    def offsets(self, partitions: Sequence[int]) -> Mapping[int, int]: ...
    def is_same_topic(self) -> bool: ...


class _Boot(BootStrategy):
    enable_kafka_producer = False


class _Unparsed(faust.Schema[None, Fetch]):
    def loads_key(self, app: Any, message: Any, **_: Any) -> None:
        return None

    def loads_value(self, app: Any, message: Any, **_: Any) -> Fetch:
        return message.value


class FetchingApp(faust.App):
    """Its agent reads `Fetch`es from `fetches`, and sets `handled` after each."""

    BootStrategy = _Boot
    logger = _FAUST_LOG

    def __init__(
        self,
        connection: Connection,
        membership: Membership,
        positions: Positions,
        owns: Callable[[Iterable[int]], None],
    ) -> None:
        self.connection, self.membership = connection, membership
        self.positions, self.owns = positions, owns
        self.refusal: SessionRefusedError | None = None
        self.handled = asyncio.Event()
        topics = Topics(connection.namespace)
        super().__init__(
            topics.ingest_group,
            broker=[f"kafka://{broker}" for broker in connection.brokers()],
            loop=asyncio.get_running_loop(),
            topic_disable_leader=True,
            stream_wait_empty=False,
            web_enabled=False,
        )
        self.finalize()
        self.transport = _Transport(self.conf.broker_consumer, self)
        self.fetches = self.topic(topics.posts, schema=_Unparsed(), acks=False)

    async def run_until(self, stop: threading.Event) -> None:
        """Returns early if the app crashes."""
        starting = asyncio.create_task(self.start())
        while not (stop.is_set() or self.crashed or self.refusal):
            await asyncio.sleep(0.1)
            if starting.done():
                starting.result()
        starting.cancel()
        await self.stop()

    def _create_directories(self) -> None:
        """We have no tables, and may have no disk to write to."""


class _Consumer(driver.Consumer):
    app: FetchingApp
    _thread: "_Thread"
    logger = _FAUST_LOG

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._attempts = Attempts(self.app.connection)
        self._events = itertools.count(1)  # Faust drops an event whose offset goes back
        self._commit_at = self._linger_s = 0.0

    def _new_consumer_thread(self) -> "_Thread":
        return _Thread(self, loop=self.loop, beacon=self.beacon)

    async def seek_to_committed(self) -> Mapping[TP, int]:
        self.app.owns([partition.partition for partition in self.assignment()])
        return {}

    async def getmany(self, timeout: float) -> AsyncIterator[tuple[TP, Message]]:
        if not self.flow_active:
            await self.wait(self.can_resume_flow.wait())
        started = time.monotonic()
        fetches: list[Any] = []  # of Fetch, where Faust expects bytes
        with self._attempts.attempt():
            offsets = self._stored_offsets()
            if started >= self._commit_at:
                self._commit_at = started + _COMMIT_EVERY_S
                await self._thread.call_thread(self._thread.show_offsets, offsets)
            fetched = await self._thread.call_thread(self._thread.fetch, offsets)
            fetches = fetched if self.app.positions.is_same_topic() else []
        for fetch in fetches:
            if not self.flow_active:
                return
            at = TP(self.app.fetches.get_topic_name(), fetch.partition)
            generation = self.app.consumer_generation_id
            self.app.handled.clear()
            yield (
                at,
                Message(
                    *at,
                    next(self._events),
                    0,
                    0,
                    None,
                    None,
                    fetch,
                    None,
                    0,
                    0,
                    at,
                    generation_id=generation,
                ),
            )
            with suppress(TimeoutError):  # a rebalance empties the agent's queue
                await asyncio.wait_for(self.app.handled.wait(), 2 * RETRY_S)
        if self._attempts.failed:
            await self.sleep(RETRY_S)
        elif not (fetches and self._thread.is_behind):
            self._linger_s = min(self._linger_s * bool(fetches) + _LINGER_STEP_S, _LONGEST_LINGER_S)
            await self.sleep(started + self._linger_s - time.monotonic())

    async def on_stop(self) -> None:
        with self._attempts.attempt():
            await self._thread.call_thread(self._thread.show_offsets, self._stored_offsets())

    def _stored_offsets(self) -> Mapping[int, int]:
        return self.app.positions.offsets([at.partition for at in self.assignment()])

    def verify_event_path(self, now: float, tp: TP) -> None:
        """Faust's warnings go by its acks. The health check asks the broker instead."""


class _Thread(driver.AIOKafkaConsumerThread):
    app: FetchingApp
    logger = _FAUST_LOG
    _watching: asyncio.Task[None] | None = None
    is_behind = False  # the last fetch left records on the broker

    async def on_start(self) -> None:
        """Faust gives up if Kafka is down at this moment, though it waits at any later one."""
        attempts = Attempts(self.app.connection)
        while not self.app.should_stop:
            with attempts.attempt():
                try:
                    await super().on_start()
                    self._watching = asyncio.create_task(self._watch_group(attempts))
                    return
                except KafkaError as error:
                    await self._ensure_consumer().stop()
                    raise UnavailableError(f"cannot reach Kafka: {error}") from None
            await asyncio.sleep(RETRY_S)

    def _create_worker_consumer(self, transport: Any) -> AIOKafkaConsumer:
        fast_records.install()
        connection = self.app.connection
        session_ms = int(self.app.membership.session_timeout_s * 1000)
        return AIOKafkaConsumer(
            bootstrap_servers=connection.brokers(),
            client_id=connection.namespace,
            group_id=self.app.conf.id,
            isolation_level="read_committed",
            enable_auto_commit=False,
            check_crcs=False,  # fast_records does
            auto_offset_reset="none",  # so that lost offsets raise
            fetch_max_bytes=_FETCH_BYTES,
            max_partition_fetch_bytes=_FETCH_BYTES,
            session_timeout_ms=session_ms,
            heartbeat_interval_ms=min(session_ms // 4, 1000),
            max_poll_interval_ms=24 * 3_600_000,  # no fetch is asked for while Redis is down
            metadata_max_age_ms=5000,  # to notice new partitions
            retry_backoff_ms=250,
            **client_security(connection),
        )

    async def fetch(self, offsets: Mapping[int, int]) -> list[Fetch]:
        consumer = self._ensure_consumer()
        assignment = self._assignment()
        if not assignment or any(at.partition not in offsets for at in assignment.tps):
            return []
        starts = {partition: offsets[partition.partition] for partition in assignment.tps}
        for partition, start in starts.items():
            state = assignment.state_value(partition)
            if not state.has_valid_position or state.position != start:
                consumer.seek(partition, start)
        try:
            records = await asyncio.wait_for(consumer.getmany(timeout_ms=500), 2)
        except OffsetOutOfRangeError as error:
            return await self._lost(error.args[0])
        except (NoOffsetForPartitionError, TimeoutError):
            return []  # the partitions were assigned anew, or are about to be
        except KafkaError as error:
            raise UnavailableError(f"Kafka gives no posts: {error}") from None
        if self._assignment() is not assignment:
            return []
        states = {partition: assignment.state_value(partition) for partition in starts}
        ends = {partition: state.position for partition, state in states.items()}
        self.is_behind = any(state.position < (state.lso or 0) for state in states.values())
        return [
            Fetch(partition.partition, start, ends[partition], records.get(partition, ()))
            for partition, start in starts.items()
            if ends[partition] > start
        ]

    async def _lost(self, asked: Mapping[TopicPartition, int]) -> list[Fetch]:
        firsts = await asyncio.wait_for(self._ensure_consumer().beginning_offsets(list(asked)), 5)
        return [
            Fetch(partition.partition, start, firsts[partition], lost=True)
            for partition, start in asked.items()
        ]

    async def show_offsets(self, offsets: Mapping[int, int]) -> None:
        """Commits the stored offsets to the group, only so that Kafka's own tools show the lag."""
        if assignment := self._assignment():
            own = {at: offsets[at.partition] for at in assignment.tps if at.partition in offsets}
            with suppress(KafkaError, TimeoutError):
                await asyncio.wait_for(self._ensure_consumer().commit(own), 2)

    async def _watch_group(self, attempts: Attempts) -> None:
        """After a refusal aiokafka waits to be asked about it, and Faust for an assignment."""
        while not self.app.should_stop:
            with attempts.attempt():
                try:
                    self._ensure_consumer()._coordinator.check_errors()
                except InvalidSessionTimeoutError:
                    self.app.refusal = SessionRefusedError(self.app.membership)
                except KafkaError as error:
                    raise UnavailableError(f"cannot join the ingest group: {error}") from None
            await asyncio.sleep(RETRY_S)

    async def on_thread_stop(self) -> None:
        if self._watching:
            self._watching.cancel()
        await super().on_thread_stop()

    def _assignment(self) -> Any:
        subscriptions = self._ensure_consumer()._subscription
        if subscriptions.subscription and not subscriptions.reassignment_in_progress:
            return subscriptions.subscription.assignment
        return None


class _Transport(driver.Transport):
    Consumer = _Consumer
