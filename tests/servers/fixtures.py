"""The pytest plugin that starts the servers, once a run and only when a test asks."""

import os
import uuid
from contextlib import contextmanager

import pytest
from msgspec.structs import replace

from tagdrift.settings.connection import Connection
from tests.servers.process import MissingProgramError


@contextmanager
def skipping_if_missing():
    """A missing program skips the test on a laptop, and fails it in CI."""
    try:
        yield
    except MissingProgramError as error:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(error))


@pytest.fixture(scope="session")
def security(tmp_path_factory):
    from tests.servers.security import Security

    return Security(tmp_path_factory.mktemp("security"))


@pytest.fixture(scope="session")
def kafka(tmp_path_factory, security):
    from tests.servers.kafka_server import KafkaServer

    folder = tmp_path_factory.mktemp("kafka")
    with skipping_if_missing(), KafkaServer(folder, security=security) as server:
        yield server


@pytest.fixture(scope="session")
def redis_server(tmp_path_factory):
    from tests.servers.redis_server import RedisServer

    with skipping_if_missing(), RedisServer(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture(scope="session")
def redis_cluster(tmp_path_factory):
    from tests.servers.redis_server import RedisCluster

    with skipping_if_missing(), RedisCluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture
def connection(kafka, redis_server):
    """A fresh namespace on the shared servers, which are restarted if a test left them down."""
    return Connection(
        namespace=f"test-{uuid.uuid4().hex[:8]}",
        kafka=kafka.start().address,
        redis=redis_server.start().url,
        partitions=2,
    )


@pytest.fixture(scope="session")
def secure_redis_server(tmp_path_factory, security):
    from tests.servers.redis_server import RedisServer

    folder = tmp_path_factory.mktemp("secure-redis")
    with skipping_if_missing(), RedisServer(folder, security=security) as server:
        yield server


@pytest.fixture
def secure_connection(connection, kafka, secure_redis_server, security):
    """A fresh namespace, reached only by TLS and with passwords."""
    return replace(
        connection,
        kafka=kafka.secure_address,
        kafka_tls=True,
        kafka_ca_file=str(security.ca_pem),
        kafka_username=security.username,
        kafka_password=security.password,
        redis=secure_redis_server.url,
        redis_password=security.password,
        redis_ca_file=str(security.ca_pem),
    )
