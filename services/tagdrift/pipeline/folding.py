"""Folds a day's chunks into frames. Duplicates, order and batching all vanish here."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, count

import msgspec
import numpy as np
from numpy.typing import NDArray

from tagdrift.pipeline import layout, runs
from tagdrift.pipeline.frames import Frames, Grouped

_decode_mentions = msgspec.msgpack.Decoder(layout.Mentions).decode


@dataclass(frozen=True, slots=True)
class Folded:
    frames: Frames
    witnesses: Grouped  # the post that placed each author, and no longer who the author was
    text_names: list[str]  # what a witness's `text` indexes


def fold_mentions(stored: Iterable[bytes], only: str | None = None) -> Folded | None:
    """Each author counts once, at the county of their earliest post; ties go by id, then county."""
    chunks = [_decode_mentions(data) for data in stored]
    if only is not None:
        chunks = [_narrow(chunk, only) for chunk in chunks if only in chunk.hashtags]
    if not chunks:
        return None
    listed = list(chain.from_iterable(chunk.hashtags for chunk in chunks))
    hashtags = sorted(set(listed))
    number = dict(zip(hashtags, count()))
    hashtag = np.repeat(
        np.fromiter(map(number.__getitem__, listed), np.uint64, len(listed)),
        np.frombuffer(b"".join(chunk.lengths for chunk in chunks), layout.COUNT),
    )
    rows = np.frombuffer(b"".join(chunk.rows for chunk in chunks), layout.MENTION_ROW)
    chunk_sizes = [len(chunk.rows) // rows.itemsize for chunk in chunks]
    text = np.repeat(np.arange(len(chunks), dtype=np.uint32), chunk_sizes)

    # One sort does it: the hashtag in the high bits, the author's hash in the rest.
    author = runs.scramble(rows["author"])
    order = _order_by(hashtag, author)
    rows, hashtag, text, author = rows.take(order), hashtag[order], text[order], author[order]
    begins = runs.starts(author + hashtag)
    earliest = runs.least(begins, rows["time_ms"], rows["key"], rows["county"])
    county = np.maximum.reduceat(np.where(earliest, rows["county"], 0), begins).astype(np.uint64)
    hours = np.bitwise_or.reduceat(np.uint64(1) << rows["hour"], begins)

    cell, counts = np.unique(hashtag[begins] << 36 | county << 24 | hours, return_counts=True)
    cells = np.empty(len(cell), layout.CELL_ROW)
    cells["county"], cells["hours"], cells["count"] = cell >> 24 & 0xFFF, cell & 0xFFFFFF, counts

    witnesses = np.empty(len(rows), layout.WITNESS_ROW)
    witnesses["text"] = text
    for column in ("key", "time_ms", "text_row", "county"):
        witnesses[column] = rows[column]
    return Folded(
        Frames(hashtags, np.bincount((cell >> 36).astype(np.intp)), cells),
        Grouped(
            hashtags, np.bincount(hashtag[earliest].astype(np.intp)), witnesses.compress(earliest)
        ),
        [chunk.text for chunk in chunks],
    )


def fold_ledger(stored: Iterable[bytes]) -> tuple[NDArray[np.void], int]:
    """One row for each distinct post, located if any copy of it was; and how many were copies."""
    rows = np.frombuffer(b"".join(stored), layout.LEDGER_ROW)
    if len(runs.starts(np.sort(rows["key"]))) == len(rows):
        return rows, 0
    rows = rows.take(np.argsort(rows["key"]))
    # As unsigned, "no county" sorts last.
    county = rows["county"].astype(np.uint16)
    best = rows.compress(
        runs.least(runs.starts(rows["key"]), county, rows["minute"], rows["method"])
    )
    distinct = best.take(runs.starts(best["key"]))
    return distinct, len(rows) - len(distinct)


def _order_by(hashtag: NDArray[np.uint64], author: NDArray[np.uint64]) -> runs.Rows:
    """An order by hashtag in which each author's rows are together."""
    bits = max(int(hashtag.max()).bit_length(), 1)
    packed = hashtag << (64 - bits) | author >> bits
    order = np.argsort(packed)
    if len(runs.starts(packed[order])) == len(runs.starts((author + hashtag)[order])):
        return order
    return np.lexsort((author, hashtag))  # two authors met in the shortened hash


def _narrow(chunk: layout.Mentions, hashtag: str) -> layout.Mentions:
    at = chunk.hashtags.index(hashtag)
    lengths = np.frombuffer(chunk.lengths, layout.COUNT)
    rows = np.frombuffer(chunk.rows, layout.MENTION_ROW)[lengths[:at].sum() :][: lengths[at]]
    return layout.Mentions(chunk.text, [hashtag], lengths[at : at + 1].tobytes(), rows.tobytes())
