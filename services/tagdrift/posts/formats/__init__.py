"""The JSON formats, and the keys that tell them apart. CSV formats are in `tables`."""

import functools
from collections.abc import Callable, Container
from typing import Any, Literal

import msgspec

from tagdrift.posts.draft import Draft
from tagdrift.posts.formats import flat, gnip, plain, snscrape, v1, v2


class Format(msgspec.Struct, frozen=True):
    """A record's fields, and how a list of such records becomes columns."""

    record: type[msgspec.Struct]
    draft: Callable[[list[Any]], Draft]


_V1 = Format(v1.Tweet, v1.draft)
_PLAIN = Format(plain.Row, plain.draft)

# A record's format is that of the first of these keys that it has.
BY_KEY = {
    "id_str": _V1,
    "time_ms": Format(flat.FlatPost, flat.draft),
    "data": Format(v2.Response, v2.draft_responses),
    "postedTime": Format(gnip.Activity, gnip.draft),
    **dict.fromkeys(("latitude", "lat", "location", "user_location"), _PLAIN),
    **dict.fromkeys(("rawContent", "content"), Format(snscrape.Tweet, snscrape.draft)),
    **dict.fromkeys(("user", "coordinates", "place"), _V1),
    "created_at": Format(v2.Tweet, v2.draft),
}


def telling_key(keys: Container[str]) -> str | None:
    return next((key for key in BY_KEY if key in keys), None)


@functools.cache
def decoder(key: str) -> Callable[[bytes], Any]:
    """Decodes just the records whose telling key this is, and raises for every other.

    A reader can therefore guess that the next record is like the last, and never misread one.
    """
    record, keys = BY_KEY[key].record, list(BY_KEY)
    fields = {field.encode_name: field for field in msgspec.structs.fields(record)}
    never = [(earlier, Literal["\0never"], None) for earlier in keys[: keys.index(key)]]
    required = (fields[key].name, fields[key].type)
    guarded = msgspec.defstruct(record.__name__, [required, *never], bases=(record,), kw_only=True)
    return msgspec.json.Decoder(guarded).decode
