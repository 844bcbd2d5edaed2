"""From a real broker to a loopback receiver."""

import json
import logging
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from tagdrift import broker, notify
from tagdrift.errors import TagdriftError
from tagdrift.notify import notifier, subscription
from tagdrift.settings.notifying import Notifying
from tagdrift.settings.stream import Membership
from tests.notify.alerts import alert, of_schema_1
from tests.notify.receivers import TOKEN, Receiver
from tests.servers.process import wait_until


@pytest.fixture(autouse=True)
def quick(monkeypatch, caplog):
    caplog.set_level(logging.INFO, "tagdrift")
    monkeypatch.setattr(notifier, "FIRST_RETRY_S", 0.01)
    monkeypatch.setattr(notifier, "_POLL_MS", 50)


@pytest.fixture
def receiver():
    with closing(Receiver().start()) as receiver:
        yield receiver


@pytest.fixture
def publish(connection):
    def send(*alerts):
        topic = broker.ensure_topics(connection).alerts
        with closing(broker.producer(connection)) as producer:
            for sent in [producer.send(topic, value) for value in alerts]:
                sent.get(30)

    return send


@pytest.fixture
def running(connection, caplog):
    @contextmanager
    def run(url, skipped=(), **settings):
        stop, settings = threading.Event(), Notifying(notify_to=url, **settings)
        caplog.clear()
        with ThreadPoolExecutor() as pool:
            outcome = pool.submit(notify.notify, connection, Membership(), settings, stop, skipped)
            try:
                wait_until(lambda: "delivering from" in caplog.text or outcome.done())
                yield outcome
            finally:
                stop.set()
        outcome.result()

    return run


def test_it_starts_from_now_and_tells_only_news_even_across_a_restart(publish, running, receiver):
    publish(alert("old", story="old"))
    with running(receiver.url()):
        publish(alert("opens"), b"\xff not an alert", alert("same"), of_schema_1(alert("v1")))
        wait_until(lambda: "v1" in receiver.ids())
    publish(alert("same-again"), alert("spreads", "Austin"))
    with running(receiver.url()):
        wait_until(lambda: "spreads" in receiver.ids())
    assert receiver.ids() == ["opens", "v1", "spreads"]
    assert receiver.taken[0].body == alert("opens")


def test_nothing_is_lost_while_the_receiver_is_down_or_says_429(publish, running, caplog):
    with closing(Receiver()) as receiver, running(receiver.url(), notify_every_alert=True):
        publish(alert("a"), alert("b"))
        try:
            wait_until(lambda: "cannot reach" in caplog.text)
            receiver.script += [(500, {}, b""), (429, {}, b'{"retry_after": 0.7}')]
        finally:
            receiver.start()
        wait_until(lambda: "b" in receiver.ids())
    assert receiver.ids() == ["a", "b"]
    assert receiver.attempts[2].time_s - receiver.attempts[1].time_s >= 0.7
    assert TOKEN not in caplog.text


def test_a_refused_alert_stops_it_and_waits_unless_it_is_skipped(
    connection, publish, running, receiver
):
    receiver.script += [(404, {}, b"no_service")] * 2
    for new in ([alert("a"), alert("b")], []):
        with (
            pytest.raises(TagdriftError, match=r"answered 404 no_service.*Alert a waits"),
            running(receiver.url(), notify_name="team") as outcome,
        ):
            publish(*new)
            outcome.exception(60)
    with running(receiver.url("slack"), ["a"], notify_name="team", notify_format="slack"):
        wait_until(receiver.ids)
    assert receiver.ids() == ["b"]
    notify.forget(connection, "team")
    with pytest.raises(TagdriftError, match="there is none"):
        notify.forget(connection, "team")


def test_a_topic_that_was_deleted_and_refilled_is_read_from_its_start(
    connection, publish, running, receiver, monkeypatch
):
    monkeypatch.setattr(subscription, "_CHECK_S", 0.2)
    monkeypatch.setattr(notifier, "KAFKA_RETRY_S", 0.1)
    with running(receiver.url(), notify_every_alert=True):
        publish(alert("a"), alert("b"))
        wait_until(lambda: "b" in receiver.ids())
        with closing(broker.admin(connection)) as admin:
            admin.delete_topics([topic := broker.Topics(connection.namespace).alerts])
            wait_until(lambda: topic not in admin.list_topics())
        publish(alert("c"), alert("d"), alert("e"))
        wait_until(lambda: "e" in receiver.ids())
    assert receiver.ids() == ["a", "b", "c", "d", "e"]


def test_a_kill_repeats_only_the_message_in_flight_and_no_log_holds_the_url(
    connection, publish, running, receiver
):
    with running(receiver.url()):
        pass
    publish(*(alert(name, story=name) for name in "abc"))
    flags = ["--kafka", connection.kafka, "--namespace", connection.namespace]
    flags += ["--session-timeout-s", "2", "--log-level", "debug"]
    command = [sys.executable, "-m", "tagdrift", "notify", "--to", receiver.url(), *flags]
    receiver.script += [(502, {}, receiver.url().encode()), lambda: None, lambda: process.kill()]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            log = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    with running(receiver.url()):
        wait_until(lambda: "c" in receiver.ids())
    assert receiver.ids() == ["a", "b", "b", "c"]
    assert "delivered alert a" in [json.loads(line)["message"] for line in log.splitlines()]
    assert "s3cr3t" not in log


def test_a_session_timeout_that_kafka_refuses_stops_it(connection, receiver):
    settings, too_short = Notifying(notify_to=receiver.url()), Membership(session_timeout_s=1)
    with pytest.raises(TagdriftError, match="bad setting session_timeout_s"):
        notify.notify(connection, too_short, settings, threading.Event())


def test_a_message_whose_commit_failed_is_not_sent_again(
    publish, running, receiver, kafka, caplog, monkeypatch
):
    monkeypatch.setattr(subscription, "_TIMEOUT_MS", 1500)
    monkeypatch.setattr(notifier, "KAFKA_RETRY_S", 0.1)
    with running(receiver.url()):
        pass
    publish(alert("a"), alert("b"))
    receiver.script.append(lambda: kafka.process.send_signal(signal.SIGSTOP))
    with running(receiver.url(), notify_every_alert=True):
        try:
            wait_until(lambda: receiver.taken and "trying again" in caplog.text)
        finally:
            kafka.process.send_signal(signal.SIGCONT)
        wait_until(lambda: "b" in receiver.ids())
    assert receiver.ids() == ["a", "b"]
