"""Closes the days that are told, and forgets what is no longer needed. It can be repeated."""

import logging
import time
from datetime import date

from tagdrift.pipeline.calendar import ONE_DAY
from tagdrift.pipeline.steps import Steps
from tagdrift.store.connect import wait_for_replicas
from tagdrift.store.state import LiveState, last_day, note
from tagdrift.store.turn import Turn

log = logging.getLogger(__name__)

_TIDY_S = 1


def is_untidy(state: LiveState, keep_days: int) -> bool:
    oldest = next(iter(state.closed_at_ms), date.max)
    return bool(_told_days(state)) or oldest < _first_kept(state, keep_days)


def tidy(turn: Turn, steps: Steps, keep_days: int) -> None:
    # A failover must not take a day's results once its chunks are gone.
    wait_for_replicas(turn.client)
    turn.confirm("tell", [None])
    state, deadline_s = turn.state, time.monotonic() + _TIDY_S
    for day in _told_days(state):
        steps.close(day)
        if day.toordinal() > state.tidied:
            steps.forget_hours(day - ONE_DAY)
            note(turn.slots, {"tidied": day.toordinal()})
            log.info("closed %s", day, extra={"day": day})
        if time.monotonic() > deadline_s:
            break
    turn.prune(_first_kept(state, keep_days))


def _told_days(state: LiveState) -> list[date]:
    """A day that is closed may be open too, on a partition that was rolled back and read again."""
    told = last_day(state.done("tell"))
    unfinished = (day for day in state.recorded_days if day.toordinal() > state.tidied)
    return sorted(day for day in {*state.open_days, *unfinished} if day.toordinal() <= told)


def _first_kept(state: LiveState, keep_days: int) -> date:
    return date.fromordinal(max(last_day(state.done("measure")) - keep_days + 1, 1))
