"""What the pipeline needs from a store. The store keeps bytes and never looks inside them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple, Protocol

FORMAT_VERSION = 2


class Chunk(NamedTuple):
    """Packed rows of an open day. A lane is an unordered bag of chunks."""

    day: date
    lane: str
    data: bytes


class Text(NamedTuple):
    """Bytes that hold post text or post ids, and so must not be kept long."""

    day: date
    name: str
    data: bytes


class Blob(NamedTuple):
    """The address of a step's result within its day: a shard's, or with no shard the day's own."""

    name: str
    shard: int | None = None


@dataclass(slots=True)
class Writes:
    """Everything that one batch of posts adds to the store."""

    chunks: list[Chunk] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)
    deleted: list[int] = field(default_factory=list)  # keys of posts whose deletion notice came


class Store(Protocol):
    def append(self, writes: Writes) -> None:
        """Add all of it or none of it. What belongs to a closed day is dropped."""

    def open_days(self) -> list[date]:
        """Days that have chunks, in order."""

    def lanes(self, day: date) -> set[str]:
        """The lanes of an open day that have chunks."""

    def chunks(self, day: date, lanes: Sequence[str]) -> Iterator[bytes]:
        """The chunks of these lanes, in no promised order."""

    def get(self, day: date, blobs: Sequence[Blob]) -> list[bytes | None]:
        """Each blob of an open or closed day, or None where there is none."""

    def put(self, day: date, blobs: Mapping[Blob, bytes], texts: Mapping[str, bytes]) -> None:
        """Add to an open or closed day. The texts expire with the rest of the day's."""

    def drop(self, day: date, blobs: Sequence[Blob]) -> None:
        """Forget these blobs."""

    def close(self, day: date) -> None:
        """Drop the day's chunks, and give its texts a day to live. Repeating changes nothing."""

    def closed_days(self) -> list[date]:
        """Days that are closed and not pruned, in order."""

    def texts(self, day: date, names: Sequence[str]) -> Iterator[bytes | None]:
        """Each named text, or None where it has expired."""

    def drop_texts(self, day: date, keep: Sequence[str]) -> None:
        """Forget the day's texts, but for those named."""

    def deleted(self, keys: Sequence[int]) -> list[bool]:
        """Whether a deletion notice has come for each post."""

    def prune(self, before: date) -> None:
        """Forget closed days earlier than this one."""
