"""Lag and health against real servers, with no worker: the tests move the state by hand."""

import json
import signal
import threading
import time
import urllib.error
import urllib.request
from contextlib import ExitStack, closing, suppress

import pytest
from click.testing import CliRunner
from kafka import OffsetAndMetadata, TopicPartition
from msgspec.structs import replace
from prometheus_client.parser import text_string_to_metric_families
from redis import ResponseError

from tagdrift import broker
from tagdrift.cli import tagdrift
from tagdrift.monitor import backlog, stored
from tagdrift.monitor import watch as watching
from tagdrift.monitor.destinations import Note, group_of
from tagdrift.monitor.metrics import exposition
from tagdrift.monitor.probe import Probe
from tagdrift.monitor.watch import Watch
from tagdrift.pipeline.store import Writes
from tagdrift.settings.monitoring import Monitoring
from tagdrift.store import progress
from tagdrift.store.connect import connect
from tagdrift.store.slots import Slots
from tests.monitor.redis_faults import REDIS_FAULTS, demoted, full
from tests.servers.process import free_port, wait_until

HOUR_MS = 3_600_000


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(watching, "FRESH_S", 0)
    monkeypatch.setattr(stored, "_WORKERS_RETRY_S", 0)


@pytest.fixture
def topics(connection):
    return broker.ensure_topics(connection)


@pytest.fixture
def workers(connection, topics):
    """A member of each stage's group that does no work. Close one to stop it."""
    groups = {"ingest": topics.ingest_group, "score": topics.score_group}
    with ExitStack() as running:
        members = {}
        for stage, group in groups.items():
            member = members[stage] = broker.consumer(connection, group_id=group)
            running.callback(member.close)
            member.partitions_for_topic(topics.closed)
            member.subscribe([topics.closed])
            wait_until(lambda member=member: member.poll(200) or member.assignment())
        yield members


@pytest.fixture
def watch(connection):
    with closing(Watch(connection, Monitoring())) as watch:
        yield watch


@pytest.fixture
def an_hour_later(monkeypatch):
    now_ms = watching._now_ms
    monkeypatch.setattr(watching, "_now_ms", lambda: now_ms() + HOUR_MS)
    return now_ms() + HOUR_MS


def send(connection, topic, count, partition=0, value=b"{}", **options):
    """The broker's time for each record."""
    with closing(broker.producer(connection, **options)) as producer:
        sent = [producer.send(topic, value, partition=partition) for _ in range(count)]
        return [future.get(30).timestamp for future in sent]


def advance(connection, offset, progress_ms, **fields):
    slots = Slots(connect(connection), connection.namespace)
    progress.join(slots, 0)
    after = progress.Progress(offset=offset, progress_ms=progress_ms, **fields)
    assert progress.advance(slots, 0, progress.standings(slots, [0])[0].stored, after, Writes())


def flags(connection):
    return [f"--{name}={getattr(connection, name)}" for name in ("namespace", "kafka", "redis")]


def samples(status):
    families = text_string_to_metric_families(exposition(status).decode())
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


def test_an_idle_namespace_is_healthy_however_long_it_is_idle(
    connection, topics, workers, watch, an_hour_later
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


@pytest.mark.parametrize("codec", ["gzip", "snappy", "lz4", "zstd"])
def test_lag_is_read_whatever_the_producers_codec(connection, topics, watch, codec):
    send(connection, topics.posts, 5, value=b" " * 1000, compression_type=codec)
    assert watch.status().lag["ingest"][0].records == 5


def test_an_offset_into_a_deleted_topic_counts_for_nothing(connection, topics, watch):
    send(connection, topics.posts, 5)
    advance(connection, 4, progress_ms=1, topic_id="an earlier life")
    assert watch.status().lag["ingest"][0].records == 5
    with closing(broker.TopicWatch(connection)) as metadata:
        advance(connection, 4, progress_ms=1, topic_id=metadata.posts().id)
    assert watch.status().lag["ingest"][0].records == 1


def test_a_stopped_worker_gets_one_true_account(connection, topics, workers, watch, an_hour_later):
    send(connection, topics.posts, 1032)
    workers["ingest"].close()
    status = watch.status()
    assert (status.headline, status.causes) == ("Ingest is down", ["ingest_down"])
    assert "1,032 records" in status.problems[0]
    assert "1,032 records" in status.day.open.text
    workers["score"].close()
    assert watch.status().causes == ["ingest_down", "score_down"]


def test_lost_records_are_counted_before_and_after_ingest_finds_them_missing(
    connection, topics, workers, watch
):
    send(connection, topics.posts, 30)
    advance(connection, 5, progress_ms=1)
    with closing(broker.admin(connection)) as admin:
        admin.delete_records({TopicPartition(topics.posts, 0): 27})
    before = watch.status()
    advance(connection, 27, before.time_ms, lost_ms=before.time_ms, counts={"lost_offsets": 22})
    for status in (before, watch.status()):
        assert (status.healthy, status.headline) == (False, "22 records lost")
        assert samples(status)["tagdrift_lost_records_total",] == 22


def test_recent_dead_letters_are_grouped_by_cause(connection, topics, watch):
    def letter(detail):
        return json.dumps({"reason": "unreadable", "partition": 0, "offset": 7, "detail": detail})

    for count, detail in [
        (50, "long ago"),
        (699, "bad byte 3"),
        (300, "no time"),
        (1, "bad byte 9"),
    ]:
        send(connection, topics.dead_letters, count, value=letter(detail).encode())
        causes = watch.status().recent_dead_letters
    assert [(c.count, c.detail) for c in causes] == [(700, "bad byte 9"), (300, "no time")]
    printed = CliRunner().invoke(tagdrift, ["dead-letters", *flags(connection)]).output.splitlines()
    assert (len(printed), printed[-1]) == (1050, letter("bad byte 9"))


def test_a_destination_is_stalled_when_alerts_wait_and_it_does_not_move(
    connection, topics, workers, watch, an_hour_later
):
    def commit(offset, time_ms):
        with closing(broker.consumer(connection, group_id=group_of(connection, "team"))) as client:
            place = OffsetAndMetadata(offset, Note(time_ms, "").encode(), -1)
            client.commit({TopicPartition(topics.alerts, 0): place})

    send(connection, topics.alerts, 5)
    commit(2, time_ms=1)
    status = watch.status()
    assert [(d.name, d.running, d.records) for d in status.destinations] == [("team", False, 3)]
    assert status.causes == ["notify_stalled"]
    commit(3, an_hour_later)
    assert watch.status().healthy


@pytest.mark.parametrize(
    ("fault", "cause", "words"),
    [
        ("OOM", "redis_full", "is full"),
        ("READONLY", "redis_read_only", "replica"),
        ("NOREPLICAS", "redis_refusing", "NOREPLICAS"),
        ("MISCONF", "redis_refusing", "MISCONF"),
        ("BUSY", "redis_refusing", "BUSY"),
    ],
)
def test_a_redis_that_takes_no_writes_is_the_cause_and_not_a_stall(
    connection, topics, workers, watch, redis_server, an_hour_later, fault, cause, words
):
    assert watch.status().healthy
    send(connection, topics.posts, 1)
    with REDIS_FAULTS[fault](redis_server):
        status = watch.status()
    assert status.causes == [cause]
    assert words in status.problems[0]
    assert watch.status().causes == ["ingest_stalled"]


def test_one_full_node_of_a_cluster_is_a_full_redis(connection, workers, redis_cluster):
    with closing(Watch(replace(connection, redis=redis_cluster.url), Monitoring())) as watch:
        assert watch.status().healthy
        with full(redis_cluster.holder(f"{connection.namespace}:{{main}}")):
            assert watch.status().causes == ["redis_full"]


def test_a_hanging_redis_is_named(topics, workers, watch, redis_server, monkeypatch):
    monkeypatch.setattr(stored, "TIMEOUT_S", 0.5)
    wait_until(lambda: watch.status().healthy)
    redis_server.process.send_signal(signal.SIGSTOP)
    try:
        assert [watch.status().headline for _ in "12"] == ["Redis is not answering"] * 2
    finally:
        redis_server.process.send_signal(signal.SIGCONT)
    wait_until(lambda: watch.status().healthy)


def test_a_refused_command_is_named_whether_we_or_only_the_workers_send_it(
    connection, topics, workers, watch, redis_server, an_hour_later, monkeypatch
):
    def a_worker_tries_again(_seconds):
        with suppress(ResponseError):
            client.append("chunk", "")

    client = redis_server.client()
    send(connection, topics.posts, 1)
    monkeypatch.setattr(stored, "sleep", a_worker_tries_again)
    for command in ("append", "hkeys"):
        client.execute_command("ACL SETUSER default", f"-{command}")
        try:
            status = watch.status()
        finally:
            client.execute_command("ACL SETUSER default", "+@all")
        assert status.causes == ["redis_refusing"]
        assert command in status.problems[0].lower()


def test_old_backlog_fails_health_only_without_progress(
    connection, topics, workers, watch, an_hour_later
):
    send(connection, topics.posts, 5)
    status = watch.status()
    assert (status.stalled_partitions("ingest"), status.causes) == ([0], ["ingest_stalled"])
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
    assert status.causes[0] == "redis_down"
    assert "hunter2" not in status.problems[0]
    found = samples(status)
    assert found["tagdrift_lag_records", "0", "ingest"] == 5
    assert found["tagdrift_dependency_up", "redis"] == 0
    assert ("tagdrift_alerts_total",) not in found


def test_a_frozen_broker_is_a_problem_and_the_watch_recovers(
    topics, workers, watch, kafka, monkeypatch
):
    monkeypatch.setattr(backlog, "TIMEOUT_MS", 1500)
    monkeypatch.setattr(broker.clients, "CONNECT_TIMEOUT_S", 1)
    threads = threading.active_count()
    wait_until(lambda: watch.status().healthy)
    kafka.process.send_signal(signal.SIGSTOP)
    try:
        statuses = [watch.status(), watch.status()]
    finally:
        kafka.process.send_signal(signal.SIGCONT)
    assert all(s.lag is None and s.stored and s.causes == ["kafka_down"] for s in statuses)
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
        with full(redis_server):
            assert probe.problem() is None


def test_an_idle_scorer_is_not_healthy_on_a_demoted_redis(connection, topics, redis_server):
    with Probe(connection, Monitoring(), "score") as probe:
        assert probe.problem() is None
        with demoted(redis_server):
            assert "replica" in probe.problem()
        assert probe.problem() is None


def test_the_command_prints_the_snapshot_and_exits_by_health(connection, request):
    command = ["status", *flags(connection)]
    assert "has no posts topic" in str(CliRunner().invoke(tagdrift, command).exception)
    request.getfixturevalue("workers")
    send(connection, broker.Topics(connection.namespace).posts, 1234)
    shown = CliRunner().invoke(tagdrift, command)
    assert shown.exit_code == 0
    assert "1,234" in shown.output
    snapshot = json.loads(CliRunner().invoke(tagdrift, [*command, "--json"]).output)
    assert snapshot["lag"]["ingest"][0]["records"] == 1234
