import json
import signal
import time
import urllib.request
from contextlib import closing
from pathlib import Path

import jsonschema
import pytest

from tagdrift.broker import DayEnd, admin, ensure_topics, producer, send_marker
from tagdrift.pipeline.calendar import Period
from tagdrift.settings.rules import Rules
from tagdrift.store.namespace import claim, resolve
from tests.servers.process import free_port, is_listening, wait_until
from tests.stream import world

SCHEMAS = Path(__file__).parents[2] / "schemas"


def send(live, values=(), marker=None):
    topic = ensure_topics(live.connection).posts
    with closing(producer(live.connection)) as client:
        for at, value in enumerate(values):
            client.send(topic, value, b"post", partition=at % live.connection.partitions)
        client.flush()
        if marker:
            send_marker(client, topic, marker)
            client.flush()


def days(*numbers, **options):
    return [value for number in numbers for _, _, value in world.day_of_posts(number, **options)]


def one_line(done):
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    return line


@pytest.mark.parametrize(
    ("command", "server"),
    [
        ("ingest", "Kafka"),
        ("ingest", "Redis"),
        ("score", "Kafka"),
        ("up", "Redis"),
        ("feed", "Kafka"),
        ("feed", "Redis"),
        ("alerts", "Kafka"),
    ],
)
def test_a_server_that_is_down_at_the_start_gives_one_line(deploy, command, server):
    address = f"127.0.0.1:{free_port()}"
    flags = ["--kafka", address] if server == "Kafka" else ["--redis", f"redis://{address}"]
    files = [__file__] if command == "feed" else []
    line = one_line(deploy().run(command, *files, *flags, check=False))
    assert line.startswith(f"tagdrift: cannot reach {server} at {address}")


def test_a_worker_with_another_counting_rule_refuses_to_start(deploy):
    live = deploy()
    claim(live.store.slots, resolve(live.store.slots, Rules(day_start=0, count="posts")))
    done = live.run("ingest", "--count", "authors", check=False)
    assert 'count = "posts", not "authors"' in one_line(done)


def test_a_session_timeout_that_the_broker_refuses_ends_the_worker(deploy):
    live = deploy(session_timeout_s=1)
    for worker in [live.start(service) for service in ("ingest", "score")]:
        assert worker.wait(60) == 1
        assert "bad setting session_timeout_s" in worker.log.read_text().splitlines()[-1]


def test_up_takes_live_posts_to_alerts_and_stops_cleanly(deploy):
    port = free_port()
    live = deploy(port=port, spans="day", topics="hashtags")
    up = live.start("up")
    follower = live.start("alerts", "--follow")
    posts = world.day_of_posts(1)
    deleted = [world.deletion(post_id) for _, post_id, value in posts if b"#tour0" in value]
    send(live, [*deleted, *days(0, 1), b"not a post", *days(2)])
    live.wait_until_scored(world.nth_day(1))

    alerts = live.alerts()
    assert [(a["day"], a["hashtag"]) for a in alerts] == [
        ("2021-03-02", f"tour{n}") for n in range(4)
    ]
    assert [bool(alert["posts"]) for alert in alerts] == [False, True, True, True]
    assert not any("text" in post for alert in alerts for post in alert["posts"])
    assert live.store.open_days() == [world.nth_day(2)]
    [letter] = live.dead_letters()
    jsonschema.validate(letter, json.loads((SCHEMAS / "dead-letter.json").read_text()))
    wait_until(lambda: follower.log.read_text().count("\n") == len(alerts))
    assert list(map(json.loads, follower.log.read_text().splitlines())) == alerts
    wait_until(lambda: is_listening(port))
    assert urllib.request.urlopen(f"http://127.0.0.1:{port}/healthz").status == 200

    up.terminate()
    assert up.wait(30) == 0
    assert up.log.read_text().count('"stopped"') >= 2
    assert not is_listening(port)


def test_up_ends_when_one_of_its_services_cannot_run(deploy, redis_server):
    done = deploy(port=redis_server.port).run("up", check=False)
    assert done.returncode == 1
    assert "dashboard ended" in done.stderr.splitlines()[-1]


def test_only_shown_text_outlives_scoring_and_old_days_are_pruned(deploy):
    live = deploy(keep_days=31, min_count=10, spans="day", topics="hashtags")
    live.start("ingest")
    live.start("score")
    send(live, days(*range(35), tours=1, size=15), DayEnd(last := world.nth_day(34)))
    wait_until(lambda: live.store.closed_days() == list(map(world.nth_day, range(4, 35))), 120)
    live.wait_until_scored(last)

    assert len(live.alerts()) >= 30
    client = live.store.client
    name = live.connection.namespace
    assert len({key.split(b":")[-1] for key in client.keys(f"{name}:*:blobs:*")}) == 31
    assert client.keys(f"{name}:*:chunks:*") == client.keys(f"{name}:{{p*:texts:*") == []
    for key in client.keys(f"{name}:*:texts:*"):
        assert client.ttl(key) > 0
        assert all(name.startswith(b"shown") for name in client.hkeys(key))
    assert live.archive().alerts(last)[0].posts[0].text


def test_a_redis_that_comes_back_empty_is_rebuilt_and_nothing_is_published_twice(
    deploy, kafka, security
):
    live = deploy(spans="day", topics="hashtags")
    secure = [
        *("--kafka", kafka.secure_address, "--kafka-tls", "--kafka-ca-file", security.ca_pem),
        *("--kafka-username", security.username, "--kafka-password", security.password),
    ]
    workers = [live.start(service, *secure) for service in ("ingest", "score")]
    send(live, days(0, 1), DayEnd(world.nth_day(1)))
    live.wait_until_scored(world.nth_day(1))
    before = live.archive().alerts(world.nth_day(1))

    live.store.client.eval(
        "redis.call('DEL', unpack(redis.call('KEYS', ARGV[1])))",
        0,
        f"{live.connection.namespace}:*",
    )
    live.wait_until_scored(world.nth_day(1))
    assert live.archive().alerts(world.nth_day(1)) == before
    assert len(live.alerts()) == len(before) == 4
    assert all(security.password not in worker.log.read_text() for worker in workers)


def test_an_hour_alerts_while_its_day_is_open_and_a_deleted_post_leaves_it(deploy):
    live = deploy(idle_s=1)
    live.start("ingest")
    live.start("score")
    day, noon_ms = world.nth_day(2), world.start_ms(world.nth_day(2)) + 12 * world.HOUR_MS
    today = [post for post in world.day_of_posts(2, burst=60) if post[0] < noon_ms + 9_000_000]
    send(live, [*days(0, 1), *(value for _, _, value in today)])
    wait_until(lambda: live.state().done("tell") >= Period(day, 12).number, 120)

    burst = next(a for a in live.alerts() if a["window"]["after"]["end"] == "2021-03-03T13:00:00Z")
    assert burst["span"] == "hours" and "Boise" in burst["text"]
    assert day in live.store.open_days()

    def shown():
        return {post.id for alert in live.archive().alerts(day) for post in alert.posts}

    post_id = burst["posts"][0]["id"]
    assert post_id in shown()
    send(live, [world.deletion(int(post_id))])
    wait_until(lambda: post_id not in shown())


def test_a_topic_that_was_deleted_and_filled_past_the_stored_offsets_is_read_whole(deploy):
    live = deploy(spans="day", topics="hashtags")
    live.start("score")
    ingest = live.start("ingest")
    send(live, days(0), DayEnd(world.nth_day(0)))
    live.wait_until_scored(world.nth_day(0))
    ingest.send_signal(signal.SIGSTOP)
    with closing(admin(live.connection)) as client:
        client.delete_topics([live.topics.posts, live.topics.alerts, live.topics.dead_letters])
    time.sleep(1)  # the broker forgets them a moment later
    send(live, days(1, 2), DayEnd(world.nth_day(2)))
    ingest.send_signal(signal.SIGCONT)
    live.wait_until_scored(world.nth_day(2))

    assert sum(live.state().outcomes.values()) == len(days(0, 1, 2))
    assert len(live.alerts()) == 8
    assert [letter["reason"] for letter in live.dead_letters()] == ["lost"] * 2


def test_two_posts_of_now_make_no_post_of_a_paused_backfill_late(deploy):
    live = deploy(idle_s=0.2)
    live.start("score")
    live.start("ingest")
    backfill, now_ms = days(0, 1), int(time.time() * 1000)
    send(live, [*backfill[:200], *(world.tweet(number, now_ms) for number in range(1, 5))])
    wait_until(lambda: live.state().ready)
    time.sleep(1)  # every partition is idle
    send(live, backfill[200:], DayEnd(world.nth_day(1)))
    live.wait_until_scored(world.nth_day(1))
    assert live.state().outcomes["late"] == 0
