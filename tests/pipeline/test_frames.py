import json
import random
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from tagdrift import api
from tagdrift.pipeline import Calendar, Period, Topic, runs
from tagdrift.posts import decode_records
from tagdrift.settings.rules import Rules
from tests.pipeline.stepping import Stepper
from tests.streams import BOSTON, FIPS, SEATTLE, TULSA, crowd, day, save, tweet


def frames(tmp_path, records, **settings):
    return api.frames(save(tmp_path / "posts.jsonl", records), day_start=0, **settings)


def batch(records):
    return decode_records([json.dumps(record).encode() for record in records])


def test_an_author_counts_once_at_their_earliest_located_post(tmp_path):
    posts = [
        tweet(0, 9, BOSTON, author=7),
        tweet(0, 8, TULSA, author=7),
        tweet(0, 1, None, author=7),
    ]
    assert frames(tmp_path, posts) == {("storm", day(0)): {FIPS[TULSA]: 1}}


def test_a_tie_in_time_goes_to_the_lower_id(tmp_path):
    posts = [tweet(0, 8, BOSTON, author=7, post_id=100), tweet(0, 8, SEATTLE, author=7, post_id=99)]
    assert frames(tmp_path, posts) == {("storm", day(0)): {FIPS[SEATTLE]: 1}}


def test_counting_posts_still_drops_copies(tmp_path):
    posts = [tweet(0, hour, BOSTON, "#storm #STORM", author=7) for hour in (1, 2, 3)]
    assert frames(tmp_path, posts * 2, count="posts") == {("storm", day(0)): {FIPS[BOSTON]: 3}}


def test_retweets_count_at_the_retweeter_unless_left_out(tmp_path):
    original = tweet(0, 1, TULSA)
    posts = [original, tweet(0, 2, BOSTON, "RT @a: #storm", retweeted_status=original)]
    assert frames(tmp_path, posts)["storm", day(0)] == {FIPS[TULSA]: 1, FIPS[BOSTON]: 1}
    assert frames(tmp_path, posts, retweets=False)["storm", day(0)] == {FIPS[TULSA]: 1}


def test_a_group_counts_an_author_once_across_its_members(tmp_path):
    posts = [
        tweet(0, 1, BOSTON, "#Irma", author=7),
        tweet(0, 2, TULSA, "#HurricaneIrma #wind", author=7),
        tweet(0, 3, TULSA, "The STORM   surge is here"),
    ]
    groups = {"irma": ["#irma", "#hurricaneirma", "storm surge"]}
    assert frames(tmp_path, posts, groups=groups) == {
        ("irma", day(0)): {FIPS[BOSTON]: 1, FIPS[TULSA]: 1},
        ("wind", day(0)): {FIPS[TULSA]: 1},
    }


@pytest.mark.parametrize(
    ("text", "matches"),
    [
        ("Cholera, again", True),
        ("ＣＨＯＬＥＲＡ", True),
        ("#cholera", True),
        ("发生了霍乱疫情", True),
        ("c++ and more", True),
        ("anticholera", False),
        ("choleraic", False),
        ("@cholera hello", False),
        ("see https://example.org/cholera", False),
        ("ccc", False),
    ],
)
def test_a_keyword_matches_whole_words_literally(tmp_path, text, matches):
    found = frames(tmp_path, [tweet(0, 1, BOSTON, text)], groups={"g": ["cholera", "霍乱", "c++"]})
    assert (("g", day(0)) in found) == matches


@pytest.mark.parametrize(
    "zone", ["America/Chicago", "Asia/Kathmandu", "Australia/Lord_Howe", "America/Sao_Paulo"]
)
@pytest.mark.parametrize("day_start", [0, 4.5])
def test_the_calendar_agrees_with_datetime_across_clock_changes(zone, day_start):
    times_ms = np.random.default_rng(1).integers(1_500_000_000_000, 1_540_000_000_000, 5000)
    calendar = Calendar(Rules(timezone=zone, day_start=day_start), 9)
    for time_ms, ordinal, minute in zip(times_ms.tolist(), *calendar.split(times_ms), strict=True):
        local = datetime.fromtimestamp(time_ms // 1000, ZoneInfo(zone)) - timedelta(hours=day_start)
        assert (ordinal, minute) == (local.toordinal(), local.hour * 60 + local.minute)
        assert calendar.start_ms(local.date()) <= time_ms < calendar.end_ms(local.date())


@pytest.mark.parametrize("seed", range(5))
def test_frames_follow_the_rule_whatever_the_order_batching_and_copies(tmp_path, seed):
    rng = random.Random(seed)
    posts = [
        tweet(
            0,
            rng.randrange(24),
            rng.choice([*FIPS, None]),
            " ".join(f"#tag{rng.randrange(40)}" for _ in range(rng.randrange(4))),
            author=rng.randrange(1, 30),
        )
        for _ in range(600)
    ]
    first_seen = defaultdict(dict)
    for post in sorted(posts, key=lambda post: (post["created_at"], post["id_str"])):
        for hashtag in post["text"].replace("#", "").split() if post["coordinates"] else ():
            county = FIPS[tuple(post["coordinates"]["coordinates"])]
            first_seen[hashtag].setdefault(post["user"]["id_str"], county)
    expected = {(hashtag, day(0)): Counter(seen.values()) for hashtag, seen in first_seen.items()}
    assert frames(tmp_path, posts) == expected

    def closed(name, batches):
        stepper = Stepper(tmp_path / name, day_start=0, spans=["day"])
        for records in batches:
            stepper.store.append(stepper.packer.pack(batch(records)).writes)
        stepper.close()
        return stepper.archive.frames(day(0)).to_bytes(), stepper.archive.tally(day(0)).duplicates

    shuffled = rng.sample(posts + posts[:100], 700)
    whole, no_copies = closed("whole", [posts])
    pieces, copies = closed("pieces", [shuffled[at : at + 37] for at in range(0, 700, 37)])
    assert (pieces, no_copies, copies) == (whole, 0, 100)


@pytest.mark.parametrize("bits", [1, 20, 21, 22, 62])
def test_rows_sort_alike_whether_or_not_they_fit_in_one_number(bits):
    columns = (1 << bits) - 1 - np.random.default_rng(1).integers(2, size=(3, 50))
    assert np.transpose(runs.sort(*columns)).tolist() == sorted(columns.T.tolist())


def test_an_open_frame_can_be_read_and_late_posts_stay_out(tmp_path):
    stepper = Stepper(tmp_path, day_start=0)
    posts = crowd(0, TULSA, 2) + crowd(1, BOSTON, 5, "#storm #other") + crowd(1, None, 1)
    packed = stepper.packer.pack(batch(posts), ended=Period(day(0)))
    stepper.store.append(packed.writes)
    assert (packed.late.tolist(), packed.methods.sum()) == ([0, 1], 6)
    assert stepper.store.open_days() == [day(1)]
    assert stepper.archive.open_frame(Topic("hashtag", "storm"), day(1)).size == 5
    assert stepper.archive.open_frame(Topic("hashtag", "unused"), day(1)).size == 0
