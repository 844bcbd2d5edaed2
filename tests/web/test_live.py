"""The dashboard over real Kafka and Redis."""

import json
import re

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from tagdrift.pipeline import SHARDS, Packer, Scoring, Writes, fold_day
from tagdrift.posts import decode_records
from tagdrift.settings.rules import Rules
from tagdrift.store.connect import connect
from tagdrift.store.ledger import Ledger
from tagdrift.store.redis import RedisStore
from tests.servers.process import free_port, is_listening, wait_until
from tests.servers.redis_server import RedisServer
from tests.stream.deployment import Deployment
from tests.streams import BIRMINGHAM, BOSTON, FIPS, TULSA, crowd, day, save
from tests.web.client import fetch, get


@pytest.fixture
def store(connection):
    with connect(connection) as client:
        yield RedisStore(client, connection.namespace)


def ingest(store, posts, rules):
    Ledger(store).claim(rules.frame_shape())
    batch = decode_records([json.dumps(post).encode() for post in posts])
    store.append(Packer(rules).pack(batch).writes)


def test_a_live_alert_appears_without_a_reload(page, connection, tmp_path):
    posts = save(tmp_path / "posts.jsonl", crowd(0, TULSA, 60) + crowd(1, BIRMINGHAM, 90))
    port = free_port()
    with Deployment(connection, tmp_path, port=port) as deployment:
        up = deployment.start("up")
        wait_until(lambda: is_listening(port), what=f"the dashboard; see {tmp_path}")
        page.goto(f"http://127.0.0.1:{port}/")
        expect(page.locator(".empty")).to_contain_text("tagdrift feed")
        page.evaluate("window.neverReloaded = true")

        deployment.run("feed", posts)
        page.get_by_role("link", name="#storm moved from Tulsa").click(timeout=150_000)
        expect(page.locator("blockquote").first).to_have_text("#storm")
        page.get_by_role("link", name="Operations").click()
        expect(page.locator(".tiles")).to_contain_text("100% of 150 posts")
        expect(page.locator("#ingest-lag tbody tr")).to_have_count(connection.partitions)
        expect(page.locator("#open-day")).to_contain_text("Last closed day Mar 2, 2024")
        expect(page.locator(".tiles")).to_contain_text("Throughput 0/s")
        assert page.evaluate("window.neverReloaded")
        assert b"tagdrift_" in fetch(f"http://127.0.0.1:{port}/metrics").read()
        page.goto("about:blank")
        up.terminate()
        up.wait(60)


def test_today_grows_on_the_map_in_the_stores_own_zone_and_unit(
    page, connection, store, start_dashboard
):
    rules = Rules(timezone="Asia/Tokyo", count="posts")
    ingest(store, crowd(0, TULSA, 7, hours=(16, 20), author=1), rules)
    page.goto(f"{start_dashboard(connection)}#/hashtags/storm")
    expect(page.locator("#map header")).to_contain_text("Sat, Mar 2, 2024 7 posts so far")
    expect(page.locator(".verdict")).to_contain_text("after midnight (Asia/Tokyo)")
    ingest(store, crowd(0, BOSTON, 5, hours=(20, 24)), rules)
    expect(page.locator("#map header")).to_contain_text("12 posts so far")
    page.goto("about:blank")


def test_the_api_follows_scoring_deletions_and_expiry(connection, store, start_dashboard):
    rules, url = Rules(), start_dashboard(connection)
    moved = crowd(1, BIRMINGHAM, 45, "#storm roof gone") + crowd(
        1, BIRMINGHAM, 45, "#storm power out"
    )
    ingest(store, crowd(0, TULSA, 60) + moved, rules)
    for number in (0, 1):
        fold_day(store, day(number), rules, {})
    last = get(url, "hashtags/storm")["days"][-1]
    assert (last["reason"], last["frame"]) == ("unscored", {FIPS[BIRMINGHAM]: 90})
    assert get(url, "alerts")["total"] == 0

    for number in (0, 1):
        Scoring(store, day(number), range(SHARDS), rules).finish()
    path = "alerts/" + get(url, "hashtags/storm")["days"][-1]["alert"]
    first, *others = get(url, path)["posts"]
    assert others and all("text" in post for post in others)
    store.append(Writes(deleted=[int(first["id"])]))
    assert get(url, path)["posts"] == others
    store.drop_texts(day(1), keep=[])
    assert ["text" in post for post in get(url, path)["posts"]] == [False] * len(others)


def test_it_outlives_its_servers_and_says_what_to_do(page, connection, start_dashboard, tmp_path):
    redis = RedisServer(tmp_path / "redis")
    absent = replace(connection, redis=redis.url, kafka=f"127.0.0.1:{free_port()}")
    url = start_dashboard(absent)
    page.goto(url)
    expect(page.get_by_role("alert")).to_contain_text(re.compile("cannot reach Redis.*--redis"))
    page.get_by_role("link", name="Operations").click()
    expect(page.get_by_role("alert")).to_contain_text(re.compile("Redis at.*Kafka at"))
    assert fetch(f"{url}healthz").status == 503
    page.get_by_role("link", name="Alerts", exact=True).click()
    with redis:
        expect(page.locator(".empty")).to_contain_text("No posts yet")
    expect(page.get_by_role("alert")).to_contain_text("cannot reach Redis")
    page.goto("about:blank")
    page.errors[:] = [error for error in page.errors if "status of 503" not in error]
