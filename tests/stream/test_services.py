import json
import urllib.request
from contextlib import closing
from pathlib import Path

import jsonschema
import pytest

from tagdrift.broker import DayEnd, ensure_topics, producer, send_marker
from tagdrift.pipeline import Archive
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
    live.ledger.claim({"count": "posts"})
    assert 'count = "posts", not "authors"' in one_line(live.run("ingest", check=False))


def test_up_takes_live_posts_to_alerts_and_stops_cleanly(deploy):
    port = free_port()
    live = deploy(port=port)
    up = live.start("up")
    follower = live.start("alerts", "--follow")
    posts = world.day_of_posts(1)
    kept = next(post_id for _, post_id, value in posts if b"#tour0" in value)
    deleted = [world.deletion(post_id) for _, post_id, _ in posts if post_id != kept]
    send(live, [*days(0, 1), *deleted, b"not a post", *days(2)])
    live.wait_until_scored(world.nth_day(1))

    alerts = live.alerts()
    assert [(a["day"], a["hashtag"]) for a in alerts] == [
        ("2021-03-02", f"tour{n}") for n in range(4)
    ]
    shown = [post for alert in alerts for post in alert["posts"]]
    assert [(post["id"], "text" in post) for post in shown] == [(str(kept), False)]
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
    live = deploy(keep_days=31, min_count=10)
    live.start("ingest")
    live.start("score")
    send(live, days(*range(35), tours=1, size=15), DayEnd(last := world.nth_day(34)))
    wait_until(lambda: live.ledger.read().marks.get("tidied") == last, 120)

    assert live.store.closed_days() == [world.nth_day(number) for number in range(4, 35)]
    assert len(live.alerts()) == 34
    client = live.store.client
    kinds = [key.split(b":")[1] for key in client.keys(f"{live.store.prefix}*")]
    assert (kinds.count(b"blobs"), kinds.count(b"chunks")) == (31, 0)
    for key in client.keys(f"{live.store.prefix}texts:*"):
        assert client.ttl(key) > 0
        assert all(name.startswith(b"shown") for name in client.hkeys(key))
    assert Archive(live.store).alerts(last)[0].posts[0].text


def test_a_redis_that_comes_back_empty_is_rebuilt_and_nothing_is_published_twice(
    deploy, kafka, security
):
    live = deploy()
    secure = [
        *("--kafka", kafka.secure_address, "--kafka-tls", "--kafka-ca-file", security.ca_pem),
        *("--kafka-username", security.username, "--kafka-password", security.password),
    ]
    workers = [live.start(service, *secure) for service in ("ingest", "score")]
    send(live, days(0, 1), DayEnd(world.nth_day(1)))
    live.wait_until_scored(world.nth_day(1))
    before = Archive(live.store).alerts(world.nth_day(1))

    live.store.client.eval(
        "redis.call('DEL', unpack(redis.call('KEYS', ARGV[1])))", 0, f"{live.store.prefix}*"
    )
    live.wait_until_scored(world.nth_day(1))
    assert Archive(live.store).alerts(world.nth_day(1)) == before
    assert len(live.alerts()) == len(before) == 4
    assert all(security.password not in worker.log.read_text() for worker in workers)
