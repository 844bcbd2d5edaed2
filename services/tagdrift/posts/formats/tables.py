"""The CSV formats: which column plays which role, and each exporter's habits."""

import functools
from collections.abc import Callable

from msgspec import Struct

from tagdrift.posts.times import ZONE_HOURS

Cells = dict[str, list[str]]  # a column for each role

# The usual names for each role, best first. Case, spaces and punctuation do not matter.
USUAL_NAMES = {
    "id": "id_str tweet_id status_id post_id id",
    "time": "created_at tweet_created created datetime timestamp timestamp_ms time_ms posted_at "
    "postedtime date time",
    "time_of_day": "",
    "author": "author_id user_id_str user_id from_user_id_str author user",
    "author_name": "screen_name user_screen_name username author_username from_user handle",
    "text": "full_text text tweet_text tweet raw_content content body message",
    "hashtags": "hashtags entities.hashtags",
    "retweet": "is_retweet retweet",
    "original_id": "referenced_tweets.retweeted.id retweeted_status_id",
    "original_text": "retweet_text",
    "edit_history": "edit_history_tweet_ids edit_history_post_ids",
    "latitude": "latitude lat",
    "longitude": "longitude lon lng long",
    "lat_lon": "tweet_coord geo_coords geo_coordinates lat_long lat_lng lat_lon geo",
    "lon_lat": "geo.coordinates.coordinates coordinates coords_coords lon_lat",
    "place": "place_full_name geo.full_name place place_name",
    "place_type": "place_type geo.place_type",
    "place_box": "geo.geo.bbox bbox_coords bbox",
    "profile": "user_location author_location profile_location tweet_location location profile",
    "country": "country_code country",
    "utc_offset": "",
}


class Table(Struct, frozen=True):
    """A CSV format."""

    signature: str = ""  # the columns that give it away
    names: dict[str, str] = {}  # where its roles differ from the usual; "" for not at all
    utc: bool = False  # whether times without a zone are known to be UTC
    mend: Callable[[Cells], None] | None = None


def _mend_rtweet(cells: Cells) -> None:
    """Ids are written as x123, to keep spreadsheets from rounding them."""
    for role in cells.keys() & {"id", "author"}:
        cells[role] = [cell.removeprefix("x") for cell in cells[role]]


def _mend_twarc(cells: Cells) -> None:
    """Line breaks are written as two characters."""
    if "\\" in "".join(cells.get("text", ())):
        cells["text"] = [t.replace("\\n", "\n") if "\\" in t else t for t in cells["text"]]


def _mend_twint(cells: Cells) -> None:
    """Times are local to the scraper; `place` holds a point, or in older files a name."""
    if "utc_offset" in cells:
        stamps = zip(cells["time"], cells["utc_offset"], strict=True)
        cells["time"] = [time[:19] + _twint_zone(time[19:], offset) for time, offset in stamps]
    if "lat_lon" in cells:
        places = cells["lat_lon"]
        cells["lat_lon"] = [cell if "[" in cell else "" for cell in places]
        cells["place"] = ["" if "[" in cell else cell for cell in places]


@functools.lru_cache(maxsize=64)
def _twint_zone(zone: str, offset: str) -> str:
    """A time's own zone name follows daylight saving, but CST may be China's, and IST anyone's.

    The offset column is exact, but only for the day of the scrape.
    """
    try:
        hhmm = int(offset.replace(":", ""))
    except ValueError:
        return zone
    hours = ZONE_HOURS.get(zone.strip().lower())
    if (
        not zone
        or zone.strip()[:1] in "+-"
        or (hours is not None and abs(hours * 100 - hhmm) <= 100)
    ):
        return zone
    return f" {hhmm:+05d}"


TABLES = {
    "twarc-csv": Table("referenced_tweets.retweeted.id", utc=True, mend=_mend_twarc),
    "older twarc-csv": Table("entities.hashtags author_id", utc=True, mend=_mend_twarc),
    "rtweet": Table("status_id user_id is_retweet", utc=True, mend=_mend_rtweet),
    "twitteR": Table("screenName statusSource created", utc=True),
    "twint": Table(
        "tweet near timezone",
        # Its `geo` and `near` only repeat the search's own terms.
        {"lat_lon": "place", "place": "", "utc_offset": "timezone"},
        mend=_mend_twint,
    ),
    "Kaggle": Table("tweet_created name", {"author_name": "name"}),
    "any other": Table(),
}
