"""Small timelines. Times are seconds after the midnight that ends `DAY`."""

from datetime import date
from types import SimpleNamespace

from tagdrift.settings.stream import Closing
from tagdrift.store.ledger import Progress
from tagdrift.store.open_day import cutoffs, open_day

DAY, NEXT = date(2021, 3, 1), date(2021, 3, 2)
MIDNIGHT_MS = 1_614_664_800_000  # in Chicago
CLOSING = Closing(grace_s=300, idle_s=30, silence_s=1800)
END = 100


def ms(seconds):
    return MIDNIGHT_MS + seconds * 1000


def partition(stream_s, read_s, offset=END, **others):
    return Progress(offset, ms(read_s), ms(stream_s), ms(stream_s), **others)


def state(*partitions, days=(DAY, NEXT)):
    known = {number: own for number, own in enumerate(partitions) if own}
    return SimpleNamespace(partitions=known, open_days=list(days), timezone="America/Chicago")


def verdict(now_s, *partitions, watched_s=-(10**6), days=(DAY, NEXT)):
    ends = dict.fromkeys(range(len(partitions)), END)
    held = open_day(state(*partitions, days=days), ends, CLOSING, ms(now_s), ms(watched_s))
    return held.due, held.reason, held.partitions


def test_a_day_ends_when_every_partition_has_passed_midnight_and_grace():
    assert verdict(310, partition(300, 309), partition(299, 309)) == (None, "stream_time", [1])
    assert verdict(310, partition(300, 309), partition(300, 309)) == (DAY, "closing", [0, 1])


def test_an_idle_partition_holds_nothing():
    assert verdict(400, partition(399, 399), partition(-5000, 371))[0] is None
    assert verdict(400, partition(399, 399), partition(-5000, 370))[0] == DAY


def test_a_lagging_partition_holds_the_day_however_long_it_has_stood():
    stuck = partition(-5000, -5000, offset=END - 1)
    assert verdict(9000, partition(8999, 8999), stuck) == (None, "lagging", [1])
    assert verdict(9000, partition(8999, 8999), None) == (None, "lagging", [1])


def test_when_all_are_idle_the_latest_post_decides():
    assert verdict(500, partition(400, 400), partition(-50, -50))[0] == DAY
    assert verdict(500, partition(200, 200), partition(-50, -50))[0] is None


def test_a_silent_source_closes_by_the_clock():
    assert verdict(1699, partition(-100, -100))[0] is None
    assert verdict(1700, partition(-100, -100))[0] == DAY
    assert verdict(299, partition(-9000, -9000))[0] is None


def test_the_clock_ends_only_days_that_have_posts():
    assert verdict(10**7, partition(-100, -100), days=[DAY])[0] == DAY
    assert verdict(10**7, partition(-100, -100), days=[]) == (None, "nothing_open", [])


def test_quiet_that_the_closer_did_not_see_proves_nothing():
    assert verdict(9000, partition(-100, -100), watched_s=8990)[0] is None


def test_posts_from_a_fast_clock_cannot_end_a_day_before_it_is_over():
    assert verdict(-600, partition(2000, -600))[0] is None


def test_a_fed_namespace_waits_for_markers_for_ever():
    fed = Progress(END, ms(0), None, ms(-100), fed=True)
    assert verdict(10**7, fed, Progress(END)) == (None, "markers", [0, 1])


def test_a_marker_on_one_partition_is_due_on_all():
    ended = Progress(END, fed=True, markers=((DAY, 7),))
    assert verdict(0, ended, Progress(END)) == (DAY, "closing", [1])


def test_cutoffs_are_the_first_markers_to_cover_the_day():
    both = state(Progress(markers=((DAY, 4), (NEXT, 9))), Progress(markers=((NEXT, 6),)))
    assert cutoffs(both, [0, 1], DAY) == {0: 4, 1: 6}
    assert cutoffs(both, [0, 1], NEXT) == {0: 9, 1: 6}
    assert cutoffs(both, [0, 1, 2], DAY) is None
