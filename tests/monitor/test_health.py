"""Stalls and problems, as small timelines around noon."""

import pytest

from tagdrift.monitor import health, problems
from tagdrift.monitor.backlog import Backlog
from tagdrift.settings.stream import Closing
from tagdrift.store.progress import Arrival, Passed, Progress
from tests.monitor.states import NOON, NOON_MS, state_of

CAUGHT_UP = {0: Backlog(10, 0, None)}


def at(seconds):
    return NOON_MS + int(seconds * 1000)


def live(now_s, ended=NOON.number - 1, ended_s=-3300):
    """A partition that has just read posts of that time."""
    arrivals = (Arrival(at(now_s), at(now_s)),) * 3
    markers = (Passed(ended, at(ended_s)),)
    return Progress(
        10, progress_ms=at(now_s), record_ms=at(now_s), arrivals=arrivals, markers=markers
    )


@pytest.fixture
def days():
    return health.DayWatch(Closing(grace_s=300), stall_s=120)


def test_an_hour_that_no_scorer_ends_is_a_stall_only_after_it_has_been_seen_due(days):
    def is_stalled(now_s):
        return days.read(state_of(live(now_s)), CAUGHT_UP, [], at(now_s)).stalled

    assert [is_stalled(now_s) for now_s in (0, 290, 900, 1000, 1030)] == [0, 0, 0, 0, 1]


def test_a_scorer_at_work_on_something_else_is_no_stall(days):
    for now_s in (400, 900):
        state = state_of(live(now_s), progress_ms=at(now_s - 5))
        assert not days.read(state, CAUGHT_UP, [], at(now_s)).stalled


def test_a_marker_that_ingest_has_yet_to_read_is_no_stall_of_the_scorer(days):
    for now_s in (400, 900):
        unread = {0: Backlog(11, 1, at(301))}
        assert not days.read(state_of(live(400)), unread, [], at(now_s)).stalled


def test_a_long_close_is_no_stall_while_it_reports_progress():
    def is_stalled(now_s, progress_s, **fields):
        state = state_of(live(now_s, NOON.number, 300), progress_ms=at(progress_s), **fields)
        return any(lag.stalled for lag in health.lags(CAUGHT_UP, state, 120, at(now_s))["score"])

    assert not is_stalled(4000, 3999)
    assert is_stalled(4000, 3000)
    assert not is_stalled(301, -3000)
    assert not is_stalled(4000, 310, told=NOON.number)


def test_a_busy_partition_with_under_a_second_of_lag_is_not_behind(days):
    busy = {0: Backlog(100, 90, at(-0.9))}
    assert not health.lags(busy, None, 120, at(0))["ingest"][0].behind
    assert days.read(state_of(live(-1)), busy, [], at(0)).open.reason == "stream_time"
    assert health.lags(busy, None, 120, at(30))["ingest"][0].behind


def test_a_loss_fails_health_for_a_day():
    state = state_of(Progress(lost_ms=at(0), counts={"lost_offsets": 22_032}))
    (problem,) = problems.of_losses(state, 22_032, at(23 * 3600))
    assert problem.headline == "22,032 records lost"
    assert not list(problems.of_losses(state, 22_032, at(25 * 3600)))


@pytest.mark.parametrize(
    ("runs", "located", "now_s", "is_problem"),
    [
        ([3, 0], 0, 10**6, True),
        ([0, 0], 0, 0, False),
        ([3, 2], 500, 0, False),
        ([2500, 2500], 500, 0, True),
        ([2500, 0], 500, 0, False),
        ([2500, 2500], 500, 4000, False),
    ],
)
def test_every_record_being_refused_is_a_problem(runs, located, now_s, is_problem):
    counts = {"outcome:located": located}
    state = state_of(*(Progress(record_ms=at(0), refused_in_a_row=n, counts=counts) for n in runs))
    assert bool(list(problems.of_refusals(state, [], at(now_s)))) is is_problem
