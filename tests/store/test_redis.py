"""What is particular to Redis. The rules that every store keeps are in test_contract.py."""

from datetime import date

import pytest
import redis

from tagdrift.pipeline.store import Blob, Chunk, Text, Writes
from tagdrift.store.progress import Progress, advance, join, standings
from tagdrift.store.redis import TEXT_LIFE_MS
from tagdrift.store.state import read_state

DAY = date(2021, 3, 1)
WRITES = Writes([Chunk(DAY, "lane", b"rows")], [Text(DAY, "name", b"words")], [2**64 - 1])


def store_batch(store, seen, offset, partition=0):
    join(store.slots, partition)
    after = Progress(offset, counts={"outcome:located": offset})
    return advance(store.slots, partition, seen, after, WRITES)


def lives(store):
    """The time to live of each key that has one, by its slot and kind."""
    ttls = {key: store.client.pttl(key) for key in store.client.keys(f"{store.slots.namespace}:*")}
    return {b":".join(key.split(b":")[1:3]).decode(): ttl for key, ttl in ttls.items() if ttl >= 0}


def test_only_the_text_of_a_closed_day_expires(store):
    store.append(WRITES)
    store.put(DAY, {Blob("blob", 2): b"x"}, {"shown": b"words"})
    assert lives(store) == {}
    store.close(DAY)
    a_day = pytest.approx(TEXT_LIFE_MS, abs=60_000)
    assert lives(store) == {"{p0}:texts": a_day, "{main}:texts": a_day}


def test_text_added_later_expires_a_day_after_the_close(store):
    store.close(DAY)
    closed = store.slots.key("main", "closed")
    store.client.zincrby(closed, -TEXT_LIFE_MS / 2, DAY.toordinal())
    store.put(DAY, {}, {"shown": b"words"})
    assert lives(store) == {"{main}:texts": pytest.approx(TEXT_LIFE_MS / 2, abs=60_000)}
    store.client.zincrby(closed, -TEXT_LIFE_MS, DAY.toordinal())
    store.put(DAY, {}, {"shown": b"words"})
    assert list(store.texts(DAY, ["shown"])) == [None]


def test_a_batch_of_any_size_is_stored(store):
    chunks = [Chunk(DAY, "lane", b"%d" % number) for number in range(10_240)]
    store.append(Writes(chunks, deleted=list(range(10_000))))
    assert sorted(store.chunks(DAY, ["lane"])) == sorted(chunk.data for chunk in chunks)
    assert store.deleted([9_999, 10_000]) == [True, False]


def test_a_batch_is_stored_once_however_often_it_is_tried(cluster_store):
    assert [store_batch(cluster_store, b"", 3) for _ in range(2)] == [True, False]
    assert store_batch(cluster_store, b"", 4, partition=5)
    assert list(cluster_store.chunks(DAY, ["lane"])) == [b"rows"] * 2
    state = read_state(cluster_store.slots)
    assert {number: own.offset for number, own in state.partitions.items()} == {0: 3, 5: 4}
    assert state.outcomes["located"] == 7


def test_a_full_redis_takes_none_of_a_batch_but_still_closes_days(store):
    store_batch(store, b"", 3)
    store.client.config_set("maxmemory", 1)
    with pytest.raises(redis.OutOfMemoryError) as refusal:
        store_batch(store, standings(store.slots, [0])[0].stored, 6)
    assert "words" not in str(refusal.value)
    assert read_state(store.slots).outcomes["located"] == 3
    assert list(store.chunks(DAY, ["lane"])) == [b"rows"]
    store.put(DAY, {Blob("blob", 1): b"x"}, {})
    store.close(DAY)
    assert (store.closed_days(), store.open_days()) == ([DAY], [])


def test_an_old_deletion_notice_is_kept_only_while_an_alert_holds_its_post(store):
    store.append(Writes(deleted=[1, 2**64 - 1]))
    store.forget_deletions(DAY, still_shown=list)
    assert store.deleted([1]) == [True]
    store.forget_deletions(date(2200, 1, 1), still_shown=lambda: [2**64 - 1, 3])
    assert store.deleted([1, 2**64 - 1, 3]) == [False, True, False]
    store.forget_deletions(date(2200, 1, 2), still_shown=list)
    assert store.deleted([2**64 - 1]) == [False]
