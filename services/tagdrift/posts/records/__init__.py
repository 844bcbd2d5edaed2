"""The JSON formats whose posts are nested, and the keys that tell them apart.

Any other object is a notice, or a table's row.
"""

import functools
import operator
from collections.abc import Callable, Mapping, Sequence
from types import NoneType
from typing import Any, Literal, NamedTuple, get_args

import msgspec

from tagdrift.posts.records import flat, gnip, snscrape, v1, v2
from tagdrift.posts.records.collector import Collector


class Format(NamedTuple):
    """A record's fields, and how to read a post from them."""

    name: str
    record: type[msgspec.Struct]
    read: Callable[[Any, Collector], Sequence[Any]]
    has: str  # keys, with spaces between them
    lacks: str
    nests: str = ""  # a key whose value is an object, or for `data` an array too


_ROW, _TIMES = "lat latitude", "time_ms created_at"
# No record fits two of these: each lacks a key that each one before it has.
FLAT = Format(
    "flat posts", flat.FlatPost, flat.read, "time_ms", f"id_str user_location location {_ROW}"
)
V1 = Format("Twitter API v1.1", v1.Tweet, v1.read, "created_at", f"time_ms {_ROW}", "user")
FORMATS = (
    FLAT,
    V1,
    Format("flattened API v2", v2.Tweet, v2.read, "created_at author_id", "time_ms user", "author"),
    Format("snscrape", snscrape.Tweet, snscrape.read, "date id", f"{_TIMES} text {_ROW}", "user"),
    Format("GNIP", gnip.Activity, gnip.read, "postedTime verb", f"{_TIMES} date"),
    Format(
        "X API v2",
        v2.Response,
        v2.read_response,
        "",
        f"{_TIMES} date postedTime item_id schema",
        "data",
    ),
)
_WRAPPERS = ("statuses", "results", "tweets", "posts", "features", "data")
# The keys whose values, and not only whose presence, decide what a record is.
TELLING_VALUES = {"verb", "action", *_WRAPPERS}


def format_of(record: Mapping[str, Any]) -> Format | None:
    keys = record.keys()
    for form in FORMATS:
        inner = record.get(form.nests) if form.nests else {}
        nested = isinstance(inner, dict) or (isinstance(inner, list) and form.nests == "data")
        if nested and keys >= set(form.has.split()) and keys.isdisjoint(form.lacks.split()):
            return form
    return None


@functools.cache
def decoder(form: Format) -> Callable[[bytes], Any]:
    """Decodes just the records of this format, and raises for every other.

    A reader can therefore guess that the next record is like the last, and never misread one.
    """
    kinds = {field.name: field.type for field in msgspec.structs.fields(form.record)}
    fields: list[Any] = [(key, Literal["\0never"], None) for key in form.lacks.split()]
    fields += [(key, kinds[key]) for key in form.has.split()]
    if form.nests:
        present = [kind for kind in get_args(kinds[form.nests]) if kind is not NoneType]
        fields.append((form.nests, functools.reduce(operator.or_, present)))
    guarded = msgspec.defstruct(form.record.__name__, fields, bases=(form.record,), kw_only=True)
    return msgspec.json.Decoder(guarded).decode


def unwrap(parsed: Any) -> list[Any]:
    """The records in an array or a response. An empty one stands as a page of no results."""
    if isinstance(parsed, dict) and not ("text" in parsed or format_of(parsed)):
        lists = (parsed[key] for key in _WRAPPERS if isinstance(parsed.get(key), list))
        parsed = next((items for items in lists if not items or isinstance(items[0], dict)), parsed)
    return (parsed or [{"meta": {}}]) if isinstance(parsed, list) else [parsed]
