"""What is particular to Redis. The rules that both stores keep are in test_contract.py."""

import uuid
from datetime import date

import pytest
import redis

from tagdrift.errors import TagdriftError, UnavailableError
from tagdrift.pipeline import Chunk, Text, Writes
from tagdrift.settings.connection import Connection
from tagdrift.settings.rules import Rules
from tagdrift.store.connect import connect
from tagdrift.store.ledger import Ledger, Progress
from tagdrift.store.redis import TEXT_LIFE_MS, RedisStore

DAY = date(2021, 3, 1)
WRITES = Writes([Chunk(DAY, "lane", b"rows")], [Text(DAY, "name", b"words")], [2**64 - 1])


@pytest.fixture
def store(redis_server):
    client = connect(Connection(redis=redis_server.start().url))
    yield RedisStore(client, uuid.uuid4().hex)
    client.config_set("maxmemory", 0, "maxmemory-policy", "noeviction")


@pytest.fixture
def ledger(store):
    ledger = Ledger(store)
    ledger.claim(Rules().frame_shape())
    return ledger


def advance(ledger, seen, offset):
    return ledger.advance(0, seen, Progress(offset), WRITES, {"outcome:located": 3})


def lives(store):
    """The time to live of each key that has one."""
    ttls = {key.decode(): store.client.pttl(key) for key in store.client.keys(f"{store.prefix}*")}
    return {key.split(":")[1]: ttl for key, ttl in ttls.items() if ttl >= 0}


def test_only_the_text_of_a_closed_day_expires(store):
    store.append(WRITES)
    assert lives(store) == {}
    store.close(DAY, {"blob": b"x"})
    assert lives(store) == {"texts": pytest.approx(TEXT_LIFE_MS, abs=60_000)}


def test_text_added_later_expires_a_day_after_the_close(store):
    store.close(DAY, {"blob": b"x"})
    store.client.zincrby(f"{store.prefix}closed", -TEXT_LIFE_MS / 2, DAY.toordinal())
    store.put(DAY, {}, {"shown": b"words"})
    assert lives(store) == {"texts": pytest.approx(TEXT_LIFE_MS / 2, abs=60_000)}
    store.client.zincrby(f"{store.prefix}closed", -TEXT_LIFE_MS, DAY.toordinal())
    store.put(DAY, {}, {"shown": b"words"})
    assert list(store.texts(DAY, ["shown"])) == [None]


def test_a_batch_of_any_size_is_stored(store):
    chunks = [Chunk(DAY, "lane", b"%d" % number) for number in range(10_240)]
    store.append(Writes(chunks, deleted=list(range(10_000))))
    assert sorted(store.chunks(DAY, "lane")) == sorted(chunk.data for chunk in chunks)
    assert store.deleted([9_999, 10_000]) == [True, False]


def test_a_batch_is_stored_once_however_often_it_is_tried(store, ledger):
    seen = ledger.progress(0)
    assert [advance(ledger, seen, 3) for _ in range(2)] == [True, False]
    assert list(store.chunks(DAY, "lane")) == [b"rows"]
    assert (ledger.offsets(), ledger.read().outcomes["located"]) == ({0: 3}, 3)


def test_a_batch_read_before_a_close_is_refused_after_it(store, ledger):
    seen = ledger.progress(0)
    store.close(DAY, {})
    assert not advance(ledger, seen, 3)
    assert ledger.progress(0) == (Progress(), DAY)


def test_a_full_redis_takes_none_of_a_batch_but_still_closes_days(store, ledger):
    advance(ledger, ledger.progress(0), 3)
    store.client.config_set("maxmemory", 1)
    with pytest.raises(redis.OutOfMemoryError):
        advance(ledger, ledger.progress(0), 6)
    assert (ledger.offsets(), ledger.read().outcomes["located"]) == ({0: 3}, 3)
    assert list(store.chunks(DAY, "lane")) == [b"rows"]
    with store.unbroken():
        store.close(DAY, {"blob": b"x"})
    assert store.closed_days() == [DAY]


@pytest.mark.parametrize("event", ["restart", "flush"])
def test_work_that_spans_two_histories_is_not_stored(store, ledger, redis_server, event):
    store.append(WRITES)
    store.client.save()
    with store.unbroken():
        store.confirm()
        if event == "restart":
            redis_server.kill()
            redis_server.start()
        else:
            store.client.delete(*store.client.keys(f"{store.prefix}*"))
        with pytest.raises(UnavailableError, match="restarted or restored"):
            store.close(DAY, {"blob": b"x"})
    assert store.closed_days() == []


def test_a_day_scored_twice_counts_its_alerts_once(ledger):
    for _ in range(2):
        ledger.mark_scored(DAY, {0: 2, 1: 1}, now_ms=5)
    ledger.mark_scored(date(2021, 2, 1), {0: 7}, now_ms=6)
    assert (ledger.read().alerts, ledger.read().scored) == (3, {0: DAY, 1: DAY})


def test_deletion_notices_are_kept_until_their_day_is_past(store, ledger):
    store.append(WRITES)
    ledger.forget_deletions(DAY)
    assert store.deleted(WRITES.deleted) == [True]
    ledger.forget_deletions(date.max)
    assert store.deleted(WRITES.deleted) == [False]


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        (Rules(timezone="America/Chicago"), 'timezone = "UTC", not "America/Chicago"'),
        (Rules(count="posts"), 'count = "authors", not "posts"'),
        (Rules(groups={"irma": ["#irma"]}), "groups = {}"),
    ],
)
def test_settings_that_shape_frames_cannot_change(ledger, rules, cause):
    with pytest.raises(TagdriftError, match=cause):
        ledger.claim(rules.frame_shape())
    ledger.claim(Rules(alpha=0.05).frame_shape())
    assert ledger.shape() == Rules().frame_shape()


def test_another_format_is_refused(store, ledger):
    store.client.hset(f"{store.prefix}shape", "format", 0)
    with pytest.raises(TagdriftError, match="format = 0"):
        ledger.shape()


def test_a_policy_that_evicts_frames_is_refused_and_one_that_evicts_text_is_told(
    store, ledger, caplog
):
    ledger.check_eviction()
    assert not caplog.text
    store.client.config_set("maxmemory-policy", "volatile-lru")
    ledger.check_eviction()
    assert "may lose their posts" in caplog.text
    store.client.config_set("maxmemory-policy", "allkeys-lfu")
    with pytest.raises(TagdriftError, match="allkeys-lfu"):
        ledger.check_eviction()


def test_the_policy_is_checked_where_config_is_forbidden(store, redis_server, caplog):
    store.client.config_set("maxmemory-policy", "allkeys-lru")
    store.client.execute_command("ACL SETUSER managed reset on >word ~* +@all -config")
    client = redis.from_url(redis_server.url, username="managed", password="word")
    with pytest.raises(TagdriftError, match="allkeys-lru"):
        Ledger(RedisStore(client, "managed")).check_eviction()
    store.client.execute_command("ACL SETUSER managed -info")
    Ledger(RedisStore(client, "managed")).check_eviction()
    assert "does not tell" in caplog.text
