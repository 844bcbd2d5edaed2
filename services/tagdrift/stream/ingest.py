"""The ingest service: a Faust app whose one agent adds each fetch to the store exactly once."""

import asyncio
import gc
import logging
from contextlib import closing
from datetime import date

import faust
import msgspec
from msgspec.structs import replace

from tagdrift.broker import Topics
from tagdrift.errors import TagdriftError
from tagdrift.pipeline import Packer
from tagdrift.pipeline.calendar import ONE_DAY
from tagdrift.settings.connection import Connection
from tagdrift.settings.rules import Rules
from tagdrift.settings.stream import Membership
from tagdrift.store.ledger import Ledger
from tagdrift.store.redis import RedisStore
from tagdrift.stream.fetching import FetchingApp
from tagdrift.stream.intake import Fetch, Intake
from tagdrift.stream.outbox import Letter, Outbox
from tagdrift.stream.service import RETRY_S, Attempts, Service, now_ms

log = logging.getLogger(__name__)


class Ingest:
    def __init__(self, connection: Connection, store: RedisStore, rules: Rules) -> None:
        self.ledger = Ledger(store)
        self._packer, self._timezone = Packer(rules), rules.timezone
        self._outbox = Outbox(connection)
        self._topic = Topics(connection.namespace).dead_letters

    def add(self, fetch: Fetch) -> None:
        """Does nothing unless the fetch starts at the stored offset."""
        seen = progress, closed = self.ledger.progress(fetch.partition)
        if progress.offset != fetch.start:
            return
        intake = Intake(self._packer, self._timezone, fetch, progress, closed)
        if fetch.lost:
            intake.lose(
                fetch,
                min([*self.ledger.read().open_days, closed + ONE_DAY if closed else date.max]),
            )
            log.error(
                "posts were lost, and their days are marked as gapped: %s",
                intake.dead_letters[0].detail,
                extra={"partition": fetch.partition},
            )
        # 1. Dead letters go first, so that a crash repeats them and cannot lose them.
        if intake.dead_letters:
            values = map(msgspec.json.encode, intake.dead_letters)
            self._outbox.send(self._topic, (Letter(None, None, value) for value in values))
        # 2. The batch, its counts and its offset are stored together, unless another worker or a
        #    rollback has changed the offset since we read it.
        after = replace(intake.progress, progress_ms=now_ms())
        self.ledger.advance(fetch.partition, seen, after, intake.writes, intake.counts)

    def close(self) -> None:
        self._outbox.close()


def run_ingest(service: Service, membership: Membership) -> None:
    """Runs until it is told to stop."""
    connection, stop = service.connection, service.stop

    async def serve(ingest: Ingest) -> None:
        app = FetchingApp(connection, membership, ingest.ledger.offsets, service.owns)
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
            raise TagdriftError(f"the ingest worker failed: {app.crash_reason!r}")

    gc.set_threshold(100_000)  # a batch makes many objects and no cycles
    with closing(Ingest(connection, service.store, service.rules)) as ingest:
        asyncio.run(serve(ingest))
