"""0.1.0 left out authors who name only a state. That they now count is no movement."""

import json

from tagdrift.migration import format_1
from tagdrift.migration.replay_folder import open_format_1
from tagdrift.pipeline import Packer, Period, Steps
from tagdrift.pipeline.archive import ALL_SHARDS
from tagdrift.posts import decode_records
from tagdrift.store.embedded import EmbeddedStore
from tests.streams import BOSTON, TULSA, crowd, day, save


def posts_of(number):
    vague = crowd(number, None, 300)
    for post in vague:
        post["user"]["location"] = "Oklahoma"
    return [*crowd(number, BOSTON, 200), *crowd(number, TULSA, 200), *vague]


def test_they_count_once_both_days_have_them(release, tmp_path):
    old = release.replay(save(tmp_path / "posts.jsonl", posts_of(0)), tmp_path / "old")
    converted = open_format_1(old / "frames.sqlite")
    store = EmbeddedStore(converted.store.path, tmp_path / "spill.sqlite")
    geography, rules = converted.geography, format_1.rules({})
    records = [json.dumps(post).encode() for post in (*posts_of(1), *posts_of(2))]
    store.append(Packer(geography, rules).pack(decode_records(records)).writes)

    steps = Steps(store, geography, rules)
    for period in (Period(day(1)), Period(day(2))):
        steps.fold(period, ALL_SHARDS)
        steps.record(period)
        steps.test(period, ALL_SHARDS)
        assert steps.tell(period) == []
    counts = [score.count for number in (1, 2) for score in steps.archive.scores(day(number))]
    assert [(count.before, count.after) for count in counts] == [(400, 400), (700, 700)]
