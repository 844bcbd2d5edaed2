from dataclasses import fields
from datetime import date

import pytest

from tagdrift.monitor.health import DayWatch
from tagdrift.pipeline.calendar import Calendar
from tagdrift.settings.stream import Closing
from tagdrift.store.ledger import LiveState, Progress

DAY = date(2024, 5, 1)
MIDNIGHT_S = Calendar("UTC").end_ms(DAY) // 1000


def look(watch, now_s, posted_s=None, fed=False, read_s=None, scored_s=None):
    """The open day `now_s` after its end, when the last post was dated `posted_s` after it."""

    def in_ms(seconds):
        return (MIDNIGHT_S + (now_s if seconds is None else seconds)) * 1000

    progress = Progress(
        offset=10,
        progress_ms=in_ms(read_s),
        stream_ms=None if fed else in_ms(posted_s),
        last_post_ms=in_ms(posted_s),
        fed=fed,
        markers=((DAY, 9),) if fed else (),
    )
    known = {"partitions": {0: progress}, "open_days": [DAY], "closed_at_ms": {}}
    known["last_scored_ms"] = scored_s and in_ms(scored_s)
    state = LiveState(**dict.fromkeys(field.name for field in fields(LiveState)) | known)
    return watch.read(state, {0: 10}, in_ms(now_s))


@pytest.fixture
def watch():
    return DayWatch(Closing(grace_s=300), stall_s=120)


@pytest.mark.parametrize(
    ("now_s", "stalled", "overdue_s"),
    [(-60, False, 0), (290, False, 290), (400, False, 400), (430, True, 430)],
)
def test_a_live_day_that_no_scorer_closes_is_a_stall(watch, now_s, stalled, overdue_s):
    day = look(watch, now_s)
    assert (day.stalled, day.overdue_s) == (stalled, overdue_s)


def test_a_scorer_at_work_on_earlier_days_is_no_stall(watch):
    assert not look(watch, 900, scored_s=850).stalled


def test_a_day_that_falls_due_while_catching_up_gets_its_time(watch):
    assert not look(watch, 50_000, posted_s=400).stalled
    assert not look(watch, 50_100, posted_s=900).stalled
    assert look(watch, 50_130, posted_s=1500).stalled


def test_a_fed_day_is_never_overdue_but_can_stall(watch):
    day = look(watch, 10**7, fed=True, read_s=10**7 - 5)
    assert (day.stalled, day.overdue_s) == (False, None)
    assert look(DayWatch(Closing(), 120), 10**7, fed=True, read_s=10**7 - 130).stalled
