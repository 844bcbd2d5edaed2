"""A table of posts in which #storm goes from Tulsa to Boston."""

TULSA, BOSTON = (-95.99, 36.15), (-71.06, 42.36)
FIPS = {TULSA: "40143", BOSTON: "25025"}


def moving_posts(hashtag="storm"):
    """Eighty authors on each of two days, and on the first, one more who is somewhere in Texas."""
    posts = [
        {
            "created_at": f"2021-05-0{day}T{10 + n % 12}:{n % 60:02}:00Z",
            "user": f"user{day}_{n}",
            "hashtags": hashtag,
            "lon": lon,
            "lat": lat,
            "location": "",
        }
        for day, (lon, lat) in enumerate(FIPS, 1)
        for n in range(80)
    ]
    return [*posts, posts[0] | {"user": "texan", "lon": None, "lat": None, "location": "Texas"}]
