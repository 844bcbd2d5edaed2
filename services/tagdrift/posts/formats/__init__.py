"""The JSON formats, and the keys that tell them apart. CSV formats are in `tables`."""

import functools
from collections.abc import Callable, Container, Sequence
from typing import Any, Literal, NamedTuple

import msgspec

from tagdrift.posts.formats import flat, gnip, plain, snscrape, v1, v2
from tagdrift.posts.gathering import Gathering


class Format(NamedTuple):
    """A record's fields, and how to read a post from them."""

    record: type[msgspec.Struct]
    read: Callable[[Any, Gathering], Sequence[Any]]
    native: bool = False


_V1 = Format(v1.Tweet, v1.read)
_PLAIN = Format(plain.Post, plain.read)

# A record's format is that of the first of these keys that it has.
BY_KEY = {
    "id_str": _V1,
    "time_ms": Format(flat.FlatPost, flat.read, native=True),
    "data": Format(v2.Response, v2.read_response),
    "postedTime": Format(gnip.Activity, gnip.read),
    **dict.fromkeys(("latitude", "lat", "location", "user_location"), _PLAIN),
    **dict.fromkeys(("rawContent", "content"), Format(snscrape.Tweet, snscrape.read)),
    **dict.fromkeys(("user", "coordinates", "place"), _V1),
    "created_at": Format(v2.Tweet, v2.read),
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
