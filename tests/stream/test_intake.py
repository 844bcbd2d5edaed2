import random
from datetime import date
from types import SimpleNamespace

import msgspec
import pytest

from tagdrift.broker import MARKER_KEY, DayEnd, Gap, HourEnd
from tagdrift.geo import load_geography
from tagdrift.pipeline.calendar import Period
from tagdrift.pipeline.packing import Packer
from tagdrift.settings.rules import Rules
from tagdrift.store.open_day import FEED_KEY
from tagdrift.store.progress import Passed, Progress
from tagdrift.stream import intake as intake_module
from tagdrift.stream.intake import Fetch, Intake
from tests.stream.world import DAY_MS, FIRST_DAY, HOUR_MS, deletion, nth_day, start_ms, tweet

PACKER = Packer(load_geography("us"), Rules(day_start=0))
NOON_MS = start_ms(FIRST_DAY) + DAY_MS // 2
NOW_MS = NOON_MS + 9 * DAY_MS


def post(time_ms=NOON_MS, **fields):
    return tweet(random.getrandbits(40), time_ms, **fields)


def records(values, stamp_ms=NOW_MS, key=None):
    def record(offset, value):
        if isinstance(value, DayEnd | HourEnd | Gap):
            own_key, value = MARKER_KEY, msgspec.json.encode(value)
        else:
            own_key = key
        return SimpleNamespace(offset=offset, timestamp=stamp_ms, key=own_key, value=value)

    return [record(offset, value) for offset, value in enumerate(values)]


def begin(progress=None):
    return Intake(PACKER, "UTC", 3, progress or Progress(), NOW_MS)


def read(*values, progress=None, **options):
    intake = begin(progress)
    intake.read(Fetch(3, 0, len(values), records(values, **options)))
    return intake


def refused(intake):
    return [(letter.reason, letter.offset) for letter in intake.dead_letters]


def gapped_days(intake):
    return [chunk.day for chunk in intake.writes.chunks if chunk.lane == "gaps"]


def test_a_post_is_late_only_after_its_day_has_ended_on_the_partition():
    intake = read(post(), DayEnd(FIRST_DAY), post(), post(NOON_MS + DAY_MS))
    assert refused(intake) == [("late", 2)]
    assert intake.progress.markers == ((Period(FIRST_DAY).number, NOW_MS),)
    assert intake.progress.counts["outcome:located"] == 2


def test_a_post_of_an_hour_that_has_ended_counts_for_its_day_alone():
    intake = read(post(), HourEnd(NOON_MS + HOUR_MS), post(), post(NOON_MS + HOUR_MS))
    assert intake.progress.ended == Period(FIRST_DAY, 12).number
    assert sorted(chunk.lane for chunk in intake.writes.chunks) == ["12", "13", "stragglers"]
    assert not refused(intake)


def test_the_end_of_a_days_last_hour_ends_the_day():
    assert refused(read(HourEnd(start_ms(nth_day(1))), post())) == [("late", 1)]


def test_every_record_has_one_outcome_and_no_dead_letter_holds_text():
    secret = post(NOW_MS + DAY_MS, words="private")
    intake = read(post(), post(city=None), None, b'{"text": "private', deletion(4), secret)
    outcomes = {
        name[8:]: n for name, n in intake.progress.counts.items() if name.startswith("outcome:")
    }
    assert outcomes == {"located": 1, "unlocated": 1, "rejected": 3, "control": 1}
    assert refused(intake) == [("unreadable", 2), ("unreadable", 3), ("future", 5)]
    assert b"private" not in msgspec.json.encode(intake.dead_letters)
    assert intake.writes.deleted == [4]
    assert intake.progress.refused_in_a_row == 3


def test_a_record_that_breaks_the_reader_costs_no_other(monkeypatch):
    def breaking(values, *rest, decode=intake_module.decode_records):
        if b"poison" in values:
            raise IndexError
        return decode(values, *rest)

    monkeypatch.setattr(intake_module, "decode_records", breaking)
    intake = read(post(), post(), b"poison", post(), None)
    assert refused(intake) == [("unreadable", 2), ("unreadable", 4)]
    assert intake.progress.counts["outcome:located"] == 3


def test_a_reader_that_is_broken_for_every_post_skips_none(monkeypatch):
    monkeypatch.setattr(intake_module, "decode_records", lambda *_: [][0])
    with pytest.raises(IndexError):
        read(post(), post())


@pytest.mark.parametrize("stamp_ms", [-1, 0, 2**63 - 1])
def test_any_stamp_on_a_record_is_read(stamp_ms):
    intake = read(post(), DayEnd(date.min), Gap(0, 5), HourEnd(0), stamp_ms=stamp_ms)
    assert (intake.progress.offset, intake.progress.markers) == (4, ())


def test_a_post_may_be_an_hour_ahead_of_its_record_and_no_more():
    intake = read(*(post(NOON_MS + HOUR_MS + ms) for ms in (0, 0, 1000)), stamp_ms=NOON_MS)
    assert refused(intake) == [("future", 2)]
    assert max(intake.progress.arrivals).time_ms == NOON_MS


def test_fed_posts_leave_the_stream_time_alone():
    progress = read(post(), post(), key=FEED_KEY).progress
    assert (progress.fed, progress.arrivals) == (True, ())
    assert not read(post(), progress=progress).progress.fed


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        (b'{"type": "day_end", "day": "2099-01-01"}', "future"),
        (b'{"type": "hour_end", "end_ms": 4000000000000}', "future"),
        (b"[", "unreadable"),
        (b'{"x":' + b"[" * 2000 + b"]" * 2000 + b"}", "unreadable"),
        (b'{"x":' + b"[" * 250 + b"]" * 250 + b"}", "unreadable"),
        (b'{"type": "\xff"}', "unreadable"),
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
    intake = begin(Progress(10, markers=(Passed(Period(FIRST_DAY).number, 9),)))
    intake.lose(Fetch(3, 10, 50, lost=True), first_open=FIRST_DAY)
    assert (refused(intake), intake.progress.counts["lost_offsets"]) == ([("lost", 10)], 40)
    after = read(survivor, progress=intake.progress)
    assert (gapped_days(after), after.progress.loss) == ([nth_day(1), nth_day(2)], None)


@pytest.mark.parametrize(("key", "gapped"), [(None, [FIRST_DAY, nth_day(1)]), (FEED_KEY, [])])
def test_a_new_topic_is_read_from_its_start_with_a_gap_since_the_last_live_post(key, gapped):
    intake = begin(read(post(), post(), key=key, progress=Progress(topic_id="old")).progress)
    intake.begin_anew("new")
    assert (refused(intake), intake.progress.offset) == ([("lost", 2)], 0)
    assert gapped_days(read(post(NOON_MS + DAY_MS), progress=intake.progress)) == gapped


@pytest.mark.parametrize("seed", range(10))
def test_where_fetches_are_cut_changes_nothing(seed):
    rng = random.Random(seed)

    def any_value(at):
        day = at // 20 + rng.choice([-1, 0, 0, 0, 1])
        good = [tweet(at + 1, NOON_MS + day * DAY_MS + at * 1000)] * 8
        return rng.choice(
            [
                *good,
                None,
                DayEnd(nth_day(day - 1)),
                DayEnd(date.max),
                HourEnd(NOON_MS + day * DAY_MS),
            ]
        )

    log = records([any_value(at) for at in range(100)])

    def outcome(cuts):
        progress, letters = Progress(), set()
        for start, end in zip([0, *cuts], [*cuts, len(log)], strict=True):
            intake = begin(progress)
            intake.read(Fetch(0, start, end, log[start:end]))
            progress = intake.progress
            letters |= set(intake.dead_letters)
        return progress, letters

    assert outcome(sorted(rng.sample(range(1, 100), 30))) == outcome([])
