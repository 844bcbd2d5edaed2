"""One suite for every store."""

from datetime import date

import pytest

from tagdrift.pipeline.store import Blob, Chunk, Text, Writes
from tagdrift.store.embedded import EmbeddedStore

MONDAY, TUESDAY, WEDNESDAY = date(2024, 3, 4), date(2024, 3, 5), date(2024, 3, 6)
BINARY = bytes(range(256))
OWN, FIRST, LAST = Blob("blob"), Blob("blob", 0), Blob("blob", 15)


@pytest.fixture(params=["embedded", "store", "cluster_store"])
def each(request, tmp_path):
    if request.param == "embedded":
        return EmbeddedStore(tmp_path / "frames.sqlite", tmp_path / "spill.sqlite")
    return request.getfixturevalue(request.param)


def add(store, day, *chunks, lane="rows"):
    store.append(Writes([Chunk(day, lane, data) for data in chunks], [Text(day, "t", b"words")]))


def test_an_empty_store_has_nothing(each):
    assert each.open_days() == each.closed_days() == []
    assert (list(each.chunks(MONDAY, ["rows"])), each.lanes(MONDAY)) == ([], set())
    assert each.get(MONDAY, [OWN, FIRST]) == [None, None]
    assert list(each.texts(MONDAY, ["t"])) == [None]
    assert list(each.texts(MONDAY, [])) == each.deleted([]) == each.get(MONDAY, []) == []


def test_a_lane_keeps_every_chunk_even_equal_ones(each):
    many = [number.to_bytes(2) * 500 for number in range(2500)]
    add(each, MONDAY, BINARY, BINARY, *many)
    add(each, MONDAY, b"small", lane="small")
    add(each, MONDAY, b"not asked for", lane="other")
    add(each, TUESDAY, b"other day")
    assert each.lanes(MONDAY) == {"rows", "small", "other"}
    found = each.chunks(MONDAY, ["rows", "small", "absent"])
    assert sorted(found) == sorted([BINARY, BINARY, b"small", *many])


def test_days_are_listed_in_order(each):
    for day in (WEDNESDAY, MONDAY, TUESDAY):
        add(each, day, b"x")
    each.close(MONDAY)
    assert (each.closed_days(), each.open_days()) == ([MONDAY], [TUESDAY, WEDNESDAY])


def test_a_blob_is_known_by_its_day_name_and_shard(each):
    each.put(MONDAY, {OWN: BINARY, FIRST: b"first", LAST: b"last"}, {})
    each.put(TUESDAY, {FIRST: b"later"}, {})
    each.drop(MONDAY, [FIRST, Blob("absent", 3)])
    assert each.get(MONDAY, [LAST, FIRST, OWN, Blob("blob", 1)]) == [b"last", None, BINARY, None]
    assert each.get(TUESDAY, [FIRST]) == [b"later"]


def test_closing_drops_chunks_alone_and_may_be_repeated(each):
    add(each, MONDAY, b"x")
    each.put(MONDAY, {FIRST: BINARY}, {"more": b"text"})
    for _ in range(2):
        each.close(MONDAY)
        assert list(each.chunks(MONDAY, ["rows"])) == []
        assert each.get(MONDAY, [FIRST]) == [BINARY]
        assert list(each.texts(MONDAY, ["more", "absent", "t"])) == [b"text", None, b"words"]


def test_a_closed_day_takes_no_more_chunks_or_texts(each):
    add(each, MONDAY, b"x")
    each.close(MONDAY)
    chunks = [Chunk(MONDAY, "rows", b"late"), Chunk(TUESDAY, "rows", b"on time")]
    each.append(Writes(chunks, [Text(MONDAY, "t", b"late")]))
    assert list(each.texts(MONDAY, ["t"])) == [b"words"]
    assert each.open_days() == [TUESDAY]
    assert list(each.chunks(TUESDAY, ["rows"])) == [b"on time"]


def test_dropping_texts_spares_those_named_and_other_days(each):
    add(each, MONDAY, b"x")
    add(each, TUESDAY, b"x")
    each.close(MONDAY)
    each.put(MONDAY, {}, {"shown": b"kept", "spare": b"gone"})
    each.drop_texts(MONDAY, keep=["shown", "absent"])
    assert list(each.texts(MONDAY, ["t", "spare", "shown"])) == [None, None, b"kept"]
    assert list(each.texts(TUESDAY, ["t"])) == [b"words"]


def test_deletions_keep_all_64_bits(each):
    each.append(Writes(deleted=[0, 2**53 + 1, 2**64 - 1]))
    asked = [0, 1, 2**53, 2**53 + 1, 2**64 - 2, 2**64 - 1]
    assert each.deleted(asked) == [True, False, False, True, False, True]


def test_pruning_takes_only_earlier_closed_days(each):
    for day in (MONDAY, TUESDAY, WEDNESDAY):
        add(each, day, b"x")
        each.put(day, {OWN: b"own", LAST: b"last"}, {})
    each.close(MONDAY)
    each.close(TUESDAY)
    each.prune(TUESDAY)
    assert each.closed_days() == [TUESDAY]
    assert each.get(MONDAY, [OWN, LAST]) == [None, None]
    assert each.get(TUESDAY, [OWN, LAST]) == [b"own", b"last"]
    each.prune(date.max)
    assert (each.closed_days(), each.open_days()) == ([], [WEDNESDAY])
