import random
from collections import Counter
from datetime import date
from types import SimpleNamespace

import msgspec
import pytest
from tagdrift.store.ledger import Progress

from tagdrift.broker import MARKER_KEY, DayEnd, Gap
from tagdrift.pipeline import Packer, layout
from tagdrift.settings.rules import Rules
from tagdrift.store.open_day import FEED_KEY
from tagdrift.stream.intake import Fetch, Intake
from tests.stream.world import DAY_MS, FIRST_DAY, deletion, nth_day, start_ms, tweet

PACKER = Packer(Rules())
NOON_MS = start_ms(FIRST_DAY) + DAY_MS // 2
HOUR_MS = 3_600_000
NOW_MS = NOON_MS + 9 * DAY_MS


def post(time_ms=NOON_MS, **fields):
    return tweet(random.getrandbits(40), time_ms, **fields)


def records(values, stamp_ms=NOW_MS, key=None):
    def record(offset, value):
        if isinstance(value, DayEnd | Gap):
            own_key, value = MARKER_KEY, msgspec.json.encode(value)
        else:
            own_key = key
        return SimpleNamespace(offset=offset, timestamp=stamp_ms, key=own_key, value=value)

    return [record(offset, value) for offset, value in enumerate(values)]


def read(*values, progress=None, closed=None, **options):
    fetch = Fetch(3, 0, len(values), records(values, **options))
    return Intake(PACKER, "UTC", fetch, progress or Progress(), closed)


def refused(intake):
    return [(letter.reason, letter.offset) for letter in intake.dead_letters]


def gapped_days(intake):
    return [chunk.day for chunk in intake.writes.chunks if chunk.lane == layout.GAPS]


def test_a_post_is_late_only_after_its_day_has_ended_on_the_partition():
    intake = read(post(), DayEnd(FIRST_DAY), post(), post(NOON_MS + DAY_MS))
    assert refused(intake) == [("late", 2)]
    assert intake.progress.markers == ((FIRST_DAY, 1),)
    assert intake.counts["outcome:located"] == 2


def test_on_a_new_partition_a_post_of_a_closed_day_is_late():
    assert refused(read(post(), closed=FIRST_DAY)) == [("late", 0)]


def test_every_record_has_one_outcome_and_no_dead_letter_holds_text():
    secret = post(NOW_MS + DAY_MS, words="private")
    intake = read(post(), post(city=None), None, b'{"text": "private', deletion(4), secret)
    outcomes = {name[8:]: n for name, n in intake.counts.items() if name.startswith("outcome:")}
    assert outcomes == {"located": 1, "unlocated": 1, "rejected": 3, "control": 1}
    assert refused(intake) == [("unreadable", 2), ("unreadable", 3), ("future", 5)]
    assert b"private" not in msgspec.json.encode(intake.dead_letters)
    assert intake.writes.deleted == [4]


def test_a_post_may_be_an_hour_ahead_of_its_record_and_no_more():
    intake = read(*(post(NOON_MS + HOUR_MS + ms) for ms in (0, 0, 1000)), stamp_ms=NOON_MS)
    assert refused(intake) == [("future", 2)]
    assert intake.progress.stream_ms == NOON_MS


def test_one_misdated_post_does_not_move_the_stream_time():
    assert read(post(), post(NOON_MS + DAY_MS), post()).progress.stream_ms == NOON_MS
    assert read(post(), *[post(NOON_MS + DAY_MS)] * 2).progress.stream_ms == NOON_MS + DAY_MS


def test_fed_posts_leave_the_stream_time_alone():
    progress = read(post(), post(), key=FEED_KEY).progress
    assert (progress.fed, progress.stream_ms) == (True, None)
    assert not read(post(), progress=progress).progress.fed


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        (b'{"type": "day_end", "day": "2099-01-01"}', "future"),
        (b"[", "unreadable"),
        (None, "unreadable"),
    ],
)
def test_a_bad_marker_ends_no_day(value, reason):
    intake = read(value, key=MARKER_KEY)
    assert (refused(intake), intake.progress.markers) == ([(reason, 0)], ())


def test_a_gap_reaches_neither_ended_days_nor_those_to_come():
    intake = read(DayEnd(nth_day(7)), Gap(0, NOW_MS + 99 * DAY_MS))
    assert gapped_days(intake) == [nth_day(8), nth_day(9)]


@pytest.mark.parametrize("survivor", [post(NOON_MS + 2 * DAY_MS), DayEnd(nth_day(2))])
def test_lost_offsets_gap_every_open_day_up_to_the_first_survivor(survivor):
    lost = Fetch(3, 10, 50, lost=True)
    intake = Intake(PACKER, "UTC", lost, Progress(10, markers=((FIRST_DAY, 9),)), None)
    intake.lose(lost, first_open=FIRST_DAY)
    assert (refused(intake), intake.counts["lost_offsets"]) == ([("lost", 10)], 40)
    after = read(survivor, progress=intake.progress)
    assert (gapped_days(after), after.progress.lost_from) == ([nth_day(1), nth_day(2)], None)


def test_markers_of_closed_days_are_forgotten():
    intake = read(
        DayEnd(nth_day(2)),
        progress=read(DayEnd(FIRST_DAY), DayEnd(nth_day(1))).progress,
        closed=FIRST_DAY,
    )
    assert [day for day, _ in intake.progress.markers] == [nth_day(1), nth_day(2)]


@pytest.mark.parametrize("seed", range(10))
def test_where_fetches_are_cut_changes_nothing(seed):
    rng = random.Random(seed)

    def any_value(at):
        day = at // 20 + rng.choice([-1, 0, 0, 0, 1])
        good = [tweet(at + 1, NOON_MS + day * DAY_MS + at * 1000)] * 8
        return rng.choice([*good, None, DayEnd(nth_day(day - 1)), DayEnd(date.max)])

    log = records([any_value(at) for at in range(100)])

    def outcome(cuts):
        progress, counts, letters = Progress(), Counter(), set()
        for start, end in zip([0, *cuts], [*cuts, len(log)], strict=True):
            intake = Intake(PACKER, "UTC", Fetch(0, start, end, log[start:end]), progress, None)
            progress = intake.progress
            counts += intake.counts
            letters |= set(intake.dead_letters)
        return progress, counts, letters

    assert outcome(sorted(rng.sample(range(1, 100), 30))) == outcome([])
