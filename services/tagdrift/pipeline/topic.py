"""What is counted: a hashtag, a word, a group, or the whole stream."""

from typing import Annotated, Any, Literal

import numpy as np
import pyarrow as pa
from msgspec import Meta, Struct
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

Kind = Literal["hashtag", "word", "group", "stream"]
Keys = NDArray[np.uint64]

SHARDS = 16
_SHARD_SHIFT = 60
# A key is a hash of the name, with the kind in its lowest bits and the shard in its highest. So
# keys alone tell a topic's kind, and sorted keys are grouped by shard.
KINDS: tuple[Kind, ...] = ("hashtag", "word", "group", "stream")
_KIND_BITS = 3


class Topic(Struct, frozen=True, order=True, gc=False):
    """What moved."""

    kind: Kind
    name: Annotated[str, Meta(description="Folded, with no '#'. Empty for the whole stream.")]

    @property
    def key(self) -> int:
        return _key(self.kind, xxh3_64_intdigest(self.name.encode()))

    @property
    def shard(self) -> int:
        return self.key >> _SHARD_SHIFT

    @property
    def hashtag(self) -> str | None:
        """The name, for the kinds that an alert's `hashtag` field has always held."""
        return self.name if self.kind in ("hashtag", "group") else None

    def __str__(self) -> str:
        forms = {"hashtag": "#{}", "word": '"{}"', "group": "{}", "stream": "The whole stream"}
        return forms[self.kind].format(self.name)


STREAM = Topic("stream", "")


def keys_of(kind: Kind, names: pa.StringArray) -> Keys:
    encoded = names.view(pa.binary()).to_numpy(zero_copy_only=False)
    return _key(kind, np.fromiter(map(xxh3_64_intdigest, encoded), np.uint64, len(names)))


def _key(kind: Kind, hashed: Any) -> Any:
    return hashed >> _KIND_BITS << _KIND_BITS | KINDS.index(kind)


def kinds_of(keys: Keys) -> NDArray[np.intp]:
    """Each key's place in `KINDS`."""
    return (keys & ((1 << _KIND_BITS) - 1)).astype(np.intp)


def shards_of(keys: Keys) -> NDArray[np.intp]:
    return (keys >> _SHARD_SHIFT).astype(np.intp)
