import random
from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagdrift.posts import arrays, times
from tagdrift.posts.times import END_MS, UNREADABLE, Clock

INSTANT_MS = int(datetime(2014, 12, 31, 22, 48, tzinfo=UTC).timestamp()) * 1000
SPELLINGS = [
    *(
        "2014-12-31T22:48:00Z",
        "2014-12-31T22:48:00.000000Z",
        "2014-12-31 22:48",
        "2014/12/31 22:48",
    ),
    *("2014-12-31T16:48:00-06:00", "2015-01-01 04:18:00 +0530", "2014-12-31 23:48:00+01"),
    *("Wed Dec 31 22:48:00 +0000 2014", "Wed Dec 31 14:48:00 PST 2014", "2014-12-31 17:48:00 EST"),
    *("Wed, 31 Dec 2014 22:48:00 GMT", "December 31, 2014, 10:48 pm", "31-DEC-14 22:48"),
    *(
        "42004.95",
        "42004.9499999999",
        "1420066080",
        "1420066080.0",
        "1420066080000",
        "1420066080000000000",
        "20141231T224800Z",
    ),
    *(
        "12/31/14 22:48",
        "12/31/2014 10:48:00 PM",
        "31.12.2014 22:48",
        "31-12-2014 22.48",
        "Dec 31, 2014 · 10:48 PM UTC",
        " 2014-12-31\xa022:48 UTC ",
    ),
]
NO_TIMES = [
    *("", "NA", "2014-02-30", "2014-13-01", "2014-12-31 24:00", "2014-12-31 10:60", "13/13/14"),
    *("2014-12-31 10:48 IST", "2014-12-31 13:48 PM", "1.42E+12", "12345", "1/2/15", "0\n0"),
    *(
        "Mon Feb 30 22:48:00 +0000 2014",
        "Wed Dez 31 22:48:00 +0000 2014",
        "1969-12-31",
        "9999-01-01",
        "2014-12-31T22:48+99:00",
    ),
]


def parse(written, clock):
    return times.parse(arrays.strings(written), clock)


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_each_spelling_is_read(spelling):
    assert parse([spelling] * 2, Clock()).tolist() == [INSTANT_MS] * 2


def test_spellings_mix_with_each_other_and_with_nonsense():
    expected = [INSTANT_MS] * len(SPELLINGS) + [UNREADABLE] * len(NO_TIMES)
    assert parse(SPELLINGS + NO_TIMES, Clock()).tolist() == expected


@pytest.mark.parametrize("no_time", NO_TIMES)
def test_nonsense_alone_is_no_time(no_time):
    assert parse([no_time], Clock()).tolist() == [UNREADABLE]


def test_a_date_alone_is_its_noon():
    assert parse(["2014-12-31"], Clock()) == parse(["2014-12-31 12:00"], Clock())


def test_twitters_spelling_is_read_in_every_month():
    instants = [datetime(2015, month, 28, 1, 2, 3, tzinfo=UTC) for month in range(1, 13)]
    written = [instant.strftime("%a %b %d %H:%M:%S %z %Y") for instant in instants]
    assert parse(written, Clock()).tolist() == [one.timestamp() * 1000 for one in instants]


def test_the_order_of_day_and_month_is_obeyed():
    first_of_february = parse(["2015-02-01"], Clock())[0]
    assert parse(["1/2/15", "1/13/15"], Clock(day_first=True)).tolist() == [
        first_of_february,
        UNREADABLE,
    ]
    assert parse(["2/1/15", "13/1/15"], Clock(day_first=False)).tolist() == [
        first_of_february,
        UNREADABLE,
    ]


def test_random_instants_agree_with_datetime():
    rng = random.Random(0)
    instants_ms = [rng.randrange(10**8, END_MS - 10**8) for _ in range(3000)]
    start = datetime(1970, 1, 1, tzinfo=UTC)
    written = [
        (start + timedelta(milliseconds=ms))
        .astimezone(timezone(timedelta(minutes=15 * rng.randint(-48, 56))))
        .isoformat()
        for ms in instants_ms
    ]
    assert parse(written, Clock("Asia/Tokyo")).tolist() == instants_ms


def test_a_time_without_a_zone_follows_daylight_saving():
    local = [datetime(2021, 3, 13) + timedelta(minutes=97 * step) for step in range(3600)]
    zone = ZoneInfo("America/Chicago")
    expected = [int(time.replace(tzinfo=zone).timestamp()) * 1000 for time in local]
    assert parse(list(map(str, local)), Clock("America/Chicago")).tolist() == expected


@given(st.lists(st.sampled_from(SPELLINGS) | st.text("0129-/:. TZ+apm\né", max_size=25)))
def test_a_time_reads_the_same_in_any_company(written):
    clock = Clock("America/Chicago")
    assert parse(written, clock).tolist() == [parse([one], clock)[0] for one in written]
