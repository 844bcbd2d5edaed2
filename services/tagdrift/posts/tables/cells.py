"""Reads a table's cells as posts, whatever file they came from."""

import re
from contextlib import suppress

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tagdrift.posts import arrays, ids
from tagdrift.posts.arrays import Strings
from tagdrift.posts.batch import Batch
from tagdrift.posts.hashtags import Hashtags
from tagdrift.posts.normalise import RawPlaces, RawPosts, normalise
from tagdrift.posts.tables import coordinates
from tagdrift.posts.tables.layout import Layout
from tagdrift.posts.tables.roles import USUAL_NAMES

_TRUE = ["true", "t", "1", "1.0", "yes", "y", "retweet", "retweeted"]
_SEPARATORS = b""",;|#"'[]{}()"""
_ENTITY = re.compile(r"""["'](?:tag|text)["']: ?u?["']([^"']*)""")


def read(columns: list[pa.Array], lines: NDArray[np.int64], layout: Layout) -> Batch:
    """The posts in the columns that the layout wants."""
    cells = layout.cells(columns)
    blank = arrays.blanks(len(lines))
    cell: dict[str, Strings] = {role: cells.get(role, blank) for role in USUAL_NAMES}
    post_id, edits = _first_versions(cell["id"], cell["edit_history"])

    flagged = arrays.sizes(cell["retweet"]) > 0
    retweet = arrays.sizes(cell["original_id"]) > 0
    if flagged.any():
        said = pc.ascii_lower(pc.ascii_trim_whitespace(cell["retweet"]))
        retweet = np.where(flagged, arrays.mask(pc.is_in(said, arrays.strings(_TRUE))), retweet)
    retweet |= ~flagged & arrays.mask(pc.starts_with(cell["text"], "RT @"))
    # A retweet's own text is cut short, and so is the list of the hashtags that were found in it.
    full = (arrays.sizes(cell["original_text"]) > 0) & (retweet | ~flagged)
    listed = (arrays.sizes(cell["hashtags"]) > 0) & ~full

    tagged = np.flatnonzero(arrays.sizes(cell["place"]) | arrays.sizes(cell["place_box"]))
    kinds, names, boxes = (cell[role].take(tagged) for role in ("place_type", "place", "place_box"))
    raw = RawPosts(
        id=post_id,
        edits=edits,
        time=cell["time"],
        author=_authors(cell["author"], cell["author_name"]),
        text=pc.if_else(full, cell["original_text"], cell["text"]) if full.any() else cell["text"],
        retweet=retweet | full,
        hashtags=_hashtags(cell["hashtags"].filter(listed), np.flatnonzero(listed)),
        listed=listed,
        point=coordinates.points(cells, len(lines)),
        places=RawPlaces(tagged, kinds, names, coordinates.boxes(boxes)),
        profile=arrays.either(cell["profile"], _address(cell["city"], cell["state"])),
        country=cell["country"],
        vague_ids=layout.vague_ids,
        other_cells=columns[len(layout.roles) :],
    )
    return normalise(raw, lines, layout.clock)


def _first_versions(post_id: Strings, history: Strings) -> tuple[Strings, arrays.Rows]:
    """An edit takes the id of its first version. Also gives the rows of the edits."""
    if not (edited := arrays.holding(history, b",")).any():
        return post_id, np.flatnonzero(edited)
    first = pc.extract_regex(history, r"(?P<id>\d+)").flatten()[0].fill_null("")
    edited &= (arrays.sizes(first) > 0) & arrays.mask(pc.not_equal(first, post_id))
    return pc.if_else(edited, first, post_id), np.flatnonzero(edited)


def _authors(author_id: Strings, name: Strings) -> Strings:
    """An author's id where it is sound, and otherwise their name."""
    if not arrays.content(name) or arrays.mask(pc.ascii_is_decimal(author_id)).all():
        return author_id
    unsound = arrays.matching(author_id, f"^$|{ids.ROUNDED}") & (arrays.sizes(name) > 0)
    return pc.if_else(unsound, pc.utf8_lower(pc.ascii_ltrim(name, "@")), author_id)


def _address(city: Strings, state: Strings) -> Strings:
    if not (arrays.content(city) and arrays.content(state)):
        return arrays.either(city, state)
    return pc.ascii_trim(pc.binary_join_element_wise(city, state, ", "), ", ")


def _hashtags(cells: Strings, rows: arrays.Rows) -> Hashtags:
    """From lists as JSON, Python or R writes them, or from words with any separator."""
    intricate = arrays.holding(cells, b":") | arrays.holding(cells, b"\\")
    cells = arrays.rewrite(cells, intricate | arrays.holding(cells, b"("), _bare_hashtags)
    spaced = arrays.content(cells).translate(bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS)))
    words = pc.ascii_split_whitespace(arrays.from_bytes(spaced, arrays.offsets(cells)))
    return Hashtags(words.flatten(), rows[pc.list_parent_indices(words).to_numpy()])


def _bare_hashtags(cell: str) -> str:
    if "\\u" in cell:
        with suppress(ValueError, RecursionError):
            cell = msgspec.json.encode(msgspec.json.decode(cell)).decode()
    return " ".join(_ENTITY.findall(cell)) if ":" in cell else cell.removeprefix("c(")
