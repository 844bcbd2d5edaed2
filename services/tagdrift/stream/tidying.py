"""Closes the days that are told, and forgets what is no longer needed. It can be repeated."""

import logging
import math
import time
from datetime import date, timedelta

from redis import RedisCluster

from tagdrift.pipeline import Steps
from tagdrift.store.connect import wait_for_replicas
from tagdrift.store.state import LiveState, last_day, note
from tagdrift.store.turn import Turn

log = logging.getLogger(__name__)

_TIDY_S = 1
_NOTICE_DAYS = 2


class Tidying:
    def __init__(self, client: object, keep_days: int, posts_retention_hours: int) -> None:
        self._keep_days = keep_days
        # A day needs the hours of the day before. A Cluster may have to make it again, for as long
        # as Kafka has its posts.
        rewound_days = math.ceil(posts_retention_hours / 24) * isinstance(client, RedisCluster)
        self._hours_days = 1 + rewound_days

    def is_due(self, state: LiveState) -> bool:
        oldest = next(iter(state.closed_at_ms), date.max)
        return bool(_told_days(state)) or oldest < self._first_kept(state)

    def run(self, turn: Turn, steps: Steps) -> None:
        # A failover must not take a day's results once its chunks are gone.
        wait_for_replicas(turn.client)
        turn.confirm("tell", [None])
        state, deadline_s = turn.state, time.monotonic() + _TIDY_S
        tidied = state.tidied
        for day in _told_days(state):
            steps.close(day)
            if day.toordinal() > tidied:
                for earlier in state.recorded_days:
                    if tidied < earlier.toordinal() + self._hours_days <= day.toordinal():
                        steps.forget_hours(earlier)
                note(turn.slots, {"tidied": (tidied := day.toordinal())})
                log.info("closed %s", day, extra={"day": day})
            if time.monotonic() > deadline_s:
                break
        turn.prune(self._first_kept(state))

        def still_shown() -> list[int]:
            alerts = (
                each for d in state.recorded_days for _, each in steps.archive.stored_alerts(d)
            )
            return [key for alert in alerts for key in alert.post_keys]

        if tidied:
            turn.forget_deletions(
                date.fromordinal(tidied) - timedelta(_NOTICE_DAYS - 1), still_shown
            )

    def _first_kept(self, state: LiveState) -> date:
        return date.fromordinal(max(last_day(state.done("measure")) - self._keep_days + 1, 1))


def _told_days(state: LiveState) -> list[date]:
    """A day that is closed may be open too, on a partition that was rolled back and read again."""
    told = last_day(state.done("tell"))
    unfinished = (day for day in state.recorded_days if day.toordinal() > state.tidied)
    return sorted(day for day in {*state.open_days, *unfinished} if day.toordinal() <= told)
