"""What the live benchmarks share: real servers, a fast producer, and a worker's CPU. Linux only."""

import tempfile
import time
import uuid
from contextlib import closing, contextmanager, suppress
from itertools import cycle
from pathlib import Path

import msgspec
from kafka.errors import BrokerResponseError

from tagdrift.broker import MARKER_KEY, TopicWatch, admin, ensure_topics
from tagdrift.settings.connection import Connection
from tagdrift.store.open_day import FEED_KEY
from tests.servers.kafka_server import KafkaServer
from tests.servers.redis_server import RedisServer
from tests.stream.deployment import Deployment

PARTITIONS = 8


@contextmanager
def servers():
    """Yields a function that makes a `Deployment` on a new namespace and an empty Redis."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        KafkaServer(Path(scratch, "kafka")) as kafka,
        RedisServer(Path(scratch, "redis")) as redis,
    ):

        def deploy(**settings):
            redis.client().flushall()
            name = uuid.uuid4().hex
            connection = Connection(
                namespace=name, kafka=kafka.address, redis=redis.url, partitions=PARTITIONS
            )
            ensure_topics(connection)
            return Deployment(connection, Path(scratch), session_timeout_s=300, **settings)

        yield deploy


def produce(live, values, partitions=None, key=FEED_KEY):
    """Uncompressed, since simulated tweets would shrink far more than real ones."""
    from confluent_kafka import Producer  # comes with Quix Streams

    options = {"queue.buffering.max.messages": 0, "linger.ms": 50}
    producer = Producer({"bootstrap.servers": live.connection.kafka, **options})
    for at, (value, to) in enumerate(
        zip(values, partitions or cycle(range(PARTITIONS)), strict=False)
    ):
        producer.produce(live.topics.posts, value, key, partition=to)
        if at % 100_000 == 99_999:
            producer.flush(120)
    assert producer.flush(120) == 0


def mark(live, marker):
    produce(live, [msgspec.json.encode(marker)] * PARTITIONS, key=MARKER_KEY)


def wait_until_read(live, worker):
    """Until the worker's group has committed all that is on the topic."""
    with closing(TopicWatch(live.connection)) as topics:
        total = sum(topics.end_offsets(PARTITIONS).values())
    group, committed = live.topics.ingest_group, 0
    with closing(admin(live.connection)) as client:
        while committed < total:
            assert worker.poll() is None, worker.log.read_text()
            time.sleep(0.1)
            with suppress(BrokerResponseError):  # a new broker has no coordinator yet
                committed = sum(c.offset for c in client.list_group_offsets(group)[group].values())


def redis_cpu_s(live):
    used = live.store.client.info("cpu")
    return used["used_cpu_sys"] + used["used_cpu_user"]


def cpu_s(live, worker):
    """Of the worker and Redis together."""
    own_s = time.clock_gettime(~worker.pid << 3 | 2)  # what clock_getcpuclockid(pid) gives
    return own_s + redis_cpu_s(live)
