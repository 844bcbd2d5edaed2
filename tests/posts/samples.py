"""Small made-up records in each format, and ways to read them."""

import json

from tagdrift.posts import decode_records, encode_flat, read
from tagdrift.posts.batch import merge
from tagdrift.settings.reading import Reading

TIME_MS = 1_600_000_000_000
ISO = "2020-09-13T12:26:40.000Z"
TULSA = [-95.99, 36.15]
BOX = [-96.1, 35.9, -95.7, 36.3]
RING = [[[-96.1, 35.9], [-96.1, 36.3], [-95.7, 36.3], [-95.7, 35.9]]]
TEXT = "Wind & hail #Storm"
ESCAPED = "Wind &amp; hail #Storm"

# What every full sample below says.
POST = {
    "id": "101",
    "time_ms": TIME_MS,
    "author": "7",
    "text": TEXT,
    "hashtags": ["storm"],
    "point": TULSA,
    "place": {"name": "Tulsa, OK", "box": BOX},
    "profile": "Norman, OK",
}
COARSE = POST | {"place": POST["place"] | {"coarse": True}}
X_ID = str((TIME_MS - 1_288_834_974_657) << 22)


def v1(**changes):
    return {
        "created_at": "Sun Sep 13 12:26:40 +0000 2020",
        "id_str": "101",
        "text": ESCAPED,
        "user": {"id_str": "7", "location": "Norman, OK"},
        "geo": {"coordinates": TULSA[::-1]},
        "coordinates": {"coordinates": TULSA},
        "place": {
            "place_type": "city",
            "full_name": "Tulsa, OK",
            "bounding_box": {"coordinates": RING},
        },
        "entities": {"hashtags": [{"text": "Storm"}]},
    } | changes


V2_USER = {"id": "7", "username": "ann", "location": "Norman, OK"}
V2_PLACE = {"id": "p", "place_type": "city", "full_name": "Tulsa, OK", "geo": {"bbox": BOX}}


def v2_tweet(**changes):
    return {
        "id": "101",
        "created_at": ISO,
        "author_id": "7",
        "text": ESCAPED,
        "entities": {"hashtags": [{"tag": "Storm"}]},
        "geo": {"place_id": "p", "coordinates": {"coordinates": TULSA}},
    } | changes


def v2(data=None, **includes):
    users = [{"id": "8", "location": "Elsewhere"}, V2_USER]
    return {
        "data": v2_tweet() if data is None else data,
        "includes": {"users": users, "places": [V2_PLACE]} | includes,
    }


def v2_flattened(**changes):
    return v2_tweet(author=V2_USER, geo=v2_tweet()["geo"] | V2_PLACE) | changes


def gnip(**changes):
    return {
        "id": "tag:search.twitter.com,2005:101",
        "verb": "post",
        "postedTime": ISO,
        "body": ESCAPED,
        "actor": {"id": "id:twitter.com:7", "location": {"displayName": "Norman, OK"}},
        "geo": {"coordinates": TULSA[::-1]},
        "location": {
            "displayName": "Tulsa, OK",
            "twitter_place_type": "city",
            "geo": {"coordinates": RING},
        },
        "twitter_entities": {"hashtags": [{"text": "Storm"}]},
    } | changes


def snscrape(**changes):
    return {
        "id": 101,
        "date": "2020-09-13T12:26:40+00:00",
        "rawContent": ESCAPED,
        "user": {"id": 7, "location": "Norman, OK"},
        "coordinates": {"longitude": TULSA[0], "latitude": TULSA[1]},
        "place": {"fullName": "Tulsa, OK", "type": "city"},
        "hashtags": ["Storm"],
    } | changes


def plain(**changes):
    return {
        "id": 101,
        "created_at": TIME_MS,
        "user_id": 7,
        "text": ESCAPED,
        "latitude": TULSA[1],
        "longitude": TULSA[0],
        "location": "Norman, OK",
    } | changes


def without(record, *keys):
    return {key: value for key, value in record.items() if key not in keys}


# Each record, and the post that it holds.
EVERY_FORMAT = {
    "v1": (v1(), POST),
    "v1 with numeric ids": (
        without(v1(id=101, user={"id": 7}), "id_str"),
        without(POST, "profile"),
    ),
    "v1 search response": ({"statuses": [v1()], "search_metadata": {}}, POST),
    "v2 stream": (v2(), POST),
    "v2 page": (v2([v2_tweet()]), POST),
    "v2 flattened": (v2_flattened(), POST),
    "gnip": (gnip(), POST),
    "snscrape": (snscrape(), POST | {"place": {"name": "Tulsa, OK"}}),
    "plain": (plain(), without(POST, "place")),
    "flat": (POST, POST),
}


def line(record):
    return record if isinstance(record, bytes | None) else json.dumps(record).encode()


def lines(records):
    return b"".join(line(record) + b"\n" for record in records)


def decoded(*records):
    return decode_records([line(record) for record in records])


def shown(batch):
    """A batch's posts as dicts, like POST."""
    return [json.loads(flat) for flat in encode_flat(batch.posts)]


def only(record):
    batch = decoded(record)
    assert batch.rejects == []
    (post,) = shown(batch)
    return post


def read_all(*paths, timezone="UTC", located=True, **reading):
    """Every batch as one, in the order read."""
    batches = list(read(paths, Reading(**reading), timezone, located=located))
    for batch in batches:
        batch.posts.position[:] = 0
    whole = merge(batches)
    whole.note = "\n".join(batch.note for batch in batches if batch.note)
    return whole


def faults(batch):
    return [(reject.line, reject.reason) for reject in batch.rejects]
