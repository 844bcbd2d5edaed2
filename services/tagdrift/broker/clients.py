"""kafka-python's three clients, with safe defaults. Keywords override those defaults."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, errors
from kafka.net import KafkaNetClient

from tagdrift.broker.security import client_security, tls_context
from tagdrift.errors import TagdriftError, UnavailableError
from tagdrift.settings.connection import Connection

CONNECT_TIMEOUT_S = 5


def producer(connection: Connection, **options: Any) -> KafkaProducer:
    """Idempotent, acknowledged by all replicas, and compressed."""
    defaults = {
        "compression_type": "lz4",
        "linger_ms": 20,
        "batch_size": 256 * 1024,
        "allow_auto_create_topics": False,
    }
    return _open(KafkaProducer, connection, defaults | options)


def consumer(connection: Connection, *topics: str, **options: Any) -> KafkaConsumer:
    """Reads committed records only, from the start, and commits nothing by itself."""
    defaults = {
        "isolation_level": "read_committed",
        "auto_offset_reset": "earliest",
        "enable_auto_commit": False,
        "allow_auto_create_topics": False,
        "metrics_enabled": False,
    }
    return _open(KafkaConsumer, connection, defaults | options, *topics)


def admin(connection: Connection, **options: Any) -> KafkaAdminClient:
    return _open(KafkaAdminClient, connection, options)


@contextmanager
def reaching_kafka(connection: Connection) -> Iterator[None]:
    """Turns Kafka's errors into ours: `UnavailableError` where waiting may help."""
    where = f"Kafka at {connection.kafka}"
    try:
        yield
    except errors.SaslAuthenticationFailedError:
        raise TagdriftError(f"{where} refused kafka_username and kafka_password") from None
    except errors.KafkaError as error:
        cause = " ".join(str(error).split())
        if error.retriable or isinstance(error, errors.KafkaTimeoutError):
            raise UnavailableError(f"{where} is not answering: {cause}") from None
        raise TagdriftError(f"{where} refused: {cause}") from None


def _open(kind: Any, connection: Connection, options: dict[str, Any], *topics: str) -> Any:
    _knock(connection)
    shared = {
        "bootstrap_servers": connection.brokers(),
        "client_id": connection.namespace,
        "bootstrap_timeout_ms": CONNECT_TIMEOUT_S * 1000,
        "reconnect_backoff_max_ms": 2000,
        **client_security(connection),
    }
    networks: list[KafkaNetClient] = []

    def network(**config: Any) -> KafkaNetClient:
        networks.append(KafkaNetClient(**config))
        return networks[-1]

    with reaching_kafka(connection):
        try:
            return kind(*topics, kafka_client=network, **shared | options)
        except errors.KafkaError as error:
            for abandoned in networks:  # a constructor that fails leaves its thread running
                abandoned.close()
            if not isinstance(error, errors.KafkaTimeoutError):
                raise
    # kafka-python retries a refused login until it is a timeout like any other.
    raise UnavailableError(
        f"Kafka at {connection.kafka} takes connections but does not serve us; if it is up, "
        "check kafka_tls, kafka_username, kafka_password and kafka_mechanism"
    )


def _knock(connection: Connection) -> None:
    """Fail at once, and with the cause, where kafka-python would retry and then hide it."""
    context = tls_context(connection)
    for broker in connection.brokers():
        host, _, port = broker.rpartition(":")
        host = host.strip("[]")
        try:
            with socket.create_connection((host, int(port)), CONNECT_TIMEOUT_S) as plain:
                if context:
                    context.wrap_socket(plain, server_hostname=host).close()
            return
        except OSError as error:
            cause = error.strerror or str(error)
    raise UnavailableError(f"cannot reach Kafka at {connection.kafka}: {cause}")
