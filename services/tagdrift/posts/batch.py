"""Posts as columns: what every reader produces, and the rest of the product consumes."""

import functools
import operator
from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np
import pyarrow as pa
from msgspec import Struct
from numpy.typing import ArrayLike, NDArray

Item = TypeVar("Item")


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
        places, place_rows = _follow(self.places.rows, chosen, len(self))
        return Posts(
            id=self.id.take(chosen),
            has_x_id=self.has_x_id[chosen],
            key=self.key[chosen],
            time_ms=self.time_ms[chosen],
            author=self.author[chosen],
            has_author=self.has_author[chosen],
            text=self.text.take(chosen),
            retweet=self.retweet[chosen],
            hashtags=self.hashtags.take(tags),
            hashtag_rows=tag_rows,
            point=self.point[chosen],
            places=Places(
                place_rows,
                self.places.box[places],
                pick(self.places.name, places),
                self.places.coarse[places],
            ),
            profile=self.profile.take(chosen),
            country=self.country.take(chosen),
            position=self.position[chosen],
        )

    def hashtags_by_post(self) -> list[list[str]]:
        """A list of hashtags for each post."""
        ends = np.bincount(self.hashtag_rows, minlength=len(self)).cumsum().tolist()
        names = self.hashtags.to_pylist()
        return [names[start:end] for start, end in zip([0, *ends], ends, strict=False)]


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
    control: int
    deleted: list[int]  # keys of deleted posts; their notices are counted in `control`
    rejects: list[Reject]
    warnings: list[Reject] = []  # the first post to be kept in spite of each kind of damage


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
        id=pa.concat_arrays([part.id for part in parts]),
        has_x_id=np.concatenate([part.has_x_id for part in parts]),
        key=np.concatenate([part.key for part in parts]),
        time_ms=np.concatenate([part.time_ms for part in parts]),
        author=np.concatenate([part.author for part in parts]),
        has_author=np.concatenate([part.has_author for part in parts]),
        text=pa.concat_arrays([part.text for part in parts]),
        retweet=np.concatenate([part.retweet for part in parts]),
        hashtags=pa.concat_arrays([part.hashtags for part in parts]),
        hashtag_rows=np.concatenate([part.hashtag_rows + start for part, start in shifted]),
        point=np.concatenate([part.point for part in parts]),
        places=Places(
            np.concatenate([part.places.rows + start for part, start in shifted]),
            np.concatenate([part.places.box for part in parts]),
            _end_to_end(part.places.name for part in parts),
            np.concatenate([part.places.coarse for part in parts]),
        ),
        profile=pa.concat_arrays([part.profile for part in parts]),
        country=pa.concat_arrays([part.country for part in parts]),
        position=np.concatenate([part.position for part in parts]),
    )
    if (joined.position[1:] >= joined.position[:-1]).all():
        return joined
    return joined.take(np.argsort(joined.position, kind="stable"))


def pick(items: list[Item], rows: NDArray[np.intp]) -> list[Item]:
    return [items[row] for row in rows.tolist()]


def _follow(
    owners: NDArray[np.intp], chosen: NDArray[np.intp], posts: int
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Which items belong to the `chosen` posts, and the new row of each one's post."""
    counts = np.bincount(owners, minlength=posts)
    starts, kept = (counts.cumsum() - counts)[chosen], counts[chosen]
    rows = np.repeat(np.arange(len(chosen)), kept)
    return np.arange(len(rows)) + (starts - (kept.cumsum() - kept))[rows], rows


def _end_to_end(lists: Iterable[list[str]]) -> list[str]:
    return functools.reduce(operator.iadd, lists, [])
