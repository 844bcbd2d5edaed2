"""The peers of the ingest benchmarks: `python -m benchmarks.ingest_peers NAME TWEETS`.

Each counts posts by day, topic and leaf, as its own documentation advises, with tagdrift's stop
words. None keeps hours or text, or drops duplicates; one counts authors. Our geotagger is slow on
one post at a time, so they get its answers for the file TWEETS beforehand, and only look them up.
"""

import html
import json
import os
import re
import sys
import tempfile
from collections import Counter
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path

from tagdrift.content.stop_words import STOP_WORDS
from tagdrift.geo import load_geography
from tagdrift.posts import decode_records

KAFKA, REDIS, NAMESPACE = (os.getenv(f"TAGDRIFT_{n}") for n in ("KAFKA", "REDIS", "NAMESPACE"))
WORD = re.compile(r"https?:\S+|[#@]\w+|\w+…|\b([^\W\d_]{3,40})\b")
geography = load_geography("us")
leaf_of = {}


def location(tweet):
    point, place = tweet["coordinates"], tweet["place"]
    return point and tuple(point["coordinates"]), place and place["id"], tweet["user"]["location"]


def geotag(path):
    lines = Path(path).read_bytes().splitlines()
    leaves, _ = geography.geotagger().locate(decode_records(lines).posts)
    leaf_of.update(zip(map(location, map(json.loads, lines)), leaves.tolist(), strict=True))


@cache
def day_of(hour):
    return datetime.fromtimestamp((hour - geography.night_utc_hours) * 3600, UTC).date().isoformat()


def mentions(tweet):
    """The leaf of a post, and a key for each of its topics; none if it cannot be placed."""
    leaf = leaf_of[location(tweet)]
    if leaf < 0:
        return leaf, []
    day = day_of(int(tweet["timestamp_ms"]) // 3_600_000)
    tweet = tweet.get("retweeted_status") or tweet
    tweet = tweet.get("extended_tweet") or tweet
    text = html.unescape(tweet.get("full_text") or tweet["text"]).casefold()
    hashtags = {hashtag["text"].casefold() for hashtag in tweet["entities"]["hashtags"]}
    return leaf, [
        f"{day}:stream:",
        *(f"{day}:hashtag:{hashtag}" for hashtag in hashtags),
        *(f"{day}:word:{word}" for word in set(WORD.findall(text)) - STOP_WORDS if word),
    ]


def run_quix(folder, authors=False):
    from quixstreams import Application

    app = Application(
        KAFKA,
        consumer_group=f"{NAMESPACE}.ingest",
        auto_offset_reset="earliest",
        state_dir=folder,
        loglevel="WARNING",
    )

    # Counted where it arrives: `group_by` would send every topic through Kafka again.
    def count(tweet, state):
        if "probe" in tweet:
            leaves = range(geography.tree.leaf_count)
            found = [[(at, state.get(f"{key}:{at}", 0)) for at in leaves] for key in tweet["probe"]]
            print(json.dumps(found), flush=True)
            return
        leaf, keys = mentions(tweet)
        for key in keys:
            if authors:
                if state.exists(seen := f"{key}@{tweet['user']['id']}"):
                    continue
                state.set(seen, 1)
            state.set(f"{key}:{leaf}", state.get(f"{key}:{leaf}", 0) + 1)

    app.dataframe(app.topic(f"{NAMESPACE}.posts")).update(count, stateful=True)
    app.run()


def run_faust(folder, batched=False):
    import faust
    from redis.asyncio import Redis

    app = faust.App(
        f"{NAMESPACE}.ingest", broker=f"kafka://{KAFKA}", datadir=folder, web_enabled=False
    )
    redis = Redis.from_url(REDIS)

    async def count_each(tweets):
        async for tweet in tweets:
            leaf, keys = mentions(tweet)
            for key in keys:
                await redis.hincrby(f"{NAMESPACE}:{key}", leaf)

    async def count_batches(tweets):
        async for batch in tweets.take(2000, within=0.5):
            counts = Counter((key, leaf) for leaf, keys in map(mentions, batch) for key in keys)
            pipeline = redis.pipeline(transaction=False)
            for (key, leaf), count in counts.items():
                pipeline.hincrby(f"{NAMESPACE}:{key}", leaf, count)
            await pipeline.execute()

    posts = app.topic(f"{NAMESPACE}.posts", key_type=bytes)
    app.agent(posts)(count_batches if batched else count_each)
    app.finalize()
    faust.Worker(app, loglevel="ERROR", quiet=True).execute_from_commandline()


PEERS = {
    "quix": run_quix,
    "quix-authors": partial(run_quix, authors=True),
    "faust": run_faust,
    "faust-batched": partial(run_faust, batched=True),
}

if __name__ == "__main__":
    geotag(sys.argv[2])
    with tempfile.TemporaryDirectory() as scratch:
        PEERS[sys.argv[1]](scratch)
