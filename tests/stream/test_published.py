import json
import zlib
from datetime import date

import pytest
from msgspec.structs import replace

from tagdrift.pipeline.alert import AlertPost
from tagdrift.pipeline.calendar import Period
from tagdrift.pipeline.topic import Topic
from tagdrift.stream.published import MAX_ALERT_BYTES, Published, encode
from tests import streams

MONDAY, TUESDAY, WEDNESDAY = date(2024, 3, 4), date(2024, 3, 5), date(2024, 3, 6)


@pytest.fixture(scope="module")
def alert(tmp_path_factory):
    posts = streams.crowd(0, streams.TULSA, 60) + streams.crowd(1, streams.BOSTON, 60)
    settings = {"day_start": 0, "spans": ["day"], "topics": ["hashtags"]}
    return streams.replay(tmp_path_factory.mktemp("alert"), posts, **settings).alerts[0]


def test_a_period_is_published_once(alert):
    published = Published([Published([""] * 16).metadata(Period(MONDAY, 7).number), *[""] * 15])
    assert published.has(Period(MONDAY, 7), alert)
    assert not published.has(Period(MONDAY, 8), alert)


def test_a_day_that_format_1_published_in_part_is_completed_and_no_more(alert):
    metadata = [str(MONDAY)] * 16
    metadata[zlib.crc32(b"storm") % 16] = metadata[0] = str(TUESDAY)
    metadata[0] = Published(metadata).metadata(Period(MONDAY, 3).number)
    published, other = Published(metadata), replace(alert, topic=Topic("hashtag", "flood"))
    assert published.has(Period(MONDAY), other)
    assert published.has(Period(TUESDAY), alert)
    assert not published.has(Period(TUESDAY), other)
    assert not published.has(Period(WEDNESDAY), alert)


def test_long_posts_are_cut_short_only_where_the_alert_would_not_fit(alert):
    def texts(length):
        posts = [AlertPost("1", None, [], "雨" * length)] * 5
        encoded = encode(replace(alert, posts=posts), with_text=True)
        return [len(post["text"]) for post in json.loads(encoded)["posts"]]

    assert (texts(50_000), texts(90_000)) == ([50_000] * 5, [5001] * 5)


def test_an_alert_fits_whatever_its_lists_hold(alert):
    huge = replace(
        alert,
        posts=[AlertPost("7" * 600_000, None, ["x" * 600_000])],
        related=[Topic("word", "x" * 200)] * 10_000,
        settings=replace(alert.settings, watch=[f"tag{number}" for number in range(10**5)]),
    )
    assert len(encoded := encode(huge, with_text=False)) <= MAX_ALERT_BYTES
    assert json.loads(encoded)["id"] == alert.id
