"""A small seeded stream of tweets in which some hashtags change city every day."""

import json
import random
from datetime import UTC, date, datetime, timedelta

FIRST_DAY = date(2021, 3, 1)
HOUR_MS = 3_600_000
DAY_MS = 24 * HOUR_MS
CITIES = [  # not seven, or a tour would be a weekly habit
    (-71.06, 42.36),
    (-118.24, 34.05),
    (-87.63, 41.88),
    (-95.37, 29.76),
    (-122.33, 47.61),
    (-84.39, 33.75),
    (-104.99, 39.74),
    (-80.19, 25.76),
    (-93.27, 44.98),
    (-112.07, 33.45),
    (-77.04, 38.91),
]
QUIET_TOWNS = [(-90.07, 29.95), (-86.78, 36.16), (-116.2, 43.62), (-95.99, 36.15), (-78.88, 42.89)]
WORDS = ["river", "stage", "crowd", "ticket", "rain", "road", "night", "band", "bridge", "power"]


def start_ms(day):
    return int(datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp()) * 1000


def nth_day(number):
    return FIRST_DAY + timedelta(number)


def tweet(post_id, time_ms, hashtag="tour", city=0, author=None, words="hello"):
    """A v1.1 tweet; with `city=None` it cannot be placed."""
    when = datetime.fromtimestamp(time_ms // 1000, UTC)
    point = None if city is None else {"type": "Point", "coordinates": (CITIES + QUIET_TOWNS)[city]}
    fields = {
        "created_at": when.strftime("%a %b %d %H:%M:%S +0000 %Y"),
        "id": post_id,
        "id_str": str(post_id),
        "text": f"{words} #{hashtag}",
        "user": {"id": author or post_id, "id_str": str(author or post_id), "location": ""},
        "coordinates": point,
        "entities": {"hashtags": [{"text": hashtag}]},
    }
    return json.dumps(fields).encode()


def deletion(post_id):
    return json.dumps({"delete": {"status": {"id": post_id, "id_str": str(post_id)}}}).encode()


def day_of_posts(number, seed=0, tours=4, size=60, burst=0):
    """(time, id, tweet) in time order: `tours` hashtags that move, two that stay, and a tail.

    `burst` more posts come from a quiet town in the hour after noon, under a new hashtag.
    """
    rng = random.Random(f"{seed} {number}")
    plan = [(f"tour{tour}", (number + 2 * tour) % len(CITIES)) for tour in range(tours)] * size
    plan += [(name, rng.randrange(len(CITIES))) for name in ("news", "jobs") * size]
    plan += [(f"rare{number}x{n}", rng.choice([None, 0, 1])) for n in range(size)]
    plan += [(f"burst{number}", len(CITIES) + number % len(QUIET_TOWNS))] * burst
    posts = []
    for index, (hashtag, city) in enumerate(plan):
        post_id = 10**15 + number * 10**7 + index
        seconds = range(12 * 3600, 13 * 3600) if "burst" in hashtag else range(86_400)
        time_ms = start_ms(nth_day(number)) + rng.choice(seconds) * 1000
        author, words = rng.randrange(1, 15 * size), " ".join(rng.sample(WORDS, 5))
        posts.append((time_ms, post_id, tweet(post_id, time_ms, hashtag, city, author, words)))
    return sorted(posts)
