import asyncio
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, closing

import pytest
from kafka import TopicPartition

from tagdrift import broker
from tagdrift.errors import TagdriftError
from tagdrift.posts import decode_records
from tagdrift.settings.listening import Listening
from tagdrift.settings.rules import Rules
from tagdrift.sources.x import api, listener
from tagdrift.sources.x.outbox import Outbox
from tagdrift.store.connect import connect
from tagdrift.store.x_account import AccountBook, read_account
from tests.monitor.redis_faults import REDIS_FAULTS
from tests.servers.process import wait_until
from tests.sources.x.loopback import (
    DAY_MS,
    DISCONNECT,
    KEEP_ALIVE,
    MIDNIGHT_MS,
    MINUTE_MS,
    NOON_MS,
    TOKEN,
    LoopbackX,
)

POST_AND_AUTHOR = 3  # $0.005 and $0.010


@pytest.fixture
def x():
    with LoopbackX() as server:
        yield server


@pytest.fixture
def listen(x, connection):
    """Plays a script to its end, which is a 401 unless `ending` says otherwise."""

    def play(*script, watch=("tornado",), ending="401", **settings):
        x.script += script
        listening = Listening(**{"x_url": x.url, "x_token": TOKEN} | settings)
        with pytest.raises(TagdriftError, match=ending) as caught:
            rules = Rules(watch=list(watch), day_start=0)
            asyncio.run(listener.Listener(connection, listening, rules, x.clock).run())
        return str(caught.value)

    return play


def on_topic(connection):
    """The post records, and the gaps on one partition."""
    with closing(broker.consumer(connection, fetch_max_wait_ms=10)) as consumer:
        topic = broker.Topics(connection.namespace).posts
        partitions = [TopicPartition(topic, n) for n in range(connection.partitions)]
        consumer.assign(partitions)
        ends, records = consumer.end_offsets(partitions), []
        while len(records) < sum(ends.values()):
            records += [record for part in consumer.poll(100).values() for record in part]
    gaps = [broker.decode_marker(r.value) for r in records if r.key and r.partition == 0]
    return [r.value for r in records if not r.key], [(gap.start_ms, gap.end_ms) for gap in gaps]


def post_ids(connection):
    return sorted({int(json.loads(value)["data"]["id"]) for value in on_topic(connection)[0]})


def lost_minutes(connection):
    """Minutes after noon that lie wholly in some gap, which is how the pipeline counts them."""
    return {
        minute
        for start_ms, end_ms in on_topic(connection)[1]
        for minute in range(-((NOON_MS - start_ms) // MINUTE_MS), (end_ms - NOON_MS) // MINUTE_MS)
    }


def account(connection):
    return read_account(connect(connection), connection.namespace)


def spent(connection, posts):
    return lambda: wait_until(lambda: account(connection).spent == posts * POST_AND_AUTHOR)


def test_posts_reach_the_topic_however_the_bytes_are_cut(x, listen, connection):
    rule = x.add_rule("(#tornado)", f"tagdrift:{connection.namespace}")
    line = x.line(2, [rule])
    listen([1, KEEP_ALIVE, line[:30], line[30:] + x.line(3), x.line(4)[:-20]])
    posts = decode_records(on_topic(connection)[0]).posts
    assert sorted(posts.id.to_pylist()) == ["1", "2", "3"]
    assert posts.profile.to_pylist() == ["Tulsa, OK"] * 3
    assert x.connects[0][1] == api.FIELDS


def test_rules_follow_the_watchlist_and_other_programs_keep_theirs(x, listen, connection):
    others = [x.add_rule(f"cats{n}", tag) for n, tag in enumerate([None, "pets", "tagdrift:b"])]
    listen(watch=["tornado"])
    listen(watch=["hail", "flood"])
    edits = x.rule_edits
    listen(watch=["flood", "hail"])
    assert x.rule_edits == edits
    assert x.rules[:3] == others
    assert [rule["value"] for rule in x.rules[3:]] == ["(#flood OR #hail)"]


def test_other_programs_posts_are_paid_for_but_not_counted(x, listen, connection):
    cats, twin = x.add_rule("cats", "pets"), x.add_rule("(#tornado)", "storms")
    listen([x.line(1, [cats]), x.line(2, [twin]), x.line(3, [cats, twin])])
    assert post_ids(connection) == [2, 3]
    assert account(connection).spent == 3 * POST_AND_AUTHOR
    assert x.rules == [cats, twin]


def test_a_rule_that_x_refuses_stops_the_listener(x, listen):
    listen(x_filter="has:nonsense", ending="X refused a rule.*UnprocessableEntity")
    assert not x.connects


@pytest.mark.parametrize("status", [302, 400, 403])
def test_a_refusal_is_not_retried(x, listen, status):
    x.headers = {"Location": x.url}
    listen(status, [1], ending=f"X answered {status}")
    assert len(x.connects) == 1


def test_a_wrong_token_is_named_but_not_shown(listen):
    message = listen(x_token="not-the-token", ending="check x_token")
    assert "not-the-token" not in message


def test_waits_follow_the_kind_of_failure(x, listen):
    listen([1], [], [DISCONNECT], 503, 503, 429, 429, [2, DISCONNECT], 503)
    assert x.waits_s() == [0, 0.25, 0.5, 5, 10, 60, 120, 0, 5]


def test_credit_that_runs_out_for_a_while_is_waited_for(x, listen, connection):
    listen(402, 402, [1])
    assert x.waits_s() == [5, 10, 0]
    assert post_ids(connection) == [1]


def test_too_many_connections_inside_a_stream_is_a_rate_limit_and_a_gap(x, listen, connection):
    refusal = b'{"title":"ConnectionException","connection_issue":"TooManyConnections"}\r\n'
    listen([refusal], [refusal], [KEEP_ALIVE])
    assert x.waits_s() == [60, 120, 0]
    assert on_topic(connection)[0] == []
    assert lost_minutes(connection) == set(range(-720, 3))


def test_a_rate_limit_is_waited_out(x, listen):
    x.headers = {"x-rate-limit-reset": str(NOON_MS // 1000 + 400)}
    listen(429)
    assert x.waits_s() == [400]


def test_at_most_fifty_connects_in_fifteen_minutes_even_across_restarts(x, listen):
    listen(*[[KEEP_ALIVE]] * 29)
    listen(*[[KEEP_ALIVE]] * 20)
    assert x.waits_s() == [0] * 49 + [900]


def test_silence_beyond_the_keep_alive_reconnects(x, listen, connection, monkeypatch):
    monkeypatch.setattr(api, "SILENCE_S", 0.5)
    listen([1, lambda: wait_until(lambda: len(x.connects) > 1), 99], [2])
    assert post_ids(connection) == [1, 2]


def test_odd_lines_are_passed_on_and_an_endless_one_is_hung_up_on(listen, connection):
    odd = [b'{"new_kind":1}', b"\xff{", b'{"data":{"id":"5"},"errors":[{"title":"Not Found"}]}']
    listen([b"\r\n".join([*odd, b""]), b"x" * 2_000_000], [KEEP_ALIVE])
    assert sorted(on_topic(connection)[0]) == sorted(odd)


def test_the_time_before_the_first_start_and_an_outage_are_gaps(listen, connection):
    listen([1], 429, 429, 429, 429, [2])
    assert lost_minutes(connection) == set(range(-720, 1 + 2 + 4 + 8))


def test_time_not_running_is_a_gap_and_time_connected_is_not(x, listen, connection):
    def an_hour_passes():
        spent(connection, 1)()
        x.clock.time_ms += 60 * MINUTE_MS

    listen([1, an_hour_passes, KEEP_ALIVE])
    x.clock.time_ms += 30 * MINUTE_MS
    listen([2])
    assert lost_minutes(connection) == {*range(-720, 0), *range(60, 90)}


def test_a_hashtag_added_at_noon_has_missed_the_morning(x, listen, connection):
    listen([1], watch=["tornado", "hail"])
    listen([2], watch=["tornado"])
    assert on_topic(connection)[1] == [(MIDNIGHT_MS, NOON_MS)]
    listen([3], watch=["tornado", "flood"])
    assert on_topic(connection)[1] == [(MIDNIGHT_MS, NOON_MS)] * 2


def test_backfill_shortens_the_gap(x, listen, connection):
    listen([1])
    x.clock.time_ms += 12 * MINUTE_MS
    listen([2], x_backfill=True)
    assert x.connects[2][1]["backfill_minutes"] == "5"
    assert lost_minutes(connection) == set(range(-720, 7))


def test_the_budget_survives_a_restart_and_stops_the_stream_until_midnight(x, listen, connection):
    x.clock.time_ms += 1234  # so that the pieces of the gap meet inside minutes
    listen([1, 2], x_daily_budget=14)
    listen([3, lambda: wait_until(lambda: len(x.connects) > 3), 99], [4], x_daily_budget=14)
    assert post_ids(connection) == [1, 2, 3, 4]
    assert x.connects[3][0] == MIDNIGHT_MS + DAY_MS
    assert lost_minutes(connection) == {*range(-720, 0), *range(1, 720)}
    assert account(connection).spent == POST_AND_AUTHOR


def test_the_budget_holds_if_x_bills_all_that_comes_with_a_post(x, listen, connection):
    def dearest(post_id):
        post = json.loads(x.line(post_id))
        post["includes"] |= {"places": [{"id": "p"}], "posts": [{"id": "8"}, {"id": "9"}]}
        return json.dumps(post).encode() + b"\r\n"

    def hung_up():
        wait_until(lambda: len(x.connects) > 1)

    listen([dearest(1), dearest(2), dearest(3), hung_up], x_daily_budget=20)  # $0.09 of $0.10
    assert post_ids(connection) == [1, 2, 3]
    assert x.connects[1][0] == MIDNIGHT_MS + DAY_MS


def test_a_newer_listener_takes_over(listen, connection):
    def second_listener():
        AccountBook(connect(connection), connection.namespace)

    listen([1, second_listener, 2], ending="has taken over")


def test_with_kafka_stuck_it_hangs_up_and_later_delivers_every_post(
    x, listen, connection, kafka, monkeypatch, caplog
):
    def stall_kafka():
        spent(connection, 1)()
        kafka.process.send_signal(signal.SIGSTOP)

    def patience_runs_out():
        spent(connection, 2)()
        x.clock.time_ms += 2 * MINUTE_MS

    def revive_kafka():
        wait_until(lambda: caplog.text.count("Kafka is not taking posts") > 1)
        assert len(x.connects) == 1
        kafka.process.send_signal(signal.SIGCONT)

    monkeypatch.setattr(listener, "KAFKA_PATIENCE_MS", 500)
    try:
        listen([1, stall_kafka, 2, patience_runs_out, 3, revive_kafka], [4])
    finally:
        kafka.process.send_signal(signal.SIGCONT)
    assert post_ids(connection) == [1, 2, 3, 4]


def test_posts_that_kafka_never_took_are_reported_and_become_a_gap(
    x, listen, connection, kafka, monkeypatch
):
    def stall_kafka():
        wait_until(lambda: post_ids(connection))
        kafka.process.send_signal(signal.SIGSTOP)
        x.clock.time_ms += 2 * MINUTE_MS

    def stop_the_listener():
        spent(connection, 3)()
        AccountBook(connect(connection), connection.namespace)

    monkeypatch.setattr(listener, "LAST_FLUSH_S", 0.1)
    try:
        listen([1, stall_kafka, 2, 3, stop_the_listener, KEEP_ALIVE], ending="2 posts did not")
    finally:
        kafka.process.send_signal(signal.SIGCONT)
    listen([4])
    assert {0, 1} <= lost_minutes(connection)


def test_posts_that_the_producer_gave_up_on_are_sent_again(connection, kafka):
    topic = broker.ensure_topics(connection).posts
    impatient = {"request_timeout_ms": 300, "delivery_timeout_ms": 500, "max_block_ms": 5000}
    with closing(broker.producer(connection, **impatient)) as producer:
        outbox = Outbox(producer, topic)
        outbox.add([b"first"], 1)
        wait_until(lambda: outbox.settle() or outbox.delivered_ms)
        kafka.process.send_signal(signal.SIGSTOP)
        try:
            for number in range(2, 12):
                outbox.add([b"%d" % number], number)
                time.sleep(0.05)
            wait_until(lambda: outbox.settle() or "Timeout" in outbox.last_error)
            assert outbox.delivered_ms == 1
        finally:
            kafka.process.send_signal(signal.SIGCONT)
        wait_until(lambda: outbox.settle() or outbox.delivered_ms == 11)
    assert set(on_topic(connection)[0]) == {b"first", *(b"%d" % n for n in range(2, 12))}


def test_with_redis_down_it_hangs_up_and_forgets_no_spending(
    x, listen, connection, redis_server, caplog
):
    def restart_empty():
        wait_until(lambda: "cannot reach Redis" in caplog.text)
        redis_server.start()

    listen([1, spent(connection, 1), redis_server.kill, 2, restart_empty], [3])
    assert post_ids(connection) == [1, 2, 3]
    assert account(connection).spent == 3 * POST_AND_AUTHOR


@pytest.mark.parametrize("fault", REDIS_FAULTS)
def test_it_waits_out_a_redis_that_takes_no_writes(listen, connection, redis_server, caplog, fault):
    with ExitStack() as broken:

        def break_redis():
            broken.enter_context(REDIS_FAULTS[fault](redis_server))

        def mend_redis():
            wait_until(lambda: "not listening" in caplog.text)
            broken.close()

        listen([1, spent(connection, 1), break_redis, 2, mend_redis], [3])
    assert post_ids(connection) == [1, 2, 3]
    assert account(connection).spent == 3 * POST_AND_AUTHOR


def test_the_command_logs_json_without_the_token_and_stops_on_sigterm(x, connection):
    def until_stopped():
        while process.poll() is None:
            time.sleep(0.05)

    x.script.append([1, until_stopped])
    flags = ["--x-url", x.url, "--watch", "tornado", "--log-level", "debug"]
    flags += ["--kafka", connection.kafka, "--redis", connection.redis, "--partitions", "2"]
    process = subprocess.Popen(
        [sys.executable, "-m", "tagdrift", "listen", "x", *flags],
        env=os.environ | {"TAGDRIFT_X_TOKEN": TOKEN, "TAGDRIFT_NAMESPACE": connection.namespace},
        stderr=subprocess.PIPE,
        text=True,
    )
    try:
        wait_until(lambda: (found := account(connection)) and found.spent)
    finally:
        process.terminate()
    log = process.communicate()[1]
    assert process.returncode == 0, log
    assert "connected to X" in [json.loads(line)["message"] for line in log.splitlines()]
    assert TOKEN not in log
    assert post_ids(connection) == [1]
