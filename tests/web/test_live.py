"""The dashboard over real Kafka and Redis."""

import json
import re
import signal

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from tagdrift.geo import load_geography
from tagdrift.pipeline import SHARDS, Packer, Steps, Writes
from tagdrift.posts import decode_records
from tagdrift.settings.rules import Rules
from tagdrift.store.connect import connect
from tagdrift.store.namespace import Namespace, claim
from tagdrift.store.redis import RedisStore
from tests.servers.process import free_port, is_listening, wait_until
from tests.servers.redis_server import RedisServer
from tests.stream.deployment import Deployment
from tests.streams import BIRMINGHAM, BOSTON, FIPS, TULSA, crowd, day, save
from tests.web.client import fetch, get
from tests.web.reports import PLAIN

US = load_geography("us")


@pytest.fixture
def store(connection):
    with connect(connection) as client:
        yield RedisStore(client, connection.namespace)


def ingest(store, posts, rules):
    claim(store.slots, Namespace(rules, US))
    batch = decode_records([json.dumps(post).encode() for post in posts])
    store.append(Packer(US, rules).pack(batch).writes)


def close(store, rules, closed):
    steps = Steps(store, US, rules)
    for period in steps.periods(closed):
        steps.fold(period, range(SHARDS))
        steps.record(period)
        steps.test(period, range(SHARDS))
        steps.tell(period)
    steps.close(closed)


def test_a_live_alert_appears_without_a_reload(page, connection, tmp_path):
    posts = save(tmp_path / "posts.jsonl", crowd(0, TULSA, 60) + crowd(1, BIRMINGHAM, 90))
    port = free_port()
    with Deployment(connection, tmp_path, port=port, day_start=0, spans="day") as deployment:
        up = deployment.start("up")
        wait_until(lambda: is_listening(port), what=f"the dashboard; see {tmp_path}")
        page.goto(f"http://127.0.0.1:{port}/")
        expect(page.locator(".empty")).to_contain_text("tagdrift feed")
        page.evaluate("window.neverReloaded = true")

        deployment.run("feed", posts)
        page.get_by_role("link", name="#storm moved from Tulsa").click(timeout=150_000)
        expect(page.locator("blockquote").first).to_have_text("#storm")
        page.get_by_role("link", name="Live").click()
        expect(page.locator(".tiles")).to_contain_text("100%of 150 posts")
        expect(page.locator("#ingest-lag tbody tr")).to_have_count(connection.partitions)
        expect(page.locator("#open-day")).to_contain_text("Last closed dayMar 2, 2024")
        assert page.evaluate("window.neverReloaded")
        assert b"tagdrift_" in fetch(f"http://127.0.0.1:{port}/metrics").read()

        # The same snapshot after a bad day.
        status = get(f"http://127.0.0.1:{port}/", "status")
        letter = {"reason": "unreadable", "detail": "<b>no time</b>", "count": 999, "last_ms": 0}
        status["stored"] |= {
            "lost_records": 22_032,
            "dead_letters": {"lost": 8, "unreadable": 5000},
        }
        status |= {"healthy": False, "headline": "22,032 records lost", "problems": ["They are."]}
        status["recent_dead_letters"] = [letter]
        page.route("**/api/status", lambda route: route.fulfill(json=status))
        expect(page.locator(".tiles")).to_contain_text(
            re.compile("^Lost to retention22,032.*5,000")
        )
        expect(page.locator("#dead-letters")).to_contain_text(
            re.compile("<b>no time</b>999.*tagdrift dead-letters")
        )
        page.get_by_role("link", name="Topics").click()
        expect(page.locator(".source .failed")).to_have_text("22,032 records lost")
        expect(page.locator("#problems")).to_have_text("They are.")
        page.goto("about:blank")
        up.terminate()
        up.wait(60)


def test_today_grows_and_plays_by_the_hour_in_the_stores_own_zone_and_unit(
    page, connection, store, start_dashboard
):
    rules = Rules(timezone="Asia/Tokyo", day_start=0, count="posts")
    ingest(store, crowd(0, TULSA, 7, hours=(16, 20), author=1), rules)
    page.goto(f"{start_dashboard(connection)}#/hashtags/storm")
    expect(page.locator("#map header")).to_contain_text("Sat, Mar 2, 20247 posts so far")
    expect(page.locator("footer")).to_contain_text("Days begin at 00:00 (Asia/Tokyo)")
    expect(page.locator(".source .failed")).to_be_visible()  # no worker runs
    ingest(store, crowd(0, BOSTON, 5, hours=(20, 21)), rules)
    expect(page.locator("#map header")).to_contain_text("12 posts so far")
    page.get_by_role("button", name="Hours").click()
    expect(page.get_by_role("slider", name="Hour")).to_have_attribute("max", "5")
    page.get_by_role("slider", name="Hour").press("End")
    expect(page.locator("#map header")).to_contain_text("05:00–06:00 GMT+95 posts")
    page.goto("about:blank")


def test_the_api_follows_scoring_deletions_and_expiry(connection, store, start_dashboard):
    rules, url = Rules(**PLAIN), start_dashboard(connection)
    moved = [
        p for text in ("roof gone", "power out") for p in crowd(1, BIRMINGHAM, 45, f"#storm {text}")
    ]
    ingest(store, crowd(0, TULSA, 60) + moved, rules)
    last = get(url, "hashtags/storm")["days"][-1]
    assert (last["reason"], last["frame"]) == ("open", {FIPS[BIRMINGHAM]: 90})
    assert get(url, "alerts")["total"] == 0

    for number in (0, 1):
        close(store, rules, day(number))
    path = "alerts/" + get(url, "hashtags/storm")["days"][-1]["alert"]
    first, *others = get(url, path)["posts"]
    assert others and all("text" in post for post in others)
    store.append(Writes(deleted=[int(first["id"])]))
    assert get(url, path)["posts"] == others
    store.drop_texts(day(1), keep=[])
    assert ["text" in post for post in get(url, path)["posts"]] == [False] * len(others)


def test_it_outlives_its_servers_and_names_the_cause(page, connection, start_dashboard, tmp_path):
    redis = RedisServer(tmp_path / "redis")
    absent = replace(connection, redis=redis.url, kafka=f"127.0.0.1:{free_port()}")
    url = start_dashboard(absent)
    page.goto(url)
    expect(page.locator(".empty")).to_contain_text("cannot reach Redis")
    expect(page.locator("#problems")).to_contain_text(re.compile("Redis at.*Kafka at"))
    assert fetch(f"{url}healthz").status == 503
    with redis, redis.client() as client:
        expect(page.locator(".empty")).to_contain_text("Nothing is stored yet")
        expect(page.locator(".source .failed")).to_contain_text("Kafka")
        page.goto("about:blank")

        client.execute_command("ACL SETUSER default -hgetall")
        refused = fetch(f"{url}api/alerts")
        assert refused.status == 503 and "hgetall" in json.load(refused)["error"]
        client.execute_command("ACL SETUSER default +hgetall")
        wait_until(lambda: fetch(f"{url}api/alerts").status == 200)

        redis.process.send_signal(signal.SIGSTOP)
        try:
            hung = fetch(f"{url}api/alerts")
        finally:
            redis.process.send_signal(signal.SIGCONT)
        assert hung.status == 503 and re.search("Redis.*(?i:time|answer)", json.load(hung)["error"])
    page.errors[:] = [error for error in page.errors if "status of 503" not in error]
