"""Steps' marks, on a Cluster whose slots are rolled back one at a time."""

from datetime import date

import pytest
from msgspec.structs import replace

from tagdrift.pipeline.calendar import Period
from tagdrift.pipeline.store import Blob, Chunk, Writes
from tagdrift.store.progress import Passed, advance, join, standings
from tagdrift.store.rewind import broken_from, rewind
from tagdrift.store.slots import RolledBackError
from tagdrift.store.state import STEP_SHARDS, note, read_state
from tagdrift.store.turn import Turn

MONDAY, TUESDAY = date(2024, 3, 4), date(2024, 3, 5)
FRAMES = Blob("frames", 3)


@pytest.fixture
def store(cluster_store):
    note(cluster_store.slots, {"partition_count": 2})
    return cluster_store


def turn(store, worker="one"):
    return Turn(store.client, store.slots.namespace, worker)


def ingest(store, day, at_ms=1, partitions=(0, 1)):
    for partition in partitions:
        join(store.slots, partition)
        [(own, seen, _)] = standings(store.slots, [partition])
        markers = (*own.markers, Passed(Period(day).number, at_ms))
        after = replace(own, offset=own.offset + 10, markers=markers)
        assert advance(store.slots, partition, seen, after, Writes([Chunk(day, "0", b"rows")]))


def tell(store, day):
    ours = turn(store)
    ours.put(day, {FRAMES: b"frames"}, {"witnesses": b"text"})
    for step in ("fold", "record", "test", "tell"):
        ours.commit(step, STEP_SHARDS[step], Period(day).number)


def snapshot(store, slot):
    """A function that puts one slot back as it is now."""

    def keys():
        return list(store.client.scan_iter(store.slots.key(slot, "*")))

    dumps = {key: store.client.dump(key) for key in keys()}

    def restore():
        for key in keys():
            store.client.delete(key)
        for key, dump in dumps.items():
            store.client.restore(key, 0, dump)

    return restore


def repair(store):
    ours = turn(store)
    first_day = broken_from(ours.state)
    rewind(ours.slots, ours.state, first_day)
    assert broken_from(read_state(store.slots)) is None
    return date.fromordinal(first_day)


def test_what_a_step_puts_is_seen_by_itself_at_once_and_by_others_with_its_mark(store):
    ingest(store, MONDAY)
    ours = turn(store)
    ours.put(MONDAY, {FRAMES: b"frames"}, {"witnesses": b"text"})
    assert ours.get(MONDAY, [Blob("other"), FRAMES]) == [None, b"frames"]
    assert list(ours.texts(MONDAY, ["other", "witnesses"])) == [None, b"text"]
    assert store.get(MONDAY, [FRAMES]) == [None]
    ours.commit("fold", [3], Period(MONDAY).number)
    assert store.get(MONDAY, [FRAMES]) == [b"frames"]
    assert read_state(store.slots).marks == ours.state.marks


@pytest.mark.parametrize("slot", ["p1", "s9", "main"])
def test_work_that_spans_a_rollback_of_any_slot_is_refused(store, slot):
    ingest(store, MONDAY)
    restore, ours = snapshot(store, slot), turn(store)
    ours.confirm("fold", [3])
    restore()
    with pytest.raises(RolledBackError):
        ours.confirm("fold", [3])


def test_a_scorer_that_was_overtaken_stores_nothing(store):
    ingest(store, MONDAY)
    slow = turn(store, "slow")
    tell(store, MONDAY)
    slow.put(MONDAY, {FRAMES: b"made of chunks that had gone"}, {})
    with pytest.raises(RolledBackError):
        slow.confirm("fold", [3])
    with pytest.raises(RolledBackError):
        slow.commit("fold", [3], Period(MONDAY).number)
    assert store.get(MONDAY, [FRAMES]) == [b"frames"]


def test_a_shard_that_loses_an_open_days_results_only_does_them_again(store):
    ingest(store, MONDAY)
    restore = snapshot(store, "s3")
    tell(store, MONDAY)
    restore()
    state = read_state(store.slots)
    assert (broken_from(state), state.unscored(3), state.done("fold")) == (None, [MONDAY], 0)


@pytest.mark.parametrize("slot", ["s3", "main"])
def test_a_slot_that_loses_a_closed_day_has_it_read_from_kafka_again(store, slot):
    ingest(store, MONDAY)
    tell(store, MONDAY)
    store.close(MONDAY)
    restore = snapshot(store, slot)
    ingest(store, TUESDAY)
    tell(store, TUESDAY)
    store.close(TUESDAY)
    assert broken_from(read_state(store.slots)) is None
    restore()

    assert repair(store) == TUESDAY
    state = read_state(store.slots)
    assert [own.offset for own in state.partitions.values()] == [10, 10]
    assert state.done("tell") == state.marks["fold", 0].period == Period(MONDAY).number
    assert (store.closed_days(), store.get(MONDAY, [FRAMES])) == ([MONDAY], [b"frames"])
    ingest(store, TUESDAY, at_ms=2)
    assert list(store.chunks(TUESDAY, ["0"])) == [b"rows"] * 2


def test_results_are_made_again_if_a_partition_was_read_again_beneath_them(store):
    ingest(store, MONDAY)
    tell(store, MONDAY)
    store.close(MONDAY)
    restore = snapshot(store, "p1")
    ingest(store, TUESDAY)
    tell(store, TUESDAY)
    restore()
    ingest(store, TUESDAY, at_ms=2, partitions=[1])

    assert repair(store) == TUESDAY
    assert store.get(TUESDAY, [FRAMES]) == [None]
    assert list(store.chunks(TUESDAY, ["0"])) == [b"rows"] * 2


def test_a_partition_that_joins_late_starts_after_what_was_recorded(store):
    ingest(store, MONDAY)
    tell(store, MONDAY)
    assert (join(store.slots, 1).ended, join(store.slots, 2).ended) == (0, Period(MONDAY).number)
