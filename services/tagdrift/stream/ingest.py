"""The ingest service: a Faust app whose one agent adds each fetch to the store exactly once."""

import asyncio
import gc
import logging
from collections.abc import Sequence
from contextlib import closing

import faust
import msgspec
from msgspec.structs import replace

from tagdrift.broker import Topics, TopicWatch
from tagdrift.errors import TagdriftError
from tagdrift.pipeline.packing import Packer
from tagdrift.settings.connection import Connection
from tagdrift.settings.stream import Membership
from tagdrift.store.namespace import Namespace
from tagdrift.store.progress import Standing, advance, join, standings
from tagdrift.store.redis import RedisStore
from tagdrift.store.state import last_period
from tagdrift.stream.fetching import FetchingApp
from tagdrift.stream.intake import Fetch, Intake
from tagdrift.stream.sender import Message, Sender
from tagdrift.stream.service import RETRY_S, Attempts, Service, now_ms

log = logging.getLogger(__name__)


class Ingest:
    def __init__(self, connection: Connection, store: RedisStore, namespace: Namespace) -> None:
        self._store, self._slots = store, store.slots
        self._packer = Packer(namespace.geography, namespace.rules)
        self._timezone = namespace.rules.timezone
        self._sender, self._topics = Sender(connection), TopicWatch(connection)
        self._dead_letters = Topics(connection.namespace).dead_letters
        self._topic_id: str | None = None

    def is_same_topic(self) -> bool:
        """Whether the posts topic is the one of the last call, and so was all that was fetched."""
        earlier, self._topic_id = self._topic_id, self._topics.posts().id
        return earlier == self._topic_id

    def offsets(self, partitions: Sequence[int]) -> dict[int, int]:
        """Where to read each partition. An offset into a topic that was deleted gives way to 0."""
        offsets = {}
        for partition, standing in zip(partitions, standings(self._slots, partitions), strict=True):
            own = standing.progress
            # An earlier id can only be news that is out of date.
            if own.topic_id and self._topic_id not in (
                "",
                None,
                own.topic_id,
                *own.earlier_topic_ids,
            ):
                intake = self._intake(partition, standing)
                intake.begin_anew(self._topic_id or "")
                self._store_intake(partition, standing, intake)
                own = intake.progress
                log.warning("the posts topic was made anew", extra={"partition": partition})
            offsets[partition] = own.offset
        return offsets

    def add(self, fetch: Fetch) -> None:
        """Does nothing unless the fetch starts at the stored offset, in the same topic."""
        [standing] = standings(self._slots, [fetch.partition])
        own = standing.progress
        if own.offset != fetch.start or (
            self._topic_id and own.topic_id not in ("", self._topic_id)
        ):
            return
        intake = self._intake(fetch.partition, standing)
        if fetch.lost:
            intake.lose(fetch, min(self._store.open_days(), default=None))
            log.error(
                "posts were lost, and their hours are marked as a gap: %s",
                intake.dead_letters[0].detail,
                extra={"partition": fetch.partition},
            )
        else:
            intake.read(fetch)
        self._store_intake(fetch.partition, standing, intake)

    def close(self) -> None:
        self._sender.close()
        self._topics.close()

    def _intake(self, partition: int, standing: Standing) -> Intake:
        own = standing.progress if standing.stored else join(self._slots, partition)
        closed = last_period(standing.closed)
        needed = tuple(marker for marker in own.markers if marker.period > closed)
        own = replace(
            own, topic_id=own.topic_id or self._topic_id or "", markers=needed or own.markers[-1:]
        )
        return Intake(self._packer, self._timezone, partition, own, now_ms())

    def _store_intake(self, partition: int, standing: Standing, intake: Intake) -> None:
        # 1. Dead letters go first, so that a crash repeats them and cannot lose them.
        if intake.dead_letters:
            values = map(msgspec.json.encode, intake.dead_letters)
            self._sender.send(self._dead_letters, (Message(None, None, value) for value in values))
        # 2. The batch, its counts and its offset are stored together, unless another worker or a
        #    rollback has changed the offset since we read it.
        advance(self._slots, partition, standing.stored, intake.progress, intake.writes)


def run_ingest(service: Service, membership: Membership) -> None:
    """Runs until it is told to stop."""
    connection, stop = service.connection, service.stop

    async def serve(ingest: Ingest) -> None:
        app = FetchingApp(connection, membership, ingest, service.owns)
        attempts = Attempts(connection)

        @app.agent(app.fetches)
        async def count_posts(fetches: faust.StreamT[Fetch]) -> None:
            async for fetch in fetches:
                with attempts.attempt():
                    ingest.add(fetch)
                if attempts.failed:
                    await asyncio.sleep(RETRY_S)  # the offset has not moved, so it will come again
                app.handled.set()

        await app.run_until(stop)
        if not stop.is_set():
            raise app.refusal or TagdriftError(f"the ingest worker failed: {app.crash_reason!r}")

    gc.set_threshold(100_000)  # a batch makes many objects and no cycles
    with closing(Ingest(connection, service.store, service.namespace)) as ingest:
        asyncio.run(serve(ingest))
