"""The score service: runs the steps of each period that has ended, and publishes the alerts.

Each scorer folds, tests and measures its own shards. The one that has shard 0 also records, tells
and publishes, and is the closer. They meet only through their marks in Redis.
"""

import logging
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import closing as closed_after

from kafka.errors import KafkaError

from tagdrift.movement.simplex import load_pot
from tagdrift.pipeline.alert import Alert
from tagdrift.pipeline.calendar import Period
from tagdrift.pipeline.steps import Steps
from tagdrift.settings.stream import Closing, Membership, Publishing
from tagdrift.store.rewind import broken_from, rewind
from tagdrift.store.state import STEP_SHARDS, LiveState, Step, last_period, note, read_state
from tagdrift.store.turn import Turn
from tagdrift.stream.closer import Closer
from tagdrift.stream.published import encode
from tagdrift.stream.service import RETRY_S, Attempts, Service, now_ms
from tagdrift.stream.shards import Shards
from tagdrift.stream.tidying import Tidying

log = logging.getLogger(__name__)

# In a backlog, what one step may take before the next has its go.
_STEP_S = 0.5
_STEP_BYTES = 16 << 20
_REPORT_EVERY_MS = 1000
_IDLE_POLL_MS, _WAITING_POLL_MS = 500, 100


class Scorer:
    def __init__(self, service: Service, publishing: Publishing) -> None:
        self._store, self._namespace = service.store, service.namespace
        self._with_text = publishing.publish_text
        retention_hours = service.connection.posts_retention_hours
        self._tidying = Tidying(self._store.client, publishing.keep_days, retention_hours)
        self._name = uuid.uuid4().hex
        self._spell: tuple[Turn, Steps] | None = None  # kept while work lasts, for what it has read
        self._doing, self._reported_ms = "", 0

    def work(self, state: LiveState, shards: Shards) -> bool:
        """Takes each step on for a moment, if `state` shows work for us. Whether any was done."""
        spell, self._spell = self._spell, None
        has_chores = broken_from(state) is not None or self._tidying.is_due(state)
        if not (any(_due(state, s, shards) for s in STEP_SHARDS) or (shards.leads and has_chores)):
            self._spell = spell if state.waiting_since_ms() else None
            return False
        if spell and spell[0].state.partitions.keys() == state.partitions.keys():
            turn, steps = spell
            turn.refresh()
        else:
            turn = Turn(self._store.client, self._store.slots.namespace, self._name, self._report)
            steps = Steps(turn, self._namespace.geography, self._namespace.rules, self._report)
        if (first_day := broken_from(turn.state)) is not None:
            if shards.leads:
                log.warning("a Redis node went back, or partitions changed: making days again")
                rewind(turn.slots, turn.state, first_day)
            return shards.leads
        marks = turn.state.marks
        for step in STEP_SHARDS:
            if due := _due(turn.state, step, shards):
                self._run(turn, steps, step, due, shards)
        if tidies := shards.leads and self._tidying.is_due(turn.state):
            self._tidying.run(turn, steps)
        self._spell = turn, steps
        return tidies or turn.state.marks != marks

    def _run(
        self, turn: Turn, steps: Steps, step: Step, due: list[int | None], shards: Shards
    ) -> None:
        state, deadline_s = turn.state, time.monotonic() + _STEP_S
        done = {shard: state.marks[step, shard].period for shard in due}
        through, told = _limit(state, step), []
        for period in _periods(state, steps, step, min(done.values()), through):
            if step == "tell" and _awaits_measures(state, steps, period):
                through = period.number - 1
                break
            self._doing = f"{step} {period}"
            self._report()
            if step == "tell":
                told += [(period, alert) for alert in steps.tell(period)]
            elif step == "record":
                steps.record(period)
            else:
                getattr(steps, step)(period, [s for s in due if done[s] < period.number])
            if time.monotonic() > deadline_s or turn.held_bytes > _STEP_BYTES:
                through = period.number
                break
        if not (due := [shard for shard in due if done[shard] < through]):
            return
        # 1. What we read came from one history of Redis.
        turn.confirm(step, due)
        # 2. The alerts go out together with the fact that they did.
        figures = self._publish(state, told, through, shards) if told else {}
        # 3. Only now does Redis learn of it, so it never shows an alert that was not published.
        turn.commit(step, due, through, figures)

    def _publish(
        self, state: LiveState, told: Sequence[tuple[Period, Alert]], through: int, shards: Shards
    ) -> dict[str, int]:
        """After a rollback, alerts are made again in silence. Gives the state's new figures."""
        told = [(period, alert) for period, alert in told if period.number > state.counted]
        figures = {"alerts": state.alerts + len(told), "counted": max(through, state.counted)}
        if new := [(period, a) for period, a in told if not shards.published.has(period, a)]:
            with_text, last = self._with_text, new[-1][0]
            shards.publish(
                [(alert.topic.name.encode(), encode(alert, with_text)) for _, alert in new], through
            )
            log.info("published %d alerts, through %s", len(new), last, extra={"day": last.day})
            delay_ms = max(now_ms() - state.ready_ms(last.number), 0)
            figures |= {"last_alert_ms": now_ms(), "alert_delay_ms": delay_ms}
        return figures

    def _report(self) -> None:
        if now_ms() - self._reported_ms >= _REPORT_EVERY_MS:
            self._reported_ms = now_ms()
            note(self._store.slots, {"progress_ms": self._reported_ms, "doing": self._doing})


def _limit(state: LiveState, step: Step) -> int:
    """The last period that a step may take on."""
    if step == "measure":
        # The list of closed days was read before the marks, and may lack the last to be tidied.
        listed = max((day.toordinal() for day in state.closed_at_ms), default=0)
        return last_period(min(state.tidied, listed))
    if state.ready < max(mark.period for mark in state.marks.values()):
        return 0  # a partition is being read again, and what was made of it cannot be checked yet
    if step == "fold":
        return state.ready
    order = list(STEP_SHARDS)
    return state.done(order[order.index(step) - 1])


def _due(state: LiveState, step: Step, shards: Shards) -> list[int | None]:
    limit = _limit(state, step)
    own = [shard for shard in STEP_SHARDS[step] if (shard or 0) in shards.own]
    return [shard for shard in own if state.marks[step, shard].period < limit]


def _awaits_measures(state: LiveState, steps: Steps, period: Period) -> bool:
    """A day's alerts say how unusual they are, by the measures of earlier days."""
    measured, days = state.done("measure"), (*state.closed_at_ms, *state.open_days)
    return (
        period.is_day
        and any(measured < Period(day).number < period.number for day in days)
        and bool(steps.archive.findings(period))
    )


def _periods(
    state: LiveState, steps: Steps, step: Step, after: int, through: int
) -> Iterator[Period]:
    for day in state.closed_at_ms if step == "measure" else state.open_days:
        if Period(day).number > after and Period(day, 0).number <= through:
            periods = [Period(day)] if step == "measure" else steps.periods(day)
            yield from (period for period in periods if after < period.number <= through)


def run_scorer(
    service: Service, closing: Closing, publishing: Publishing, membership: Membership
) -> None:
    """Runs until it is told to stop."""
    connection, store, stop = service.connection, service.store, service.stop
    load_pot()  # it takes seconds, which the first alert should not wait for
    scorer, attempts = Scorer(service, publishing), Attempts(connection)

    def serve(shards: Shards, closer: Closer) -> None:
        poll_ms = 0
        while not stop.is_set():
            shards.poll(poll_ms)
            service.owns(shards.own)
            poll_ms = RETRY_S * 1000
            # Only trouble with the group or a transaction is worth leaving the group for.
            with attempts.attempt(but=KafkaError):
                state = read_state(store.slots)
                if shards.leads:
                    with attempts.attempt():
                        closer.look(state)
                if scorer.work(state, shards):
                    poll_ms = 0
                else:
                    is_under_way = state.waiting_since_ms() or closer.awaits_markers
                    poll_ms = _WAITING_POLL_MS if is_under_way else _IDLE_POLL_MS

    while not stop.is_set():
        with (
            attempts.attempt(),
            closed_after(Shards(connection, membership)) as shards,
            closed_after(Closer(connection, store.slots, service.namespace, closing)) as closer,
        ):
            serve(shards, closer)
        stop.wait(RETRY_S)
