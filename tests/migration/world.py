"""Eight days in Chicago's zone: #tour and a group move daily, and day 1 has an outage.

Tulsa talks much, with no hashtag and after lunch. So the sum of the hashtags is not the stream's
map, and its words would seem to break out, if an upgrade mistook what was not counted for nothing.
"""

from functools import cache

from tests.streams import BIRMINGHAM, BOSTON, CHICAGO, SEATTLE, TULSA, crowd

SETTINGS = {"timezone": "America/Chicago", "groups": {"gales": ["#gale", "squall"]}}
FLAGS = ("--timezone", "America/Chicago", "--groups", "gales=#gale,squall")
DAYS = range(8)

_MIDNIGHT, _WHOLE_DAY = 6, (6, 30)  # in hours of UTC
_TOWNS = (TULSA, BIRMINGHAM, BOSTON, SEATTLE, CHICAGO)
_OUTAGE = [(1, BOSTON), (1, SEATTLE)]
_STOPS = [(-87.63, 41.88), (-80.19, 25.77), (-104.99, 39.74), (-118.24, 34.05)]
_STOPS += [(-95.37, 29.76), (-93.27, 44.98), (-77.44, 37.54), (-112.07, 33.45)]


@cache
def posts_of(number):
    """In order of time."""
    posts = [
        post
        for town in _TOWNS
        if (number, town) not in _OUTAGE
        for hashtag in range(24)
        for post in crowd(number, town, 10, f"#steady{hashtag}", (6 + hashtag / 24, 29.9))
    ]
    # Each of these authors posts at dawn and at night: once before an upgrade, and once after.
    for hour in (_MIDNIGHT + 5, _MIDNIGHT + 21):
        for at in range(40):
            text, hours = f"#tour #steady0 ticket{at}", (hour, hour + 1)
            posts += crowd(number, _STOPS[number], 1, text, hours, author=1000 * number + at + 1)
    posts += crowd(number, _STOPS[-1 - number], 20, "#gale", _WHOLE_DAY)
    posts += crowd(number, _STOPS[-1 - number], 20, "squall", _WHOLE_DAY)
    posts += crowd(number, TULSA, 400, "brisket", (_MIDNIGHT + 13, _MIDNIGHT + 23))
    posts += crowd(number, None, 5, "#steady1", _WHOLE_DAY)
    return sorted([*posts, posts[0]], key=lambda post: post["created_at"][8:19])


def posts(days=DAYS):
    return [post for number in days for post in posts_of(number)]
