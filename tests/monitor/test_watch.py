"""Lag and health against real servers, with no worker: the tests move the ledger by hand."""

import json
import signal
import threading
import time
import urllib.error
import urllib.request
from contextlib import closing

import pytest
from click.testing import CliRunner
from kafka import TopicPartition
from msgspec.structs import replace
from prometheus_client.parser import text_string_to_metric_families

from tagdrift import broker
from tagdrift.cli import tagdrift
from tagdrift.monitor import backlog
from tagdrift.monitor import watch as watching
from tagdrift.monitor.metrics import exposition
from tagdrift.monitor.probe import Probe
from tagdrift.monitor.watch import Watch
from tagdrift.pipeline import Writes
from tagdrift.settings.monitoring import Monitoring
from tagdrift.store.connect import connect
from tagdrift.store.ledger import Ledger, Progress
from tagdrift.store.redis import RedisStore
from tests.servers.process import free_port, wait_until

HOUR_MS = 3_600_000


@pytest.fixture(autouse=True)
def never_cached(monkeypatch):
    monkeypatch.setattr(watching, "FRESH_S", 0)


@pytest.fixture
def topics(connection):
    return broker.ensure_topics(connection)


@pytest.fixture
def watch(connection):
    with closing(Watch(connection, Monitoring())) as watch:
        yield watch


@pytest.fixture
def an_hour_later(monkeypatch):
    now_ms = watching._now_ms
    monkeypatch.setattr(watching, "_now_ms", lambda: now_ms() + HOUR_MS)
    return now_ms() + HOUR_MS


def send(connection, topic, count, partition=0):
    """The broker's time for each record."""
    with closing(broker.producer(connection)) as producer:
        sent = [producer.send(topic, b"{}", partition=partition) for _ in range(count)]
        return [future.get(30).timestamp for future in sent]


def advance(connection, offset, progress_ms, partition=0):
    ledger = Ledger(RedisStore(connect(connection), connection.namespace))
    after = Progress(offset=offset, progress_ms=progress_ms)
    assert ledger.advance(partition, ledger.progress(partition), after, Writes(), {})


def samples(status):
    families = text_string_to_metric_families(exposition(status).decode())
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


def test_an_idle_namespace_is_healthy_however_long_it_is_idle(
    connection, topics, watch, an_hour_later
):
    send(connection, topics.posts, 3)
    advance(connection, 3, progress_ms=1)
    status = watch.status()
    assert status.healthy
    assert [(lag.records, lag.seconds) for lag in status.lag["ingest"]] == [(0, 0), (0, 0)]


def test_lag_is_the_count_of_unread_records_and_the_age_of_the_first(connection, topics, watch):
    send(connection, topics.posts, 2)
    first_ms = send(connection, topics.posts, 5)[0]
    send(connection, topics.posts, 1, partition=1)
    advance(connection, 2, progress_ms=1)
    for status in (watch.status(), watch.status()):
        assert [lag.records for lag in status.lag["ingest"]] == [5, 1]
        assert status.lag["ingest"][0].seconds == (status.time_ms - first_ms) / 1000
        assert status.healthy


def test_old_backlog_fails_health_only_without_progress(connection, topics, watch, an_hour_later):
    send(connection, topics.posts, 5)
    send(connection, topics.closed, 1, partition=3)
    status = watch.status()
    assert (status.stalled_partitions("ingest"), status.stalled_partitions("score")) == ([0], [3])
    assert not status.healthy
    assert samples(status)["tagdrift_stalled", "ingest"] == 1
    advance(connection, 1, progress_ms=an_hour_later)
    assert watch.status().stalled_partitions("ingest") == []


def test_offsets_that_hold_no_post_are_no_backlog(connection, topics, watch, an_hour_later):
    with closing(broker.producer(connection, transactional_id=connection.namespace)) as producer:
        producer.init_transactions()
        for finish in (producer.commit_transaction, producer.abort_transaction):
            producer.begin_transaction()
            producer.send(topics.posts, b"{}", partition=0).get(30)
            finish()
    send(connection, topics.posts, 4, partition=1)
    with closing(broker.admin(connection)) as admin:
        admin.delete_records({TopicPartition(topics.posts, 1): 3})
    advance(connection, 1, progress_ms=1)
    assert [lag.records for lag in watch.status().lag["ingest"]] == [0, 1]


def test_with_redis_down_lag_is_still_exported_and_counters_are_not_zeroed(
    connection, topics, an_hour_later
):
    send(connection, topics.posts, 5)
    without_redis = replace(connection, redis=f"redis://:hunter2@127.0.0.1:{free_port()}")
    with closing(Watch(without_redis, Monitoring())) as watch:
        status = watch.status()
    assert len(status.problems) == 1
    assert "hunter2" not in status.problems[0]
    found = samples(status)
    assert found["tagdrift_lag_records", "0", "ingest"] == 5
    assert found["tagdrift_dependency_up", "redis"] == 0
    assert ("tagdrift_alerts_total",) not in found


def test_a_frozen_broker_is_a_problem_and_the_watch_recovers(topics, watch, kafka, monkeypatch):
    monkeypatch.setattr(backlog, "TIMEOUT_MS", 1500)
    monkeypatch.setattr(broker.clients, "CONNECT_TIMEOUT_S", 1)
    threads = threading.active_count()
    wait_until(lambda: watch.status().healthy)
    kafka.process.send_signal(signal.SIGSTOP)
    try:
        statuses = [watch.status(), watch.status()]
    finally:
        kafka.process.send_signal(signal.SIGCONT)
    assert all(s.lag is None and s.stored and "Kafka at" in s.problems[0] for s in statuses)
    wait_until(lambda: watch.status().healthy)
    watch.close()
    wait_until(lambda: threading.active_count() <= threads, 5, "the clients' threads to end")


def test_a_worker_answers_only_for_its_own_partitions(connection, topics, an_hour_later):
    def health():
        try:
            return urllib.request.urlopen(f"http://127.0.0.1:{port}/healthz").status
        except urllib.error.HTTPError as error:
            return error.code

    port = free_port()
    send(connection, topics.posts, 1, partition=1)
    with Probe(connection, Monitoring(probe_port=port, stall_s=0.05), "ingest") as probe:
        for owned, expected in [([0], 200), ([0, 1], 503), ([], 503)]:
            probe.owns(owned)
            time.sleep(0.1)
            assert health() == expected


def test_a_worker_is_not_blamed_for_a_backlog_it_has_just_inherited(
    connection, topics, an_hour_later
):
    send(connection, topics.posts, 1)
    with Probe(connection, Monitoring(), "ingest") as probe:
        probe.owns([0])
        assert probe.problem() is None


def test_a_worker_is_not_blamed_for_a_full_redis(connection, topics, redis_server, an_hour_later):
    send(connection, topics.posts, 1)
    with Probe(connection, Monitoring(stall_s=0.01), "ingest") as probe:
        wait_until(probe.problem)
        redis_server.client().config_set("maxmemory", 1)
        try:
            assert probe.problem() is None
        finally:
            redis_server.client().config_set("maxmemory", 0)


def test_the_command_prints_the_snapshot_and_exits_by_health(connection):
    flags = ["status", "--namespace", connection.namespace]
    flags += ["--kafka", connection.kafka, "--redis", connection.redis]
    assert "no service has run" in str(CliRunner().invoke(tagdrift, flags).exception)
    send(connection, broker.ensure_topics(connection).posts, 1234)
    shown = CliRunner().invoke(tagdrift, flags)
    assert shown.exit_code == 0
    assert "1,234" in shown.output
    snapshot = json.loads(CliRunner().invoke(tagdrift, [*flags, "--json"]).output)
    assert snapshot["lag"]["ingest"][0]["records"] == 1234
