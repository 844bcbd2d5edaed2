"""Every client against servers that demand TLS and a password."""

import threading
from contextlib import closing

import pytest
from msgspec.structs import replace

from tagdrift import broker
from tagdrift.errors import TagdriftError, UnavailableError
from tagdrift.settings.connection import Connection
from tagdrift.store.connect import connect
from tests.servers.process import free_port, wait_until

WRONG = "not-the-password"


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(broker.clients, "CONNECT_TIMEOUT_S", 1.5)


@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-512"])
def test_admin_producer_and_consumer_all_log_in(secure_connection, mechanism):
    connection = replace(secure_connection, kafka_mechanism=mechanism)
    topic = broker.ensure_topics(connection).posts
    with closing(broker.producer(connection)) as producer:
        producer.send(topic, b"hello").get(30)
    with closing(broker.consumer(connection, topic, consumer_timeout_ms=20_000)) as consumer:
        assert next(consumer).value == b"hello"


@pytest.mark.parametrize("client", [broker.admin, broker.producer, broker.consumer])
def test_a_wrong_kafka_password_is_named_and_leaves_no_thread(secure_connection, client, impatient):
    threads = set(threading.enumerate())
    with pytest.raises(TagdriftError, match=r"check .*kafka_password") as caught:
        client(replace(secure_connection, kafka_password=WRONG))
    assert WRONG not in str(caught.value)
    wait_until(lambda: set(threading.enumerate()) <= threads, 5, "the client's thread to end")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"kafka_ca_file": ""}, "certificate verify failed"),
        ({"kafka_ca_file": "missing.pem"}, "bad setting kafka_ca_file"),
        ({"kafka_cert_file": __file__}, "bad setting kafka_cert_file"),
        ({"kafka_ca_file": "", "kafka_tls": False}, "check kafka_tls"),
    ],
)
def test_kafka_that_is_set_up_wrongly_says_why(secure_connection, change, cause, impatient):
    with pytest.raises(TagdriftError, match=cause):
        broker.admin(replace(secure_connection, **change))


def test_a_certificate_for_another_host_is_refused(secure_connection):
    renamed = {
        name: getattr(secure_connection, name).replace("127.0.0.1", "localhost")
        for name in ("kafka", "redis")
    }
    for client in (broker.admin, connect):
        with pytest.raises(UnavailableError, match="Hostname mismatch"):
            client(replace(secure_connection, **renamed))


def test_redis_takes_its_password_from_the_setting_or_the_url(secure_connection):
    in_url = secure_connection.redis.replace("//", f"//:{secure_connection.redis_password}@")
    assert connect(secure_connection).ping()
    assert connect(replace(secure_connection, redis=in_url, redis_password="")).ping()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"redis_password": WRONG}, "refused the password"),
        ({"redis_password": ""}, "refused the password, or needs one"),
        ({"redis_ca_file": ""}, "certificate verify failed"),
        ({"redis_ca_file": "missing.pem"}, "bad setting redis_ca_file"),
    ],
)
def test_redis_that_is_set_up_wrongly_says_why(secure_connection, change, cause):
    with pytest.raises(TagdriftError, match=cause) as caught:
        connect(replace(secure_connection, **change))
    assert WRONG not in str(caught.value)


@pytest.mark.parametrize("client", [broker.ensure_topics, broker.producer, connect])
def test_a_server_that_is_not_there_gives_one_line(client):
    address = f"127.0.0.1:{free_port()}"
    with pytest.raises(UnavailableError, match=rf"^cannot reach \w+ at {address}: .*$") as caught:
        client(Connection(kafka=address, redis=f"redis://user:{WRONG}@{address}"))
    assert WRONG not in str(caught.value)


def test_one_live_broker_of_several_is_enough(connection):
    several = replace(connection, kafka=f"127.0.0.1:{free_port()}, {connection.kafka}")
    assert broker.ensure_topics(several).posts == f"{connection.namespace}.posts"


@pytest.mark.parametrize(
    "settings",
    [
        {"namespace": "a:b"},
        {"kafka": f"user:{WRONG}@broker:9092"},
        {"kafka": "broker"},
        {"kafka_username": "alone"},
        {"redis": f"redis://:{WRONG}/x@host:6379"},
        {"redis": f"host:6379,password={WRONG}"},
        {"redis_ca_file": "ca.pem"},
    ],
)
def test_a_bad_setting_is_refused_by_name_and_not_repeated(settings):
    with pytest.raises(ValueError, match=f"^{min(settings)}: ") as caught:
        Connection(**settings)
    assert WRONG not in str(caught.value)
