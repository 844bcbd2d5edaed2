"""Live ingest of hashtags, words and the stream, in posts per CPU-second of worker and Redis.

Each worker first reads the end of one day. It is then paused while the next day is put on the
topic, and timed until its group has committed that. Its counts of three topics are then read from
its own state, and must equal ours.
"""

import json
import re
import signal
from collections import Counter
from collections.abc import Iterator
from datetime import date

import numpy as np

from benchmarks.harness import Row
from benchmarks.live import PARTITIONS, cpu_s, produce, servers, wait_until_read
from tagdrift.content.words import find_words
from tagdrift.pipeline.topic import STREAM, Topic
from tagdrift.posts import decode_records
from tagdrift.simulate import Simulation, stream

POSTS, FEW_POSTS, WARM_UP = 80_000, 4_000, 4_000
DAYS = date(2025, 3, 3), date(2025, 3, 4)


def run() -> Iterator[Row]:
    first, tweets = two_days(POSTS)
    warm_up, few, topics = first[-WARM_UP:], tweets[:FEW_POSTS], probes(tweets)

    def ours(tweets, topics=topics):
        with deploy(count="posts") as live:  # as the peers do; counting authors is the same work
            posts_per_s = len(tweets) / timed(live, live.start("ingest"), warm_up, tweets)
            assert sum(live.state().outcomes.values()) == len(warm_up) + len(tweets)
            frames = [live.archive().open_frame(topic, DAYS[1]) for topic in topics]
            return posts_per_s, [by_leaf(frame) for frame in frames]

    def peer(name, tweets):
        with deploy() as live:
            worker = start_peer(live, name, warm_up + tweets)
            posts_per_s = len(tweets) / timed(live, worker, warm_up, tweets)
            read = quix_counts if name == "quix" else faust_counts
            return posts_per_s, read(live, worker, topics)

    with servers() as deploy:
        (rate, counts), (few_rate, few_counts) = ours(tweets), ours(few)
        hot, [hot_counts] = ours(with_a_hot_hashtag(tweets), [Topic("hashtag", "hot")])
        quix, quix_found = peer("quix", tweets)
        batched, batched_found = peer("faust-batched", tweets)
        faust, faust_found = peer("faust", few)
    assert counts == quix_found == batched_found, (counts, quix_found, batched_found)
    assert few_counts == faust_found
    assert all(counts) and hot_counts.total() > len(tweets) / 10

    work = "Live ingest of all topics, {:,} tweets of 1.5 kB, posts per CPU-second".format
    for size, own, name, theirs, target in (
        (POSTS, rate, "Quix Streams", quix, 5),
        (POSTS, rate, "Faust, batched", batched, None),
        (FEW_POSTS, few_rate, "Faust, a call for each topic", faust, None),
    ):
        yield Row(work(size), f"{own:,.0f}", f"{name} {theirs:,.0f}", own / theirs, at_least=target)
    work_hot = "The same, one hashtag in half the posts"
    yield Row(work_hot, f"{hot:,.0f}", f"usual stream {rate:,.0f}", hot / rate, at_least=0.9)


def two_days(posts):
    simulation = Simulation(
        seed=8, first_day=DAYS[0], days=2, posts_per_day=posts, tweet_bytes=1500
    )
    tweets = [line for block in stream(simulation) for line in block.splitlines()]
    return tweets[:posts], tweets[posts:]


def probes(tweets):
    """The commonest hashtag, the commonest word, and the stream."""
    posts = decode_records(tweets[:5000]).posts
    [(hashtag, _)] = Counter(posts.hashtags.to_pylist()).most_common(1)
    words, is_topic = find_words(posts.text)
    word = words.names[(np.bincount(words.numbers, minlength=len(is_topic)) * is_topic).argmax()]
    return [Topic("hashtag", hashtag), Topic("word", word.as_py()), STREAM]


def send(live, tweets):
    """By author, so that a peer's state for one partition can tell who has been counted."""
    authors = (int(re.search(rb'"user":\{"id":(\d+)', tweet)[1]) for tweet in tweets)
    produce(live, tweets, [author % PARTITIONS for author in authors])


def start_peer(live, name, tweets):
    (path := live.folder / "tweets.jsonl").write_bytes(b"\n".join(tweets))
    return live.start(name, path, module="benchmarks.ingest_peers")


def timed(live, worker, warm_up, tweets):
    send(live, warm_up)
    wait_until_read(live, worker)
    worker.send_signal(signal.SIGSTOP)
    send(live, tweets)
    before_s = cpu_s(live, worker)
    worker.send_signal(signal.SIGCONT)
    wait_until_read(live, worker)
    return cpu_s(live, worker) - before_s


def by_leaf(frame):
    return +Counter(dict(enumerate(frame.counts().tolist())))


def quix_counts(live, worker, topics):
    """A probe record has the worker print what each partition's state holds."""
    probe = json.dumps({"probe": [f"{DAYS[1]}:{t.kind}:{t.name}" for t in topics]}).encode()
    produce(live, [probe] * PARTITIONS)
    wait_until_read(live, worker)
    answers = [json.loads(line) for line in worker.log.read_text().splitlines()[-PARTITIONS:]]
    return [sum(map(Counter, map(dict, own)), Counter()) for own in zip(*answers, strict=True)]


def faust_counts(live, _worker, topics):
    keys = (f"{live.connection.namespace}:{DAYS[1]}:{t.kind}:{t.name}" for t in topics)
    hashes = map(live.store.client.hgetall, keys)
    return [Counter({int(leaf): int(n) for leaf, n in own.items()}) for own in hashes]


def with_a_hot_hashtag(tweets):
    """Every other post has #hot in place of its first hashtag, or as its only one."""
    first = re.compile(rb'"hashtags":\[(?:\{"text":"[^"]*","indices":\[\d+,\d+\]\})?')
    hot = b'"hashtags":[{"text":"hot","indices":[0,4]}'
    return [first.sub(hot, tweet) if at % 2 else tweet for at, tweet in enumerate(tweets)]
