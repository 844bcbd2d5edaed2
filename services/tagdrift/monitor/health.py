"""Tells a stall from idleness and from honest catching up. No I/O, and no clock."""

from collections.abc import Collection, Mapping

from tagdrift.monitor.backlog import Backlog
from tagdrift.monitor.status import Day, PartitionLag
from tagdrift.pipeline.topic import SHARDS
from tagdrift.settings.stream import Closing
from tagdrift.store.open_day import due_period, is_behind, open_day, takes_live_posts
from tagdrift.store.progress import Progress
from tagdrift.store.state import LiveState

_SCORERS_BEHIND_S = 60


def waited_s(backlog: Backlog, progress_ms: int, now_ms: int) -> float:
    """For how long there has been work and no progress."""
    return min(backlog.age_s(now_ms), (now_ms - progress_ms) / 1000)


def ingest_waits_s(
    backlogs: Mapping[int, Backlog], state: LiveState, now_ms: int
) -> dict[int, float]:
    return {
        number: waited_s(backlog, state.partitions.get(number, Progress()).progress_ms, now_ms)
        for number, backlog in backlogs.items()
    }


def score_wait_s(state: LiveState, now_ms: int) -> float:
    """Scorers report progress within a step, so a long close is no wait."""
    return waited_s(Backlog(0, 0, state.waiting_since_ms()), state.progress_ms, now_ms)


def ingest_lag(
    backlogs: Mapping[int, Backlog], stalled: Collection[int], now_ms: int
) -> list[PartitionLag]:
    return [
        PartitionLag(
            number, own.records, own.age_s(now_ms), is_behind(own, now_ms), number in stalled
        )
        for number, own in backlogs.items()
    ]


def score_lag(state: LiveState, is_stalled: bool, now_ms: int) -> list[PartitionLag]:
    age_s = Backlog(0, 0, state.waiting_since_ms()).age_s(now_ms)
    return [
        PartitionLag(shard, days, age_s, age_s > _SCORERS_BEHIND_S, is_stalled)
        if (days := len(state.unscored(shard)))
        else PartitionLag(shard, 0, 0.0, False, False)
        for shard in range(SHARDS)
    ]


class DayWatch:
    """If no scorer ends the hours that are over, the scorers' backlog stays empty. This notices."""

    def __init__(self, closing: Closing, stall_s: float) -> None:
        self._closing = closing
        self._stall_ms = stall_s * 1000
        self._ready = self._due_since_ms = 0

    def read(
        self, state: LiveState, backlogs: Mapping[int, Backlog], down: Collection[str], now_ms: int
    ) -> Day:
        found = open_day(state, backlogs, self._closing, now_ms, down)
        ends = {number: backlog.end_offset for number, backlog in backlogs.items()}
        is_due = due_period(state, ends, self._closing, now_ms) > state.ready
        is_ingests_turn = "ingest" in down or any(is_behind(b, now_ms) for b in backlogs.values())
        # The state does not say since when a period is due, so only a watch over time can tell.
        if not is_due or is_ingests_turn or state.ready != self._ready or not self._due_since_ms:
            self._ready, self._due_since_ms = state.ready, now_ms * (is_due and not is_ingests_turn)
        since_ms = max(self._due_since_ms or now_ms, state.progress_ms)
        stalled = now_ms - since_ms > self._stall_ms
        if found.day is None or state.calendar is None:
            return Day(found, None, None, stalled)
        overdue_s = max(now_ms - state.calendar.end_ms(found.day), 0) / 1000
        start_s = state.calendar.start_ms(found.day) // 1000
        return Day(found, start_s, overdue_s if takes_live_posts(state) else None, stalled)
