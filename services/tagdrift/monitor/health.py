"""Tells a stall from idleness and from honest catching up. No I/O, and no clock."""

from collections.abc import Collection, Mapping
from itertools import starmap

from tagdrift.monitor.backlog import Backlog
from tagdrift.monitor.status import Day, PartitionLag, Stage
from tagdrift.pipeline.topic import SHARDS
from tagdrift.settings.stream import Closing
from tagdrift.store.open_day import due_period, is_behind, open_day, takes_live_posts
from tagdrift.store.progress import Progress
from tagdrift.store.state import LiveState

_SCORERS_BEHIND_S = 60


def age_s(oldest_ms: int | None, now_ms: int) -> float:
    return 0.0 if oldest_ms is None else max(now_ms - oldest_ms, 0) / 1000


def waited_s(oldest_ms: int | None, progress_ms: int, now_ms: int) -> float:
    """For how long there has been work and no progress."""
    return min(age_s(oldest_ms, now_ms), age_s(progress_ms, now_ms))


def lags(
    backlogs: Mapping[int, Backlog], state: LiveState | None, stall_s: float, now_ms: int
) -> dict[Stage, list[PartitionLag]]:
    def of_ingest(number: int, backlog: Backlog) -> PartitionLag:
        progress_ms = state.partitions.get(number, Progress()).progress_ms if state else now_ms
        return PartitionLag(
            number,
            backlog.records,
            age_s(backlog.oldest_ms, now_ms),
            behind=is_behind(backlog, now_ms),
            stalled=waited_s(backlog.oldest_ms, progress_ms, now_ms) > stall_s,
        )

    def of_scorers(shard: int, state: LiveState) -> PartitionLag:
        days = len(state.unscored(shard))
        oldest_ms = state.waiting_since_ms() if days else None
        return PartitionLag(
            shard,
            days,
            age_s(oldest_ms, now_ms),
            behind=age_s(oldest_ms, now_ms) > _SCORERS_BEHIND_S,
            # Scorers report progress within a step, so a long close is no stall.
            stalled=waited_s(oldest_ms, state.progress_ms, now_ms) > stall_s,
        )

    found: dict[Stage, list[PartitionLag]] = {"ingest": list(starmap(of_ingest, backlogs.items()))}
    if state and backlogs:
        found["score"] = [of_scorers(shard, state) for shard in range(SHARDS)]
    return found


class DayWatch:
    """If no scorer ends the hours that are over, the scorers' backlog stays empty. This notices."""

    def __init__(self, closing: Closing, stall_s: float) -> None:
        self._closing, self._stall_s = closing, stall_s
        self._seen_due_ms: dict[int, int] = {}  # the state does not say since when a period is due

    def read(
        self, state: LiveState, backlogs: Mapping[int, Backlog], down: Collection[str], now_ms: int
    ) -> Day:
        ends = {number: backlog.end_offset for number, backlog in backlogs.items()}
        is_due = due_period(state, ends, self._closing, now_ms) > state.ready
        is_ingests_turn = "ingest" in down or any(is_behind(b, now_ms) for b in backlogs.values())
        due_ms = self._seen_due_ms.get(state.ready, now_ms)
        self._seen_due_ms = {state.ready: due_ms} if is_due and not is_ingests_turn else {}
        due_since_ms = self._seen_due_ms.get(state.ready)
        stalled = waited_s(due_since_ms, state.progress_ms, now_ms) > self._stall_s

        found = open_day(state, backlogs, self._closing, now_ms, down)
        if found.day is None or state.calendar is None:
            return Day(found, None, None, stalled)
        overdue_s = age_s(state.calendar.end_ms(found.day), now_ms)
        start_s = state.calendar.start_ms(found.day) // 1000
        return Day(found, start_s, overdue_s if takes_live_posts(state) else None, stalled)
