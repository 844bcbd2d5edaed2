"""One suite for both stores."""

from datetime import date

import pytest

from tagdrift.pipeline import Chunk, Text, Writes
from tagdrift.store.embedded import EmbeddedStore

MONDAY, TUESDAY, WEDNESDAY = date(2024, 3, 4), date(2024, 3, 5), date(2024, 3, 6)
BINARY = bytes(range(256))


@pytest.fixture(params=["embedded", "redis"])
def store(request, tmp_path):
    if request.param == "embedded":
        return EmbeddedStore(tmp_path / "frames.sqlite", tmp_path / "spill.sqlite")
    from tagdrift.store.connect import connect
    from tagdrift.store.redis import RedisStore

    connection = request.getfixturevalue("connection")
    return RedisStore(connect(connection), connection.namespace)


def add(store, day, *chunks, lane="rows"):
    store.append(Writes([Chunk(day, lane, data) for data in chunks], [Text(day, "t", b"words")]))


def test_an_empty_store_has_nothing(store):
    assert store.open_days() == store.closed_days() == []
    assert list(store.chunks(MONDAY, "rows")) == []
    assert store.get(MONDAY, "blob") is None
    assert list(store.texts(MONDAY, ["t"])) == [None]
    assert list(store.texts(MONDAY, [])) == store.deleted([]) == []


def test_a_lane_keeps_every_chunk_even_equal_ones(store):
    many = [number.to_bytes(2) for number in range(2500)]
    add(store, MONDAY, BINARY, BINARY, *many)
    add(store, MONDAY, b"other lane", lane="other")
    add(store, TUESDAY, b"other day")
    assert sorted(store.chunks(MONDAY, "rows")) == sorted([BINARY, BINARY, *many])


def test_days_are_listed_in_order(store):
    for day in (WEDNESDAY, MONDAY, TUESDAY):
        add(store, day, b"x")
    store.close(MONDAY, {})
    assert (store.closed_days(), store.open_days()) == ([MONDAY], [TUESDAY, WEDNESDAY])


def test_closing_swaps_chunks_for_blobs_and_keeps_texts(store):
    add(store, MONDAY, b"x")
    store.append(Writes(texts=[Text(MONDAY, "more", b"stale")]))
    store.append(Writes(texts=[Text(MONDAY, "more", b"text")]))
    store.close(MONDAY, {"frames": BINARY})
    assert list(store.chunks(MONDAY, "rows")) == []
    assert store.get(MONDAY, "frames") == BINARY
    assert list(store.texts(MONDAY, ["more", "absent", "t"])) == [b"text", None, b"words"]


def test_a_second_close_changes_nothing(store):
    add(store, MONDAY, b"x")
    store.close(MONDAY, {"frames": b"first"})
    store.close(MONDAY, {"frames": b"second", "extra": b"x"})
    assert (store.get(MONDAY, "frames"), store.get(MONDAY, "extra")) == (b"first", None)


def test_a_closed_day_takes_no_more_chunks_or_texts(store):
    add(store, MONDAY, b"x")
    store.close(MONDAY, {})
    chunks = [Chunk(MONDAY, "rows", b"late"), Chunk(TUESDAY, "rows", b"on time")]
    store.append(Writes(chunks, [Text(MONDAY, "t", b"late")]))
    assert list(store.texts(MONDAY, ["t"])) == [b"words"]
    assert store.open_days() == [TUESDAY]
    assert list(store.chunks(TUESDAY, "rows")) == [b"on time"]


def test_put_adds_only_to_a_closed_day(store):
    add(store, MONDAY, b"x")
    store.put(MONDAY, {"early": b"x"}, {})
    store.close(MONDAY, {})
    store.put(MONDAY, {"scores": b"s"}, {"shown": b"t"})
    assert (store.get(MONDAY, "early"), store.get(MONDAY, "scores")) == (None, b"s")
    assert list(store.texts(MONDAY, ["shown"])) == [b"t"]


def test_dropping_texts_spares_those_named_and_other_days(store):
    add(store, MONDAY, b"x")
    add(store, TUESDAY, b"x")
    store.close(MONDAY, {})
    store.put(MONDAY, {}, {"shown": b"kept"})
    store.drop_texts(MONDAY, keep=["shown", "absent"])
    assert list(store.texts(MONDAY, ["t", "shown"])) == [None, b"kept"]
    assert list(store.texts(TUESDAY, ["t"])) == [b"words"]


def test_deletions_keep_all_64_bits(store):
    store.append(Writes(deleted=[0, 2**53 + 1, 2**64 - 1]))
    asked = [0, 1, 2**53, 2**53 + 1, 2**64 - 2, 2**64 - 1]
    assert store.deleted(asked) == [True, False, False, True, False, True]


def test_pruning_takes_only_earlier_closed_days(store):
    for day in (MONDAY, TUESDAY, WEDNESDAY):
        add(store, day, b"x")
    store.close(MONDAY, {"frames": b"m"})
    store.close(TUESDAY, {"frames": b"t"})
    store.prune(TUESDAY)
    assert store.closed_days() == [TUESDAY]
    assert (store.get(MONDAY, "frames"), store.get(TUESDAY, "frames")) == (None, b"t")
    store.prune(date.max)
    assert (store.closed_days(), store.open_days()) == ([], [WEDNESDAY])
