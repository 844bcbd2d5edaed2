"""Posts as columns: what every reader produces, and the rest of the product consumes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from msgspec import Struct
from msgspec.structs import astuple
from numpy.typing import ArrayLike, NDArray

STRAY_BYTES = "bytes that are not UTF-8 were read as \ufffd"


class Places(Struct):
    """The places that some posts were tagged with."""

    rows: NDArray[np.intp]  # ascending: the post that each place belongs to
    box: NDArray[np.float64]  # [k, 4] west, south, east, north; NaN where only a name is known
    name: list[str]
    coarse: NDArray[np.bool_]  # a state, province or country, which no one county stands for


class Posts(Struct):
    """One batch of posts. Every column but the hashtags and places has a row for each post.

    No column of strings has nulls.
    """

    id: pa.StringArray
    has_x_id: NDArray[np.bool_]  # false where the id was made up, or cannot be one of X's
    key: NDArray[np.uint64]  # equal for duplicates and edits; a plain numeric id is its own key
    time_ms: NDArray[np.int64]
    author: NDArray[np.uint64]  # a post with no author is its own
    has_author: NDArray[np.bool_]
    text: pa.StringArray
    retweet: NDArray[np.bool_]
    hashtags: pa.StringArray  # folded, all posts' end to end; one post may repeat a hashtag
    hashtag_rows: NDArray[np.intp]  # ascending: the post that each hashtag belongs to
    point: NDArray[np.float64]  # [n, 2] longitude, latitude; NaN for none
    places: Places
    profile: pa.StringArray  # the author's own words for where they live; "" for none
    country: pa.StringArray  # a name or code, as a table's column has it; "" for none
    position: NDArray[np.int64]  # ascending: the index of the record that held the post

    def __len__(self) -> int:
        return len(self.id)

    def take(self, rows: ArrayLike) -> "Posts":
        """The posts at `rows` (indices in any order, or a mask)."""
        given = np.asarray(rows)
        chosen = np.flatnonzero(given) if given.dtype == bool else given.astype(np.intp)
        tags, tag_rows = _follow(self.hashtag_rows, chosen, len(self))
        tagged, place_rows = _follow(self.places.rows, chosen, len(self))
        _, box, names, coarse = astuple(self.places)
        return Posts(
            hashtags=self.hashtags.take(tags),
            hashtag_rows=tag_rows,
            places=Places(place_rows, box[tagged], [names[at] for at in tagged], coarse[tagged]),
            **{name: _take(getattr(self, name), chosen) for name in _BY_POST},
        )

    def hashtags_by_post(self) -> list[list[str]]:
        """A list of hashtags for each post."""
        ends = np.bincount(self.hashtag_rows, minlength=len(self)).cumsum().tolist()
        names = self.hashtags.to_pylist()
        return [names[start:end] for start, end in zip([0, *ends], ends, strict=False)]


_BY_POST = [name for name in Posts.__struct_fields__ if not name.startswith(("hashtag", "places"))]


class Reject(Struct):
    """A record that could not be read: where it is, and why."""

    source: str
    line: int
    reason: str

    def __str__(self) -> str:
        line = f"{self.source}:{self.line}: {self.reason}"
        return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)


class Batch(Struct):
    """All that some records held. Each post, control line and reject counts as one read."""

    posts: Posts
    control: int = 0
    deleted: list[int] = []  # keys of deleted posts; their notices are counted in `control`
    rejects: list[Reject] = []
    warnings: list[Reject] = []  # the first post to be kept in spite of each kind of damage
    note: str = ""  # one line on how the input is read, with the first batch that is read so


def merge(parts: Sequence[Batch]) -> Batch:
    """One or more batches as one, in order of position."""
    rejects = [reject for part in parts for reject in part.rejects]
    warnings = {each.reason: each for part in reversed(parts) for each in part.warnings}
    return Batch(
        _merge_posts([part.posts for part in parts]),
        sum(part.control for part in parts),
        [key for part in parts for key in part.deleted],
        sorted(rejects, key=lambda reject: reject.line),
        sorted(warnings.values(), key=lambda warning: warning.line),
    )


def _merge_posts(parts: Sequence[Posts]) -> Posts:
    if len(parts) == 1:
        return parts[0]
    starts = np.cumsum([0, *map(len, parts[:-1])]).tolist()
    shifted = list(zip(parts, starts, strict=True))
    joined = Posts(
        hashtag_rows=np.concatenate([part.hashtag_rows + start for part, start in shifted]),
        places=Places(
            np.concatenate([part.places.rows + start for part, start in shifted]),
            np.concatenate([part.places.box for part in parts]),
            [name for part in parts for name in part.places.name],
            np.concatenate([part.places.coarse for part in parts]),
        ),
        **{name: _join([getattr(p, name) for p in parts]) for name in (*_BY_POST, "hashtags")},
    )
    if (joined.position[1:] >= joined.position[:-1]).all():
        return joined
    return joined.take(np.argsort(joined.position, kind="stable"))


def _take(column: Any, rows: NDArray[np.intp]) -> Any:
    return column.take(rows, axis=0) if isinstance(column, np.ndarray) else column.take(rows)


def _join(columns: list[Any]) -> Any:
    return (np.concatenate if isinstance(columns[0], np.ndarray) else pa.concat_arrays)(columns)


def _follow(
    owners: NDArray[np.intp], chosen: NDArray[np.intp], posts: int
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Which items belong to the `chosen` posts, and the new row of each one's post."""
    counts = np.bincount(owners, minlength=posts)
    starts, kept = (counts.cumsum() - counts)[chosen], counts[chosen]
    rows = np.repeat(np.arange(len(chosen)), kept)
    return np.arange(len(rows)) + (starts - (kept.cumsum() - kept))[rows], rows
