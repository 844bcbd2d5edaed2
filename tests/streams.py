"""Small streams written by hand, and the pipeline run over them."""

import json
from datetime import UTC, date, datetime, timedelta
from itertools import count

from tagdrift import api

TULSA = (-95.99, 36.15)
BIRMINGHAM = (-86.80, 33.52)
BOSTON = (-71.06, 42.36)
SEATTLE = (-122.33, 47.61)
CHICAGO = (-87.63, 41.88)
FIPS = {TULSA: "40143", BIRMINGHAM: "01073", BOSTON: "25025", SEATTLE: "53033", CHICAGO: "17031"}

FIRST_DAY = date(2024, 3, 1)
HASHTAGS_BY_DAY = {"topics": ["hashtags"], "spans": ["day"], "day_start": 0}
_X_EPOCH_MS = 1_288_834_974_657
_serials = count(1)


def day(number):
    return FIRST_DAY + timedelta(days=number)


def tweet(number, hour, where, text="#storm", author=None, post_id=None, **fields):
    """A v1.1 tweet, `hour` hours into day `number`, UTC."""
    time = datetime.combine(day(number), datetime.min.time(), UTC) + timedelta(hours=hour)
    post_id = post_id or (int(time.timestamp()) * 1000 - _X_EPOCH_MS << 22) + next(_serials)
    return {
        "id_str": str(post_id),
        "created_at": time.strftime("%a %b %d %H:%M:%S +0000 %Y"),
        "text": text,
        "user": {"id_str": str(author or post_id), "location": None},
        "coordinates": where and {"type": "Point", "coordinates": list(where)},
        **fields,
    }


def crowd(number, where, size, text="#storm", hours=(0, 24), **fields):
    """`size` authors who post once each, evenly over `hours`."""
    start, end = hours
    step = (end - start) / size
    return [tweet(number, start + step * (at + 0.5), where, text, **fields) for at in range(size)]


def save(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def replay(folder, records, **settings):
    """Of hashtags, from one UTC day to the next, unless the settings say otherwise."""
    posts = save(folder / "posts.jsonl", records)
    return api.replay(posts, folder / "out", **HASHTAGS_BY_DAY | settings)
