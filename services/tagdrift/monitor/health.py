"""Tells a stall from idleness and from honest catching up. No I/O, and no clock."""

from collections.abc import Mapping
from datetime import date

from tagdrift.monitor.backlog import Backlog
from tagdrift.monitor.status import Day, PartitionLag
from tagdrift.pipeline.calendar import Calendar
from tagdrift.settings.stream import Closing
from tagdrift.store.ledger import LiveState
from tagdrift.store.open_day import open_day


def partition_lag(
    partition: int, backlog: Backlog, progress_ms: int | None, now_ms: int, stall_s: float
) -> PartitionLag:
    """Stalled means that a record has waited `stall_s` with no progress in that time.

    `progress_ms` is None when Redis is down: workers are then right to wait.
    """
    age_s = 0.0 if backlog.oldest_ms is None else max(now_ms - backlog.oldest_ms, 0) / 1000
    stalled = progress_ms is not None and min(age_s, (now_ms - progress_ms) / 1000) > stall_s
    return PartitionLag(partition, backlog.records, age_s, stalled)


class DayWatch:
    """With every scorer dead no day closes, so their backlog stays empty. This notices."""

    def __init__(self, closing: Closing, stall_s: float) -> None:
        self._closing = closing
        self._stall_ms = stall_s * 1000
        self._first_seen_due_ms: dict[date, int] = {}

    def read(self, state: LiveState, end_offsets: Mapping[int, int], now_ms: int) -> Day:
        found = open_day(state, end_offsets, self._closing, now_ms)
        if found.day is None:
            return Day(found, None, None, False)
        calendar = Calendar(state.timezone or "UTC")
        end_ms = calendar.end_ms(found.day)
        partitions = state.partitions.values()
        is_fed = all(own.fed or own.last_post_ms is None for own in partitions)

        due_ms = now_ms
        if found.reason == "closing":
            due_ms = self._first_seen_due_ms.get(found.day, now_ms)
            self._first_seen_due_ms = {found.day: due_ms}
            # A single look, as by `tagdrift status`, can often date it too.
            if is_fed:
                due_ms = min(due_ms, max((own.progress_ms for own in partitions), default=now_ms))
            elif now_ms - max(own.stream_ms or 0 for own in partitions) < self._stall_ms:
                due_ms = min(due_ms, end_ms + int(self._closing.grace_s * 1000))
        return Day(
            found,
            start_s=calendar.start_ms(found.day) // 1000,
            overdue_s=None if is_fed else max(now_ms - end_ms, 0) / 1000,
            stalled=now_ms - max(due_ms, scorer_progress_ms(state)) > self._stall_ms,
        )


def scorer_progress_ms(state: LiveState) -> int:
    return max([state.last_scored_ms or 0, *state.closed_at_ms.values()])
