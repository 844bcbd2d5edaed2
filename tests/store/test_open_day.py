"""Small timelines. Times are seconds after the midnight that ends `DAY`."""

from datetime import date
from types import SimpleNamespace

from tagdrift.pipeline.calendar import Calendar, Period
from tagdrift.settings.rules import Rules
from tagdrift.settings.stream import Closing
from tagdrift.store.open_day import due_period, open_day
from tagdrift.store.progress import Arrival, Passed, Progress

DAY, NEXT = date(2021, 3, 1), date(2021, 3, 2)
MIDNIGHT_MS = 1_614_664_800_000  # in Chicago
CALENDAR = Calendar(Rules(timezone="America/Chicago", day_start=0), 0)
CLOSING = Closing(grace_s=300, idle_s=30, silence_s=1800)
END = 100
YEAR_S = 365 * 86_400


def ms(seconds):
    return MIDNIGHT_MS + int(seconds * 1000)


def partition(posts_s, read_s, offset=END):
    """Its latest posts came together at `read_s`; one time stands for two posts."""
    times_s = posts_s if isinstance(posts_s, list) else [posts_s] * 2
    arrivals = tuple(Arrival(ms(time_s), ms(read_s)) for time_s in times_s)
    return Progress(offset, record_ms=ms(read_s), arrivals=arrivals)


def state(partitions, days=(DAY, NEXT), watched_s=-(10**6)):
    return SimpleNamespace(
        partitions={number: own for number, own in enumerate(partitions) if own},
        open_days=list(days),
        calendar=CALENDAR,
        watched_since_ms=ms(watched_s),
        closed=0,
        doing="",
    )


def due(now_s, *partitions, **options):
    ends = dict.fromkeys(range(len(partitions)), END)
    number = due_period(state(partitions, **options), ends, CLOSING, ms(now_s))
    return Period.numbered(number) if number else None


def account(now_s, *partitions, waited_s=0, down=(), **options):
    def backlog(own):
        unread = END - (own.offset if own else END)
        oldest_ms = ms(now_s - waited_s) if unread else None
        return SimpleNamespace(end_offset=END, records=unread, oldest_ms=oldest_ms)

    backlogs = dict(enumerate(map(backlog, partitions)))
    return open_day(state(partitions, **options), backlogs, CLOSING, ms(now_s), down)


def test_a_period_ends_when_every_partition_has_passed_its_end_and_the_grace():
    assert due(310, partition(300, 309), partition(299, 309)) == Period(DAY, 22)
    assert due(310, partition(300, 309), partition(300, 309)) == Period(DAY)
    assert due(3910, partition(3900, 3909), partition(3900, 3909)) == Period(NEXT, 0)


def test_an_idle_partition_holds_nothing():
    assert due(400, partition(399, 399), partition(-5000, 371)) == Period(DAY, 21)
    assert due(400, partition(399, 399), partition(-5000, 370)) == Period(DAY)


def test_a_lagging_partition_holds_its_hour_however_long_it_has_stood():
    stuck = partition(-5000, -5000, offset=END - 1)
    assert due(9000, partition(8999, 8999), stuck) == Period(DAY, 21)
    assert due(9000, partition(8999, 8999), None) is None


def test_when_all_are_idle_the_latest_posts_decide():
    assert due(500, partition([-50] * 20 + [400] * 2, 400), partition(-50, -50)) == Period(DAY)
    assert due(500, partition(200, 200), partition(-50, -50)) == Period(DAY, 22)


def test_a_few_posts_of_now_end_nothing_of_a_backfill_even_if_it_pauses():
    backfill = partition([-40_000] * 20 + [YEAR_S] * 2, YEAR_S)
    for now_s in (YEAR_S, YEAR_S + 100):
        assert due(now_s, backfill, days=[DAY, date(2022, 3, 2)]) == Period(DAY, 11)


def test_old_posts_that_came_a_while_ago_do_not_hold_a_slow_partition():
    arrivals = tuple(Arrival(ms(at), ms(at)) for at in range(-2000, 401, 80))
    assert due(401, Progress(END, record_ms=ms(400), arrivals=arrivals)) == Period(DAY)


def test_a_silent_source_closes_by_the_clock():
    assert due(1699, partition(-100, -100)) == Period(DAY, 22)
    assert due(1700, partition(-100, -100)) == Period(DAY)
    assert due(299, partition(-9000, -9000)) == Period(DAY, 22)


def test_the_clock_ends_only_days_that_have_posts():
    assert due(10**7, partition(-100, -100), days=[DAY]) == Period(DAY)
    assert due(10**7, partition(-100, -100), days=[]) is None


def test_quiet_that_the_closer_did_not_see_proves_nothing():
    assert due(9000, partition(-100, -100), watched_s=8990) == Period(DAY, 22)


def test_posts_from_a_fast_clock_cannot_end_a_day_before_it_is_over():
    assert due(-600, partition(2000, -600)) == Period(DAY, 22)


def test_a_fed_namespace_waits_for_markers_for_ever():
    partitions = Progress(END, fed=True), Progress(END)
    assert due(10**7, *partitions) is None
    assert account(10**7, *partitions).reason == "markers"


def test_a_marker_on_one_partition_is_due_on_all():
    partitions = Progress(END, fed=True, markers=(Passed(Period(DAY).number, 7),)), Progress(END)
    held = account(0, *partitions)
    assert (held.due, held.reason, held.partitions) == (DAY, "closing", [1])


def test_a_busy_partition_is_behind_only_when_a_record_has_waited():
    busy = partition(-40_000, -40_000, offset=END - 12)
    assert account(-40_000, busy, waited_s=1).reason == "stream_time"
    assert account(-40_000, busy, waited_s=11).text == "ingest is behind on partition 0"


def test_a_stopped_worker_is_the_account():
    unread = account(0, Progress(), waited_s=1, down=["ingest"], days=[])
    assert unread.text == "no ingest worker is running, and 100 records are waiting for it"
    over = account(310, partition(300, 309), down=["score"])
    assert over.text == "the day is over, but no scorer is running"


def test_a_first_day_that_waits_out_idle_partitions_is_not_yet_closing():
    partitions = partition(400, 400), Progress(END)
    held = account(401, *partitions, watched_s=400)
    assert (held.reason, held.partitions) == ("stream_time", [1])
    assert held.text == "waiting 30 s to be sure of no posts on partition 1"
    assert account(431, *partitions, watched_s=400).reason == "closing"
