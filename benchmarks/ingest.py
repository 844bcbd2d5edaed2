"""Live ingest on real Kafka and Redis, in posts per CPU-second of the worker and Redis together.

Each worker first reads a warm-up. It is then paused while new posts are put on the topic, and timed
until its group has committed them; the best of three such runs counts. Linux only.
"""

import json
import re
import signal
import tempfile
import time
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from kafka.errors import BrokerResponseError

from benchmarks.harness import Row
from tagdrift.broker import admin, ensure_topics
from tagdrift.pipeline import Archive
from tagdrift.posts import decode_records
from tagdrift.settings.connection import Connection
from tagdrift.simulate import Simulation, stream
from tests.servers.kafka_server import KafkaServer
from tests.servers.redis_server import RedisServer
from tests.stream.deployment import Deployment

WARM_UP, SMALL, LARGE = 10_000, 20_000, 120_000
REPEATS = 3
PARTITIONS = 8


def run() -> Iterator[Row]:
    simulation = Simulation(
        seed=8, days=1, posts_per_day=WARM_UP + REPEATS * LARGE, tweet_bytes=1500
    )
    tweets = [line for block in stream(simulation) for line in block.splitlines()]
    [(probe, _)] = Counter(decode_records(tweets[:WARM_UP]).posts.hashtags.to_pylist()).most_common(
        1
    )
    few = tweets[: WARM_UP + REPEATS * SMALL]
    with servers() as deploy:
        ours, frame = ingest(deploy, tweets, probe)
        ours_small, small_frame = ingest(deploy, few, probe)
        hot, hot_frame = ingest(deploy, with_a_hot_hashtag(tweets), "hot")
        with deploy() as live:
            worker = live.start("quix", probe, module="benchmarks.ingest_peers")
            quix = rate(live, worker, tweets)
            worker.terminate()
            worker.wait()
            quix_frame = json.loads(worker.log.read_text().splitlines()[-1])
        with deploy() as live:
            faust = rate(live, live.start("faust", module="benchmarks.ingest_peers"), few)
            [key] = live.store.client.keys(f"{live.store.prefix}*:{probe}")
            faust_frame = live.store.client.hgetall(key)
    for own, theirs in ((frame, quix_frame), (small_frame, faust_frame)):
        assert own == {int(county): int(count) for county, count in theirs.items()}
    assert sum(hot_frame.values()) > len(tweets) / 10

    work = "Live ingest, {:,} tweets of 1.5 kB, posts per CPU-second".format
    against_quix, against_faust = f"Quix Streams {quix:,.0f}", f"idiomatic Faust {faust:,.0f}"
    yield Row(work(LARGE), f"{ours:,.0f}", against_quix, ours / quix, at_least=2)
    yield Row(work(LARGE), f"{ours:,.0f}", against_faust, ours / faust, at_least=20)
    yield Row(work(SMALL), f"{ours_small:,.0f}", against_faust, ours_small / faust, at_least=20)
    work_hot = "The same, one hashtag in half the posts"
    yield Row(work_hot, f"{hot:,.0f}", f"usual stream {ours:,.0f}", hot / ours, at_least=0.9)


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
            return Deployment(connection, Path(scratch), session_timeout_s=60, **settings)

        yield deploy


def ingest(deploy, tweets, probe):
    """Our rate, and the probe's counts by county."""
    with deploy(count="posts") as live:  # as the peers do; counting authors is the same work
        posts_per_s = rate(live, live.start("ingest"), tweets)
        assert sum(live.ledger.read().outcomes.values()) == len(tweets)
        [day] = live.store.open_days()
        counts = Archive(live.store).open_frame(probe, day).counts().tolist()
    return posts_per_s, {at: n for at, n in enumerate(counts) if n}


def redis_cpu_s(client):
    used = client.info("cpu")
    return used["used_cpu_sys"] + used["used_cpu_user"]


def rate(live, worker, tweets):
    def cpu_s():
        own_s = time.clock_gettime(~worker.pid << 3 | 2)  # what clock_getcpuclockid(pid) gives
        return own_s + redis_cpu_s(live.store.client)

    def wait_for_commit(total):
        group, committed = live.topics.ingest_group, 0
        with closing(admin(live.connection)) as client:
            while committed < total:
                assert worker.poll() is None, worker.log.read_text()
                time.sleep(0.1)
                with suppress(BrokerResponseError):  # a new broker has no coordinator yet
                    committed = sum(
                        c.offset for c in client.list_group_offsets(group)[group].values()
                    )

    produce(live, tweets[:WARM_UP])
    wait_for_commit(WARM_UP)
    size, spent_s = (len(tweets) - WARM_UP) // REPEATS, []
    for start in range(WARM_UP, len(tweets), size):
        worker.send_signal(signal.SIGSTOP)
        produce(live, tweets[start : start + size])
        before_s = cpu_s()
        worker.send_signal(signal.SIGCONT)
        wait_for_commit(start + size)
        spent_s.append(cpu_s() - before_s)
    return size / min(spent_s)


def produce(live, tweets):
    from confluent_kafka import Producer  # comes with Quix Streams

    # Uncompressed, since simulated tweets would shrink far more than real ones.
    options = {"queue.buffering.max.messages": 0, "linger.ms": 50}
    producer = Producer({"bootstrap.servers": live.connection.kafka, **options})
    for number, tweet in enumerate(tweets):
        producer.produce(live.topics.posts, tweet, b"posts", partition=number % PARTITIONS)
    assert producer.flush(120) == 0


def with_a_hot_hashtag(tweets):
    """Every other post has #hot in place of its first hashtag, or as its only one."""
    first = re.compile(rb'"hashtags":\[(?:\{"text":"[^"]*","indices":\[\d+,\d+\]\})?')
    hot = b'"hashtags":[{"text":"hot","indices":[0,4]}'
    return [first.sub(hot, tweet) if at % 2 else tweet for at, tweet in enumerate(tweets)]
