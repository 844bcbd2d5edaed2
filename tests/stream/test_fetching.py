"""These fail when an upgrade moves what the ingest worker relies on."""

import inspect

import pytest
from aiokafka.consumer.fetcher import PartitionRecords
from aiokafka.record.default_records import DefaultRecordBatchBuilder
from aiokafka.record.memory_records import MemoryRecords

from tagdrift.stream import fetching


@pytest.mark.parametrize(
    ("ours", "name"),
    [
        (fetching.FetchingApp, "_create_directories"),
        (fetching._Consumer, "_new_consumer_thread"),
        (fetching._Consumer, "seek_to_committed"),
        (fetching._Consumer, "getmany"),
        (fetching._Consumer, "on_stop"),
        (fetching._Consumer, "verify_event_path"),
        (fetching._Thread, "_create_worker_consumer"),
    ],
)
def test_each_override_still_replaces_a_method_of_faust(ours, name):
    theirs = getattr(ours.__base__, name)
    assert list(inspect.signature(vars(ours)[name]).parameters) == list(
        inspect.signature(theirs).parameters
    )


def test_aiokafka_hands_over_its_compiled_records_uncopied():
    builder = DefaultRecordBatchBuilder(2, 0, False, -1, -1, -1, 1000)
    builder.append(0, 1234, b"key", b"value", [])
    batch = MemoryRecords(bytes(builder.build()))
    [record] = PartitionRecords(None, batch, None, 0, None, None, True, 0)
    assert (record.offset, record.timestamp, record.key, record.value) == (
        0,
        1234,
        b"key",
        b"value",
    )
    assert "_crecords" in type(record).__module__
