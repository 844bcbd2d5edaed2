"""A Redis that 0.1.0 wrote, with a day still open, is read as it is and upgraded whole."""

import json
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import count

import numpy as np
import pytest
from redis.exceptions import ResponseError

from tagdrift import api
from tagdrift.broker import DayEnd
from tagdrift.errors import TagdriftError
from tagdrift.migration import upgrade as upgrading
from tagdrift.migration.old_redis import is_format_1
from tagdrift.migration.upgrade import upgrade
from tagdrift.migration.view import read_any_state, view_format_1
from tagdrift.pipeline import STREAM, Archive, Topic
from tagdrift.replay.outputs import open_replay
from tagdrift.settings.connection import Connection
from tagdrift.settings.rules import Rules
from tagdrift.store.namespace import resolve
from tagdrift.store.redis import TEXT_LIFE_MS, RedisStore
from tagdrift.store.rewind import broken_from
from tagdrift.store.state import read_state
from tagdrift.store.x_account import read_account
from tests.migration import world
from tests.migration.old_namespace import NOON, OPEN_DAY, OldNamespace, contents, restore, snapshot
from tests.servers.process import wait_until
from tests.stream.deployment import Deployment
from tests.streams import HASHTAGS_BY_DAY, day, save
from tests.web.client import get
from tests.web.conftest import _dashboard as dashboard

TOUR = Topic("hashtag", "tour")
# Day 4 was scored; or day 3 was published but not stored, and day 4 closed but not published.
STOPS = {"scored": 4, "published": 3}

_TWEET_TIME = "%a %b %d %H:%M:%S %z %Y"
_ACCOUNT = """
import sys, redis
from tagdrift.store.x_account import AccountBook
book = AccountBook(redis.from_url(sys.argv[1]), sys.argv[2])
book.account.spent = 17
book.save()
"""
_PRUNE = """
import sys, redis, datetime
from tagdrift.store.redis import RedisStore
RedisStore(redis.from_url(sys.argv[1]), sys.argv[2]).prune(datetime.date.fromisoformat(sys.argv[3]))
"""


@pytest.fixture(scope="module")
def namespaces(release, kafka, redis_server, tmp_path_factory):
    """Both are filled at once, since most of that is waiting."""
    servers = {"kafka": kafka.start().address, "redis": redis_server.start().url, "partitions": 2}
    made = {
        when: OldNamespace(
            Connection(namespace=f"old-{uuid.uuid4().hex[:8]}", **servers),
            tmp_path_factory.mktemp(when),
        )
        for when in STOPS
    }

    def fill(when):
        own, name = made[when], made[when].connection.namespace
        own.fill(release, when, STOPS[when])
        release.python("-c", _ACCOUNT, servers["redis"], name)
        own.keys, own.last_scored = snapshot(own.client, name), 4 if when == "scored" else 2

    with made["scored"], made["published"]:
        with ThreadPoolExecutor() as pool:
            list(pool.map(fill, STOPS))
        yield made


@pytest.fixture(params=STOPS)
def old(namespaces, request):
    return namespaces[request.param]


@pytest.fixture(scope="module")
def replayed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("replayed")
    posts = save(folder / "posts.jsonl", world.posts())
    alerts = api.replay(posts, folder / "out", **world.SETTINGS, **HASHTAGS_BY_DAY).alerts
    return open_replay(folder / "out")[0], alerts


def copy_of(old):
    store = RedisStore(old.client, f"copy-{uuid.uuid4().hex[:8]}")
    restore(old.client, store.slots.namespace, old.keys)
    return store


def held(store):
    return contents(store.client, store.slots.namespace)


def state_of(store):
    return replace(read_any_state(store.slots), calendar=None)  # calendars have no equality


def upgraded(old):
    store = copy_of(old)
    upgrade(store.slots)
    return store


def test_offsets_totals_settings_and_the_x_account_are_kept(old):
    store = upgraded(old)
    state = read_state(store.slots)
    assert state_of(store) == state_of(copy_of(old)) and broken_from(state) is None
    posts = [*world.posts(range(OPEN_DAY)), *world.posts_of(OPEN_DAY)[:NOON]]
    located = sum(bool(post["coordinates"]) for post in posts)
    others = {"unlocated": len(posts) - located, "late": 0, "rejected": 1, "control": 1}
    assert state.outcomes == {"located": located, **others}
    markers = 2 * (OPEN_DAY + 1)
    assert sum(own.offset for own in state.partitions.values()) == len(posts) + 2 + markers
    assert state.open_days == [day(n) for n in range(old.last_scored + 1, OPEN_DAY + 1)]
    assert read_account(old.client, store.slots.namespace).spent == 17

    rules = resolve(store.slots).rules
    assert rules == Rules(day_start=0, **world.SETTINGS)
    for changed in ({"day_start": "auto"}, {"geography": "world"}, {"timezone": "UTC"}):
        with pytest.raises(TagdriftError, match="holds frames made"):
            resolve(store.slots, Rules(**changed), changed)


def test_alerts_keep_their_text_until_it_was_to_expire_but_no_deleted_post(old):
    store = upgraded(old)
    archive = Archive(store, resolve(store.slots).geography)
    alerts = [alert for each in archive.days() for alert in archive.alerts(each)]
    published = [alert for alert in old.published if alert["day"] <= str(day(old.last_scored))]
    assert [alert.id for alert in alerts] == [alert["id"] for alert in published]
    assert read_state(store.slots).alerts == len(alerts)
    posts = [post for alert in alerts for post in alert.posts]
    ids = [post["id"] for alert in published for post in alert["posts"]]
    assert [post.id for post in posts] == [each for each in ids if each != old.deleted_id]
    assert all(post.text for post in posts)

    closed_ms = dict(held(copy_of(old))["closed"][0])
    texts = {name: expiry_ms for name, (_, expiry_ms) in held(store).items() if "texts:" in name}
    assert texts.pop(f"{{p0}}:texts:{day(OPEN_DAY).toordinal()}") == -1
    assert len(texts) == 4
    for name, expiry_ms in texts.items():
        assert expiry_ms == closed_ms[name.rpartition(":")[2].encode()] + TEXT_LIFE_MS


def test_no_key_of_format_1_is_left_but_those_that_stop_its_workers(old):
    untagged = {name for name in held(upgraded(old)) if not name.startswith("{")}
    assert untagged == {"shape", "x:account", "partitions", "marks", "closed"}


def test_an_upgrade_that_is_cut_short_again_and_again_loses_nothing(namespaces, monkeypatch):
    old = namespaces["published"]
    expected, store, run = held(upgraded(old)), copy_of(old), upgrading._run
    state = state_of(store)
    for cut in count(1, 13):
        scripts = count(1)

        def run_then_die(slots, script, cut=cut, scripts=scripts):
            run(slots, script)
            if next(scripts) == cut:
                raise KeyboardInterrupt

        monkeypatch.setattr(upgrading, "_run", run_then_die)
        with suppress(KeyboardInterrupt):
            upgrade(store.slots)
        assert state_of(store) == state
        if not is_format_1(store.slots):
            break
    assert cut > 100 and held(store) == expected


@pytest.mark.parametrize("overtaken_at", [1, 2, 30, 90, 110])
def test_a_worker_that_another_overtakes_adds_nothing(namespaces, monkeypatch, overtaken_at):
    old = namespaces["published"]
    expected, store, run, scripts = held(upgraded(old)), copy_of(old), upgrading._run, count(1)

    def run_then_pause(slots, script):
        run(slots, script)
        if next(scripts) == overtaken_at:
            upgrade(slots)

    monkeypatch.setattr(upgrading, "_run", run_then_pause)
    upgrade(store.slots)
    assert held(store) == expected


def test_workers_that_start_together_upgrade_it_once(old):
    store = copy_of(old)
    with ThreadPoolExecutor() as pool:
        list(pool.map(upgrade, [store.slots] * 3))
    assert held(store) == held(upgraded(old))


def test_a_full_redis_is_upgraded(old):
    store = copy_of(old)
    old.client.config_set("maxmemory", 1)
    try:
        with pytest.raises(ResponseError, match="maxmemory"):
            old.client.set(f"{store.slots.namespace}:probe", 1)
        upgrade(store.slots)
    finally:
        old.client.config_set("maxmemory", 0)
    assert held(store) == held(upgraded(old))


def test_the_view_shows_what_the_upgrade_will_store(old):
    (view, rules), store = view_format_1(copy_of(old).slots), upgraded(old)
    archive = Archive(store, view.geography)
    assert rules.timezone == world.SETTINGS["timezone"]
    for each in archive.days():
        assert (view.alerts(each), view.scores(each)) == (
            archive.alerts(each),
            archive.scores(each),
        )
    assert view.open_frame(TOUR, day(OPEN_DAY)).size == 40
    assert archive.open_frame(TOUR, day(OPEN_DAY)).size == 40


def test_status_and_the_dashboard_read_it_and_change_nothing(namespaces):
    old = namespaces["scored"]
    store = copy_of(old)
    before, flags = held(store), ["--namespace", store.slots.namespace]
    stored = json.loads(old.run("status", "--json", *flags, check=False).stdout)["stored"]
    assert (stored["alerts"], stored["last_closed_day"]) == (len(old.published), str(day(4)))
    with dashboard(*flags, "--kafka", old.connection.kafka, "--redis", old.connection.redis) as url:
        assert get(url, "alerts")["total"] == len(old.published)
        for path in ("overview", "hashtags/tour", f"alerts/{old.published[-1]['id']}/frames"):
            assert get(url, path)
    assert held(store) == before


def test_the_oldest_kept_alert_is_shown_though_the_day_before_it_was_pruned(namespaces, release):
    old = namespaces["scored"]
    name = copy_of(old).slots.namespace
    release.python("-c", _PRUNE, old.connection.redis, name, day(3))
    store = RedisStore(old.client, name)
    upgrade(store.slots)
    assert store.closed_days() == [day(3), day(4)] and broken_from(state_of(store)) is None
    alert = next(alert for alert in old.published if alert["day"] == str(day(3)))
    servers = ["--kafka", old.connection.kafka, "--redis", old.connection.redis]
    with dashboard("--namespace", name, *servers) as url:
        for path in ("", "/frames", "/places", "/geojson"):
            assert get(url, f"alerts/{alert['id']}{path}")


def test_feed_upgrades_it_and_knows_which_days_have_ended(namespaces, tmp_path):
    old = namespaces["published"]
    slots = copy_of(old).slots
    posts = save(tmp_path / "posts.jsonl", [*world.posts_of(4)[-3:], *world.posts_of(4)[:2]])
    done = old.run("feed", posts, "--namespace", slots.namespace, check=False)
    assert f"through {day(4)}, so all 5 posts are late" in done.stderr
    assert not is_format_1(slots)


def test_a_namespace_that_was_only_fed_keeps_its_zone(release, connection, tmp_path):
    posts = save(tmp_path / "posts.jsonl", world.posts_of(0)[:5])
    with Deployment(connection, tmp_path) as live:
        flags = ("--timezone", "Asia/Tokyo")
        release.python("-m", "tagdrift", "feed", posts, *flags, environment=live.environment)
        live.start("up", "--port", 0, "--count", "posts")
        wait_until(lambda: not is_format_1(live.store.slots), 120, "the upgrade")
        live.wait_until_scored(day(0))
        rules = resolve(live.store.slots).rules
        assert (rules.timezone, rules.day_start, rules.count) == ("Asia/Tokyo", 0, "posts")
        assert live.archive().tally(day(0)).located == 5
        live.processes[0].terminate()
        live.processes[0].wait()


def test_new_workers_carry_on_where_the_old_ones_stopped(old, replayed):
    scorer, slots = old.start("score"), old.store.slots
    wait_until(lambda: not is_format_1(slots), 120, f"the upgrade; see {scorer.log}")
    offsets = old.offsets()
    # 0.1.0's ingest still runs, and has the partitions. It stores none of this.
    old.send(world.posts_of(OPEN_DAY)[NOON:], DayEnd(day(OPEN_DAY)))
    wait_until(lambda: "WRONGTYPE" in old.old_ingest.log.read_text(), 60, "0.1.0 to be refused")
    assert old.offsets() == offsets
    old.old_ingest.terminate()
    old.old_ingest.wait()
    assert not old.client.keys(f"{slots.namespace}:chunks:*")

    ingest = old.start("ingest")
    old.send(world.posts_of(6), DayEnd(day(6)))
    old.send(world.posts_of(7), DayEnd(day(7)))
    old.wait_until_scored(day(7))
    for worker in (scorer, ingest):
        worker.terminate()

    fresh, expected = replayed
    archive, alerts = old.archive(), old.alerts()
    assert alerts[: len(old.published)] == old.published
    by_day = [alert for alert in alerts if alert.get("span", "day") == "day"]
    assert sorted(alert["id"] for alert in by_day) == sorted(alert.id for alert in expected)
    # Nothing is said of hours that were not kept, nor of a stream that was not counted.
    upgraded_at = datetime.strptime(world.posts_of(OPEN_DAY)[NOON]["created_at"], _TWEET_TIME)
    for alert in alerts[len(old.published) :]:
        assert alert["span"] == "day" or alert["day"] > str(day(OPEN_DAY))
        if alert["hashtag"] not in ("tour", "steady0", "gales"):
            assert alert["topic"]["kind"] == "stream"
            assert datetime.fromisoformat(alert["window"]["before"]["start"]) > upgraded_at
    assert old.state().alerts == len(alerts) == len({alert["id"] for alert in alerts})
    gales = [alert for alert in by_day if alert["hashtag"] == "gales"]
    assert [alert["episode"]["since"] for alert in gales] == [str(day(1))] * 7
    assert {alert["story"] for alert in gales if "story" in alert} == {gales[0]["id"]}
    assert all(alert["posts"] for alert in gales)

    for each in fresh.days():
        for topic in {topic for _, topic in fresh.frames(each).topics()} - {STREAM}:
            for hours in (0xFFFFFF, 0xFFF):
                frames = (own.frame(topic, each).counts(hours) for own in (archive, fresh))
                assert np.array_equal(*frames)
        ours, theirs = archive.tally(each), fresh.tally(each)
        assert (ours.located, ours.unlocated) == (theirs.located, theirs.unlocated)
        assert (ours.duplicates, ours.by_minute) == (1, theirs.by_minute)
    assert archive.tally(day(OPEN_DAY)).capture().in_gap.sum() == 2
    # Words are compared as soon as two whole days have them.
    compared = [
        n for n in world.DAYS if any(s.topic.kind == "word" for s in archive.scores(day(n)))
    ]
    assert compared == [7]
