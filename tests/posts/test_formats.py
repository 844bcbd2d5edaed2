import re

import pytest

from tagdrift.posts import decode_records, encode_deletion, encode_flat
from tests.posts.samples import (
    COARSE,
    EVERY_FORMAT,
    ISO,
    POST,
    TIME_MS,
    TULSA,
    V2_PLACE,
    X_ID,
    decoded,
    faults,
    gnip,
    only,
    shown,
    snscrape,
    v1,
    v2,
    v2_flattened,
    v2_tweet,
    without,
)

FULL = "The whole of it #Storm #Hail"
CUT = "RT @bob: The whole of it #Sto…"
V1_FULL = {"full_text": FULL, "entities": {"hashtags": [{"text": "Storm"}, {"text": "Hail"}]}}
V2_FULL = {"text": FULL, "entities": {"hashtags": [{"tag": "Storm"}, {"tag": "Hail"}]}}
GNIP_FULL = {"body": FULL, "twitter_entities": V1_FULL["entities"]}
ELSEWHERE = {"user": {"id_str": "9", "location": "Paris"}, "coordinates": {"coordinates": [2, 48]}}
RETWEETED = [{"type": "retweeted", "id": "55"}]


@pytest.mark.parametrize(("record", "post"), EVERY_FORMAT.values(), ids=EVERY_FORMAT)
def test_every_format_gives_the_same_post(record, post):
    assert only(record) == post


@pytest.mark.parametrize(
    "record",
    [
        v1(text="The wh…", extended_tweet=V1_FULL),
        without(v1(**V1_FULL), "text"),
        v2(v2_tweet(text="The wh…", note_tweet=V2_FULL)),
        v2(v2_tweet(text="The wh…", note_post=V2_FULL)),
        v2(v2_tweet(text="The wh…", note_tweet={"text": FULL})),
        gnip(body="The wh…", long_object=GNIP_FULL),
    ],
)
def test_text_and_hashtags_come_from_the_full_version(record):
    assert only(record) == POST | {"text": FULL, "hashtags": ["storm", "hail"]}


@pytest.mark.parametrize(
    "record",
    [
        v1(text=CUT, retweeted_status=v1(text="The wh…", extended_tweet=V1_FULL, **ELSEWHERE)),
        v1(text=CUT, retweeted_status=V1_FULL),
        v2(v2_tweet(text=CUT, referenced_tweets=RETWEETED), tweets=[{"id": "55"} | V2_FULL]),
        v2(
            [v2_tweet(text=CUT, referenced_posts=RETWEETED)],
            posts=[{"id": "55", "text": "The wh…", "note_post": V2_FULL}],
        ),
        v2_flattened(text=CUT, referenced_tweets=[RETWEETED[0] | V2_FULL]),
        gnip(verb="share", body=CUT, object={"body": "The wh…", "long_object": GNIP_FULL}),
    ],
)
def test_a_retweet_is_the_retweeters_with_the_originals_words(record):
    assert only(record) == POST | {"text": FULL, "hashtags": ["storm", "hail"], "retweet": True}


def test_a_retweet_whose_original_is_missing_keeps_its_own_words():
    assert only(v2(v2_tweet(referenced_tweets=RETWEETED))) == POST | {"retweet": True}


def test_a_quote_is_no_retweet():
    quoted = [{"type": "quoted", "id": "55"}]
    assert only(v2(v2_tweet(referenced_tweets=quoted), tweets=[{"id": "55"} | V2_FULL])) == POST


@pytest.mark.parametrize("empty", [None, {}, [], "", 0, {"hashtags": None}, {"hashtags": "x"}])
def test_a_post_outlives_its_empty_fields(empty):
    record = v1(entities=empty, place=empty, retweeted_status=None, surprise={"a": [1]})
    assert only(record) == without(POST, "place")


def test_listed_hashtags_overrule_the_text():
    assert only(v1(entities={"hashtags": []}))["hashtags"] == []
    listed = [{"text": name} for name in ("ＡＢＣ", "", "two words", "nul\0", "x" * 300, "Ok.")]
    assert only(v1(entities={"hashtags": listed}))["hashtags"] == ["abc", "ok"]


def test_an_author_missing_from_includes_is_not_borrowed_from_a_neighbour():
    assert shown(decoded(v2(), v2(users=[]))) == [POST, without(POST, "profile")]


def test_a_post_with_no_author_is_its_own():
    posts = decoded(v1(user=None), v1(user=None, id_str="7"), v1(user=None), v1()).posts
    first, second, again, seven = posts.author.tolist()
    assert (first, posts.has_author.tolist()) == (again, [False, False, False, True])
    assert len({first, second, seven}) == 3


def test_geo_is_latitude_first():
    assert only(v1(coordinates=None))["point"] == TULSA


@pytest.mark.parametrize("pair", [[0, 0], [None, 36], [200, 36], [36.15, -95.99], [], ["x", "y"]])
def test_an_impossible_point_is_no_point(pair):
    assert only(v1(geo=None, coordinates={"coordinates": pair})) == without(POST, "point")


def test_a_point_off_the_earth_is_warned_of():
    batch = decoded(v1(), v1(coordinates={"coordinates": [36.15, -95.99]}))
    assert [(each.line, "coordinates" in each.reason) for each in batch.warnings] == [(1, True)]


@pytest.mark.parametrize("kind", ["admin", "country"])
def test_a_state_or_country_is_a_coarse_place(kind):
    assert only(v1(place=v1()["place"] | {"place_type": kind})) == COARSE
    assert only(v2(places=[V2_PLACE | {"place_type": kind}])) == COARSE


def test_the_corner_of_a_state_is_not_taken_for_a_point():
    place = {"name": "Oklahoma, USA", "coarse": True}
    record = snscrape(place={"fullName": "Oklahoma, USA", "type": "admin"})
    assert only(record) == without(POST, "point") | {"place": place}


@pytest.mark.parametrize("entities", [None, {"hashtags": [{"text": "Storm"}, {"text": "Ha"}]}])
def test_a_hashtag_that_was_cut_short_is_none(entities):
    assert only(v1(text="RT @bob: #Storm and #Ha…", entities=entities))["hashtags"] == ["storm"]


def test_a_listed_hashtag_before_the_link_to_the_rest_is_whole():
    assert only(v1(text="Wind #Storm… https://t.co/a"))["hashtags"] == ["storm"]


@pytest.mark.parametrize(
    ("post_id", "time", "is_x"),
    [
        (X_ID, ISO, True),
        ("101", ISO, False),
        ("", ISO, False),
        (X_ID, "2021-09-13T12:26:40Z", False),
        ("1.305124710e18", ISO, False),
        ("14000000000", "2010-05-19T12:00:00Z", True),
        ("17", "2010-05-19T12:00:00Z", False),
    ],
)
def test_only_an_id_that_x_could_have_given_is_taken_for_one(post_id, time, is_x):
    assert decoded(v1(id_str=post_id, created_at=time)).posts.has_x_id.tolist() == [is_x]


def test_a_box_of_no_area_is_kept():
    place = v1()["place"] | {"place_type": "poi", "bounding_box": {"coordinates": [[TULSA] * 4]}}
    assert only(v1(place=place))["place"]["box"] == TULSA * 2


@pytest.mark.parametrize("spelling", ["edit_history_tweet_ids", "edit_history_post_ids"])
def test_an_edit_takes_the_id_and_time_of_its_first_version(spelling):
    edit = v2_tweet(id="102", created_at="2020-09-13T12:50:00Z", **{spelling: ["101", "102"]})
    assert only(v2(edit, tweets=[{"id": "101", "created_at": ISO}])) == POST
    assert only(v2(edit)) == POST | {"time_ms": TIME_MS + 1_400_000}


def test_an_edit_after_midnight_is_dated_by_the_clock_in_the_first_id():
    before_midnight_ms = 1_700_006_390_000
    first = str((before_midnight_ms + 123 - 1_288_834_974_657) << 22)
    later = "2023-11-15T00:10:00Z"
    posts = decoded(
        v2(v2_tweet(id="9", created_at=later, edit_history_tweet_ids=[first, "9"])),
        v1(id_str="9", created_at=later, edit_history={"initial_tweet_id": first}),
        gnip(postedTime=later, edit_history={"initial_tweet_id": first}),
    ).posts
    assert posts.key.tolist() == [int(first)] * 3
    assert posts.time_ms.tolist() == [before_midnight_ms] * 3


@pytest.mark.parametrize(
    "notice",
    [
        {"delete": {"status": {"id": 101, "id_str": "101", "user_id": 7}}},
        {"delete": {"status": {"id": 101}}},
        {"verb": "delete", "object": {"id": "tag:search.twitter.com,2005:101"}},
        gnip(verb="delete"),
        {"data": {"delete": {"tweet": {"id": "101", "author_id": "7"}, "event_at": ISO}}},
        {"id": "101", "action": "delete", "created_at": ISO, "reason": "deleted"},
        encode_deletion(101),
    ],
)
def test_a_deletion_is_control_and_names_its_post(notice):
    batch = decoded(notice)
    assert (len(batch.posts), batch.control, batch.deleted, batch.rejects) == (0, 1, [101], [])


@pytest.mark.parametrize(
    "notice",
    [
        b"",
        b"\r\n",
        {"limit": {"track": 12}},
        {"scrub_geo": {"user_id": 7}},
        {"disconnect": {"code": 4}},
        {"errors": [{"title": "operational-disconnect"}]},
        {"title": "ConnectionException", "detail": "Too many connections"},
        {"meta": {"result_count": 0}},
        {"data": [], "meta": {"result_count": 0}},
        {"data": {"user_suspend": {"user": {"id": "7"}}}},
        {"info": {"message": "Replay Request Completed"}},
        {"statuses": []},
    ],
)
def test_a_notice_is_control(notice):
    batch = decoded(v1(), notice, v1())
    assert (len(batch.posts), batch.control, batch.deleted, batch.rejects) == (2, 1, [], [])


def test_errors_beside_data_do_not_hide_it():
    assert only(v2() | {"errors": [{"title": "Not Found Error"}]}) == POST


def test_a_bad_tweet_does_not_cost_its_page():
    page = v2([v2_tweet(), {"id": "5"}, v2_tweet(id="103", geo="?", entities=[1])])
    batch = decoded(v1(), page)
    assert batch.posts.id.to_pylist() == ["101", "101", "103"]
    assert batch.posts.position.tolist() == [0, 1, 1]
    assert faults(batch) == [(1, "the post has no time")]


def test_flat_posts_give_back_the_same_columns():
    odd = [
        v1(id_str="5.5E+17"),
        COARSE | {"id": X_ID, "country": "NA"},
        POST | {"id": X_ID, "key": X_ID},
        v1(id_str="a b", user=None),
        v1(text="&amp;lt; #İß", entities=None),
    ]
    posts = decoded(*(record for record, _ in EVERY_FORMAT.values()), *odd).posts
    again = decode_records(encode_flat(posts)).posts
    assert re.sub("0x\\w+", "", repr(again)) == re.sub("0x\\w+", "", repr(posts))


def test_a_flat_post_needs_only_an_id_and_a_time():
    post = only({"id": 1, "time_ms": 0, "text": "#Go &amp;"})
    assert (post["id"], post["hashtags"], post["text"]) == ("1", ["go"], "#Go &amp;")
