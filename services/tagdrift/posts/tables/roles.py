"""Which column plays which role, going by its name; and each exporter's habits.

These names serve every kind of table. A field inside another is named by its path: `user.id`.
"""

import functools
import re
from collections.abc import Callable, Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from tagdrift.errors import TagdriftError
from tagdrift.posts import arrays
from tagdrift.posts.arrays import Strings
from tagdrift.posts.times import ZONE_HOURS

Cells = dict[str, Strings]  # a column for each role

# The usual names for each role, best first. Case, spaces and punctuation do not matter.
USUAL_NAMES = {
    "id": "id_str tweet_id status_id post_id imported_id rest_id id",
    "time": "created_at tweet_created_at tweet_created created_utc created tweet_date_utc datetime "
    "timestamp timestamp_ms time_ms posted_at postedtime tweet_time tweet_date date time",
    "time_of_day": "",
    "author": "author_id user_id_str user_id from_user_id_str from_user_id author user",
    "author_name": "screen_name user_screen_name author_screen_name username user_username "
    "author_username from_user_name from_user handle user_handle author_handle author_name",
    "text": "extended_tweet.full_text note_tweet.text full_text text tweet_text tweet raw_content "
    "content tweet_content body message",
    "hashtags": "extended_tweet.entities.hashtags note_tweet.entities.hashtags hashtags "
    "entities.hashtags",
    "retweet": "is_retweet retweet sourcetweet_type tweet_type",
    "original_id": "referenced_tweets.retweeted.id retweeted_status.id_str retweeted_status_id "
    "retweeted_tweet.id",
    "original_text": "retweeted_status.extended_tweet.full_text retweeted_status.full_text "
    "retweeted_status.text retweeted_tweet.raw_content retweeted_tweet.text retweet.full_text "
    "retweet.text sourcetweet_text",
    "edit_history": "edit_history_tweet_ids edit_history_post_ids edit_info.initial.editTweetIds",
    "latitude": "latitude lat coordinates.latitude geo_lat location.lat location.latitude",
    "longitude": "longitude lon lng long coordinates.longitude geo_lon geo_lng geo_long "
    "location.lon location.lng location.longitude",
    "lat_lon": "tweet_coord geo_coords geo_coordinates lat_long lat_lng lat_lon geo",
    "lon_lat": "geo.coordinates.coordinates coordinates.coordinates geometry.coordinates "
    "coordinates coords_coords lon_lat geometry point",
    "place": "place_full_name geo.full_name place place_name",
    "place_type": "place_type place.place_type geo.place_type",
    "place_box": "geo.geo.bbox place.bounding_box.coordinates place_bounding_box place.box "
    "bbox_coords bbox",
    "profile": "user_location author_location profile_location from_user_location tweet_location "
    "location profile",
    "city": "city town",
    "state": "state province state_code",
    "country": "country_code country",
    "utc_offset": "",
}
AUTHORS = {"author", "author_name"}
POINTS = {"latitude", "longitude", "lat_lon", "lon_lat"}
LOCATIONS = POINTS | {"place", "place_box", "profile", "city", "state", "country"}
# GeoJSON, X's download and its web client put a post inside a field. Its names are the same.
_WRAPPER = re.compile(r"(?:(?:properties|tweet|data|legacy)\.)+")


class Exporter(Struct, frozen=True):
    """A tool that writes tables."""

    signature: str = ""  # the columns that give it away
    names: dict[str, str] = {}  # where its roles differ from the usual; "" for not at all
    utc: bool = False  # whether times without a zone are known to be UTC
    repair: Callable[[Cells], None] | None = None


def _repair_rtweet(cells: Cells) -> None:
    """Ids are written as x123, to keep spreadsheets from rounding them."""
    for role in cells.keys() & {"id", "author"}:
        cells[role] = pc.ascii_ltrim(cells[role], "x")


def _repair_twarc(cells: Cells) -> None:
    """Line breaks are written as two characters."""
    if "text" in cells and b"\\" in arrays.content(cells["text"]):
        cells["text"] = pc.replace_substring(cells["text"], "\\n", "\n")


def _repair_twint(cells: Cells) -> None:
    """Times are local to the scraper; `place` holds a point, or in older files a name."""
    if "utc_offset" in cells and isinstance(time := cells["time"], pa.StringArray):
        zones = pc.binary_join_element_wise(
            pc.utf8_slice_codeunits(time, 19), cells["utc_offset"], "\0"
        )
        zones = arrays.rewrite(zones, arrays.sizes(zones) > 0, _twint_zone)
        cells["time"] = pc.binary_join_element_wise(
            pc.utf8_slice_codeunits(time, 0, 19),
            pc.if_else(arrays.holding(time, b":"), zones, ""),
            "",
        )
    if (place := cells.get("lat_lon")) is not None:
        pairs = arrays.holding(place, b"[")
        cells["lat_lon"], cells["place"] = (
            pc.if_else(pairs, place, ""),
            pc.if_else(pairs, "", place),
        )


def _twint_zone(both: str) -> str:
    """A time's own zone name follows daylight saving, but CST may be China's, and IST anyone's.

    The offset column is exact, but only for the day of the scrape.
    """
    zone, _, offset = both.partition("\0")
    try:
        hhmm = int(offset.replace(":", ""))
    except ValueError:
        return zone
    hours = ZONE_HOURS.get(zone.strip().lower())
    near = hours is not None and abs(hours * 100 - hhmm) <= 100
    return zone if near or zone.strip()[:1] in "+-" else f" {hhmm:+05d}"


_USER, _NOTE = "core.user_results.result", "note_tweet.note_tweet_results.result"
_SHARED = "retweeted_status_result.result"
_GRAPHQL = {
    "author": f"user_id_str {_USER}.rest_id",
    "text": f"{_NOTE}.text full_text",
    "hashtags": f"{_NOTE}.entity_set.hashtags entities.hashtags",
    "original_id": f"{_SHARED}.rest_id {_SHARED}.tweet.rest_id",
    "original_text": f"{_SHARED}.{_NOTE}.text {_SHARED}.legacy.full_text "
    f"{_SHARED}.tweet.legacy.full_text",
    "edit_history": "edit_control.edit_tweet_ids edit_control.edit_control_initial.edit_tweet_ids",
    "profile": f"{_USER}.location.location {_USER}.legacy.location",
}

EXPORTERS = {
    "twarc-csv": Exporter("referenced_tweets.retweeted.id", utc=True, repair=_repair_twarc),
    "older twarc-csv": Exporter(
        "entities.hashtags author_id __twarc.version", {}, True, _repair_twarc
    ),
    "rtweet": Exporter("status_id user_id is_retweet", utc=True, repair=_repair_rtweet),
    "twitteR": Exporter("screenName statusSource created", utc=True),
    "academictwitteR": Exporter("sourcetweet_type", utc=True),
    "twint": Exporter(
        "tweet near timezone",
        # Its `geo` and `near` only repeat the search's own terms.
        {"lat_lon": "place", "place": "", "utc_offset": "timezone"},
        repair=_repair_twint,
    ),
    "Kaggle": Exporter("tweet_created name", {"author_name": "name"}),
    "DMI-TCAT": Exporter("from_user_name filter_level", utc=True),
    "NodeXL": Exporter(
        "vertex_1 vertex_2",
        {
            "id": "imported_id",
            "time": "date tweet_date_utc",
            "author_name": "vertex_1",
            "original_id": "retweet_id",
        },
        utc=True,
    ),
    "X's web client": Exporter("rest_id full_text", _GRAPHQL),
    "": Exporter(),
}


def checked(column: Mapping[str, str]) -> dict[str, str]:
    """The `column` setting, in which any usual name of a role may stand for it."""
    known = {plain(name): role for role, names in USUAL_NAMES.items() for name in names.split()}
    known |= {plain(role): role for role in USUAL_NAMES}
    for role in column:
        if plain(role) not in known:
            roles = ", ".join(USUAL_NAMES)
            raise TagdriftError(f"bad setting column: {role!r} is not one of {roles}")
    return {known[plain(role)]: name for role, name in column.items()}


def by_name(names: Sequence[str], chosen: Mapping[str, str]) -> tuple[str, dict[str, int]]:
    """The exporter, and the index of each role's column. `chosen` has names or positions."""
    at = {plain(name): index for index, name in reversed(list(enumerate(names))) if plain(name)}
    at |= {
        plain(name[found.end() :]): index
        for index, name in enumerate(names)
        if (found := _WRAPPER.match(name))
    }
    exporter = next(
        name for name, tool in EXPORTERS.items() if at.keys() >= set(_each(tool.signature))
    )
    roles = {}
    for role, name in chosen.items():
        if name and (name in names or plain(name) in at):
            roles[role] = names.index(name) if name in names else at[plain(name)]
        elif name.isdecimal() and 1 <= int(name) <= len(names):
            roles[role] = int(name) - 1
    for role, usual in (USUAL_NAMES | EXPORTERS[exporter].names).items():
        free = [at[name] for name in _each(usual) if name in at and at[name] not in roles.values()]
        if free and role not in chosen:
            roles[role] = free[0]
    split_time = "time" in at and "date" in at and roles.get("time") == at["date"]
    if split_time and "time_of_day" not in chosen and at["time"] not in roles.values():
        roles["time_of_day"] = at["time"]
    return exporter, roles


@functools.lru_cache(maxsize=4096)
def plain(name: str) -> str:
    return "".join(filter(str.isalnum, name)).casefold()


@functools.cache
def _each(names: str) -> list[str]:
    return list(map(plain, names.split()))
