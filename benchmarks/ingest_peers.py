"""The peers of the ingest benchmark: `python -m benchmarks.ingest_peers quix|faust`.

Each counts posts by day, hashtag and county, as its own documentation advises, with tagdrift's
geotagger. Neither counts authors, drops duplicates, or keeps text.
"""

import json
import os
import sys
import tempfile
from collections import Counter
from functools import cache

from tagdrift.geo import METHODS, Geotagger
from tagdrift.posts import decode_records

KAFKA, REDIS, NAMESPACE = (os.getenv(f"TAGDRIFT_{n}") for n in ("KAFKA", "REDIS", "NAMESPACE"))
geotagger = Geotagger()
places = {}


@cache
def county_of_profile(profile):
    return int(geotagger.profiles([profile])[0])


def county_of(coordinates, place, user):
    """The geotagger works on batches, so one post at a time it is cached wherever it can be."""
    if coordinates:
        return int(geotagger.points([coordinates["coordinates"]])[0])
    if place:
        if place["id"] not in places:
            places[place["id"]] = county_of_place(place)
        if places[place["id"]] is not None:
            return places[place["id"]]
    return county_of_profile(user["location"] or "")


def county_of_place(place):
    """None where the geotagger would go on to the profile, as for a whole state."""
    post = {"id_str": "1", "created_at": "Mon Mar 03 01:18:10 +0000 2025", "text": "-"}
    post |= {"place": place, "user": {"id_str": "1", "location": "Boston, MA"}}
    [county], [method] = geotagger.locate(decode_records([json.dumps(post).encode()]).posts)
    return None if METHODS[method] == "profile" else int(county)


def hashtags_of(tweet):
    tweet = tweet.get("retweeted_status") or tweet
    entities = (tweet.get("extended_tweet") or tweet)["entities"]
    return {hashtag["text"].casefold() for hashtag in entities["hashtags"]}


def run_quix(folder):
    from quixstreams import Application

    app = Application(
        KAFKA,
        consumer_group=f"{NAMESPACE}.ingest",
        auto_offset_reset="earliest",
        state_dir=folder,
        loglevel="WARNING",
    )
    probe, probed = sys.argv[2], Counter()

    # Counted where it arrives: `group_by` would send every hashtag through Kafka again.
    def count(tweet, state):
        county = county_of(tweet["coordinates"], tweet["place"], tweet["user"])
        if county >= 0:
            for hashtag in hashtags_of(tweet):
                key = f"{tweet['created_at'][4:10]}:{hashtag}:{county}"
                state.set(key, state.get(key, 0) + 1)
                if hashtag == probe:
                    probed[county] += 1

    app.dataframe(app.topic(f"{NAMESPACE}.posts")).update(count, stateful=True)
    app.run()
    print(json.dumps(probed))


def run_faust(folder):
    import faust
    from redis.asyncio import Redis

    class Tweet(faust.Record):
        created_at: str
        user: dict
        entities: dict
        coordinates: dict = None
        place: dict = None
        extended_tweet: dict = None
        retweeted_status: dict = None

    app = faust.App(
        f"{NAMESPACE}.ingest", broker=f"kafka://{KAFKA}", datadir=folder, web_enabled=False
    )
    redis = Redis.from_url(REDIS)

    @app.agent(app.topic(f"{NAMESPACE}.posts", key_type=bytes, value_type=Tweet))
    async def count(tweets):
        async for tweet in tweets:
            county = county_of(tweet.coordinates, tweet.place, tweet.user)
            if county >= 0:
                for hashtag in hashtags_of(vars(tweet)):
                    await redis.hincrby(f"{NAMESPACE}:{tweet.created_at[4:10]}:{hashtag}", county)

    app.finalize()
    faust.Worker(app, loglevel="ERROR", quiet=True).execute_from_commandline()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        {"quix": run_quix, "faust": run_faust}[sys.argv[1]](scratch)
