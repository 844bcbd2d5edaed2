"""The score service: scores the closed days of its shards, and publishes their alerts."""

import logging
import time
from collections import Counter
from contextlib import closing as closed_after
from datetime import date

from kafka.errors import KafkaError

from tagdrift.pipeline import Alert, Archive, Scoring, shard_of
from tagdrift.pipeline.records import STREAM
from tagdrift.settings.rules import Rules
from tagdrift.settings.stream import Closing, Membership, Publishing
from tagdrift.store.ledger import Ledger
from tagdrift.store.redis import RedisStore
from tagdrift.stream.closer import Closer
from tagdrift.stream.service import RETRY_S, Attempts, Service, now_ms
from tagdrift.stream.shards import Shards

log = logging.getLogger(__name__)

_TURN_S = 2  # how long a backlog of days may keep a rebalance or a stop waiting
_IDLE_POLL_MS = 500


class Scorer:
    def __init__(self, store: RedisStore, rules: Rules, publishing: Publishing) -> None:
        self._store, self._ledger = store, Ledger(store)
        self._rules, self._publishing = rules, publishing

    def step(self, shards: Shards) -> bool:
        """Scores announced days that Redis shows unscored, oldest first. Whether there were any.

        After a rollback such a day may have been published; it is then scored in silence.
        """
        deadline, announced, worked = time.monotonic() + _TURN_S, shards.announced(), False
        with self._store.unbroken():
            state, archive = self._ledger.read(), Archive(self._store)
            scored = {number: state.scored.get(number, date.min) for number in shards.own}
            for day, closed_ms in state.closed_at_ms.items():
                due = [number for number in shards.own if scored[number] < day <= announced]
                if due and time.monotonic() < deadline:
                    self._score(archive, day, due, shards, closed_ms)
                    scored |= dict.fromkeys(due, day)
                    worked = True
        # Days without alerts need no transaction of their own.
        done = {n: max(day, shards.own[n].published) for n, day in scored.items()}
        if any(shard.waiting and shard.waiting[0][0] <= done[n] for n, shard in shards.own.items()):
            shards.commit(done)
        return worked

    def _score(
        self, archive: Archive, day: date, due: list[int], shards: Shards, closed_ms: int
    ) -> None:
        scoring = Scoring(archive, day, due, self._rules)
        alerts = scoring.alerts()
        if alerts:
            new = [alert for alert in alerts if shards.own[_shard(alert)].published < day]
            # 1. What we read came from one history of Redis.
            self._store.confirm()
            # 2. The alerts go out together with the fact that they did.
            shown = new if self._publishing.publish_text else [a.without_text() for a in new]
            shards.commit(dict.fromkeys(due, day), shown)
            if new:
                log.info("published %d alerts for %s", len(new), day, extra={"day": day})
                self._ledger.mark_alert(closed_ms, now_ms())
        # 3. Only now does Redis learn of it, so it never shows a day scored that was not published.
        scoring.finish()
        counts = Counter(map(_shard, alerts))
        self._ledger.mark_scored(day, {shard: counts[shard] for shard in due}, now_ms())


def run_scorer(
    service: Service, closing: Closing, publishing: Publishing, membership: Membership
) -> None:
    """Runs until it is told to stop. The scorer that has shard 0 is also the closer."""
    connection, store, rules, stop = service.connection, service.store, service.rules, service.stop
    scorer, attempts = Scorer(store, rules, publishing), Attempts(connection)

    def serve(shards: Shards, closer: Closer) -> None:
        busy = False
        while not stop.is_set():
            shards.poll(0 if busy else _IDLE_POLL_MS)
            service.owns(shards.own)
            busy = False
            # Only trouble with Kafka is worth leaving the group for.
            with attempts.attempt(but=KafkaError):
                busy = scorer.step(shards)
            failed = attempts.failed
            with attempts.attempt(but=KafkaError):
                busy |= 0 in shards.own and closer.step()
            if failed or attempts.failed:
                stop.wait(RETRY_S)

    while not stop.is_set():
        with (
            attempts.attempt(),
            closed_after(Shards(connection, membership)) as shards,
            closed_after(Closer(connection, store, rules, closing, publishing)) as closer,
        ):
            serve(shards, closer)
        stop.wait(RETRY_S)


def _shard(alert: Alert) -> int:
    return shard_of(alert.hashtag or STREAM)
