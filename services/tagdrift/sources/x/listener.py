"""Streams from X while Kafka, Redis and the budget allow, and marks all other time as a gap."""

import asyncio
import logging
import math
import signal
import time
from collections.abc import Collection
from contextlib import aclosing, suppress

from kafka.errors import KafkaError

from tagdrift import broker
from tagdrift.errors import TagdriftError, UnavailableError
from tagdrift.migration.upgrade import upgrade
from tagdrift.pipeline.calendar import MINUTE_MS
from tagdrift.settings.connection import Connection
from tagdrift.settings.listening import Listening
from tagdrift.settings.rules import Rules
from tagdrift.sources.x.api import Api
from tagdrift.sources.x.backoff import MAX_CONNECTS, Backoff, DisconnectedError, next_connect_ms
from tagdrift.sources.x.messages import DEAREST_LINE, sort_lines
from tagdrift.sources.x.outbox import Outbox
from tagdrift.sources.x.watchlist import Watchlist
from tagdrift.store.connect import connect, reaching_redis
from tagdrift.store.namespace import resolve
from tagdrift.store.slots import Slots
from tagdrift.store.x_account import AccountBook

log = logging.getLogger(__name__)

KAFKA_PATIENCE_MS = 10_000  # after this, hang up rather than pay for posts that pile up
LAST_FLUSH_S = 5
GAP_INTERVAL_MS = 5 * MINUTE_MS
MAX_BACKFILL_MINUTES = 5


class Clock:
    def now_ms(self) -> int:
        return time.time_ns() // 1_000_000

    async def sleep(self, duration_ms: int) -> None:
        await asyncio.sleep(duration_ms / 1000)


def listen(
    connection: Connection, listening: Listening, rules: Rules, given: Collection[str]
) -> None:
    """Run until SIGTERM or Ctrl-C."""

    async def until_stopped() -> None:
        task = asyncio.create_task(Listener(connection, listening, rules, Clock(), given).run())
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, task.cancel)
        with suppress(asyncio.CancelledError):
            await task

    asyncio.run(until_stopped())


class Listener:
    def __init__(
        self,
        connection: Connection,
        listening: Listening,
        rules: Rules,
        clock: Clock,
        given: Collection[str] = (),
    ) -> None:
        if not listening.x_token:
            raise TagdriftError("set TAGDRIFT_X_TOKEN to the bearer token of your X app")
        self._connection, self._listening, self._clock = connection, listening, clock
        self._backoff = Backoff()
        topic = broker.ensure_topics(connection).posts
        with reaching_redis(connection):
            client = connect(connection, timeout_s=5)
            upgrade(slots := Slots(client, connection.namespace))
            namespace = resolve(slots, rules, given)
            self._watchlist = Watchlist(namespace.rules, listening.x_filter)
            self._book = AccountBook(client, connection.namespace)  # which stops any other listener
        self._calendar = namespace.calendar
        self._account = self._book.account
        self._account.budget = listening.x_daily_budget
        self._producer = broker.producer(connection, max_block_ms=2000)
        self._outbox = Outbox(self._producer, topic)

        day_start_ms = self._calendar.start_ms(self._calendar.day_of(clock.now_ms()))
        if not set(self._watchlist.queries) <= set(self._account.queries):
            # What is new on the watchlist has missed today so far.
            self._account.accounted_ms = min(
                self._account.accounted_ms or day_start_ms, day_start_ms
            )
        self._account.queries = self._watchlist.queries
        self._queued_ms = self._account.accounted_ms  # as far as the outbox accounts for

    async def run(self) -> None:
        """Until cancelled, or refused for good."""
        try:
            async with aclosing(Api(self._listening)) as api:
                while True:
                    await self._wait_until(await self._attempt(api))
        finally:
            self._finish()

    async def _attempt(self, api: Api) -> int:
        """Stream for as long as possible. Returns the time at which to try again."""
        try:
            await self._drain()
            if self._can_afford_a_post():
                if (
                    allowed_ms := next_connect_ms(self._account.connects_ms)
                ) > self._clock.now_ms():
                    log.warning("waiting, to keep within X's limit on connects")
                    return allowed_ms
                await self._stream(api)
        except DisconnectedError as error:
            wait_ms = self._backoff.wait_ms(error, self._clock.now_ms())
            log.warning("not connected to X: %s", error, extra={"retry_s": wait_ms / 1000})
            return self._clock.now_ms() + wait_ms
        except UnavailableError as error:
            log.error("not listening: %s", error, extra={"held_posts": self._outbox.held_posts()})
            return self._clock.now_ms() + 1000
        # What is left buys no post, and one may have been billed on its way as we hung up.
        self._account.spent = max(self._account.spent, self._account.budget)
        log.warning("today's budget is spent; stopped until tomorrow", extra=self._spending())
        return self._account.day_end_ms

    async def _stream(self, api: Api) -> None:
        """Returns only when the budget is spent."""
        tag = f"tagdrift:{self._connection.namespace}"
        rule_ids = await api.set_rules(self._watchlist.rule_values, tag)
        self._account.connects_ms = [*self._account.connects_ms, self._clock.now_ms()][
            -MAX_CONNECTS:
        ]
        self._save()
        missed_minutes = math.ceil((self._clock.now_ms() - self._queued_ms) / MINUTE_MS)
        backfill_minutes = min(missed_minutes, MAX_BACKFILL_MINUTES) * self._listening.x_backfill
        async with api.stream(backfill_minutes) as stream:
            log.info("connected to X", extra=self._spending())
            self._mark_gap(self._clock.now_ms() - backfill_minutes * MINUTE_MS)
            async for lines in stream:
                self._receive(lines, rule_ids)
                if not self._can_afford_a_post():
                    return

    def _receive(self, lines: list[bytes], rule_ids: set[str]) -> None:
        received = sort_lines(lines, rule_ids)
        now_ms = self._account.heard_ms = self._queued_ms = self._clock.now_ms()
        # 1. Count the spending, and hand the posts to Kafka; neither step can fail.
        self._start_day()
        self._account.spent += received.cost
        self._outbox.add(received.forward, now_ms)
        if received.cost or not received.disconnect:
            self._backoff.streaming()
        # 2. Record the spending, and how far Kafka has acknowledged. A crash leaves the rest a gap.
        self._save()
        # 3. Hang up if there is a reason to.
        if received.disconnect:
            raise received.disconnect
        if now_ms - (self._outbox.oldest_ms() or now_ms) > KAFKA_PATIENCE_MS:
            raise UnavailableError(f"Kafka is not taking posts: {self._outbox.last_error}")

    async def _drain(self) -> None:
        """Wait for Kafka to take all that is held, and for Redis to record it."""
        deadline_s = time.monotonic() + KAFKA_PATIENCE_MS / 1000
        self._outbox.settle()
        while self._outbox.oldest_ms() is not None:
            if time.monotonic() > deadline_s:
                raise UnavailableError(f"Kafka is not taking posts: {self._outbox.last_error}")
            await asyncio.sleep(0.02)
            self._outbox.settle()
        self._save()

    async def _wait_until(self, time_ms: int) -> None:
        """Report the gap as it grows: its day may close before it ends."""
        while (now_ms := self._clock.now_ms()) < time_ms:
            if now_ms - self._queued_ms >= GAP_INTERVAL_MS:
                self._mark_gap(now_ms)
            with suppress(UnavailableError):  # the next attempt reports it
                self._save()
            await self._clock.sleep(min(time_ms - now_ms, GAP_INTERVAL_MS))

    def _mark_gap(self, end_ms: int) -> None:
        if end_ms > self._queued_ms:
            # Only whole minutes count as lost, so a gap that goes on repeats its last minute.
            goes_on = self._queued_ms > self._account.heard_ms
            start_ms = self._queued_ms // MINUTE_MS * MINUTE_MS if goes_on else self._queued_ms
            self._outbox.add(broker.Gap(start_ms, end_ms), end_ms)
            self._queued_ms = end_ms

    def _save(self) -> None:
        self._outbox.settle()
        self._account.accounted_ms = max(self._account.accounted_ms, self._outbox.delivered_ms)
        with reaching_redis(self._connection):
            self._book.save()

    def _start_day(self) -> None:
        today = self._calendar.day_of(self._clock.now_ms())
        if today > self._account.day:
            self._account.day, self._account.spent = today, 0
        self._account.day_end_ms = self._calendar.end_ms(self._account.day)

    def _can_afford_a_post(self) -> bool:
        self._start_day()
        return self._account.spent + DEAREST_LINE <= self._account.budget

    def _spending(self) -> dict[str, int]:
        return {"spent": self._account.spent, "budget": self._account.budget}

    def _finish(self) -> None:
        with suppress(KafkaError):
            self._producer.flush(timeout=LAST_FLUSH_S)
        with suppress(TagdriftError):  # unsaved progress only makes the next gap longer
            self._save()
        with suppress(KafkaError):
            self._producer.close(timeout=0)
        if held := self._outbox.held_posts():
            raise TagdriftError(
                f"{held} posts did not reach Kafka; the next start marks their time as a gap"
            )
