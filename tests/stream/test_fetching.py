"""These fail when an upgrade moves what the ingest worker relies on."""

import inspect

import pytest
from aiokafka.consumer import fetcher
from aiokafka.consumer.group_coordinator import GroupCoordinator
from aiokafka.record.default_records import DefaultRecordBatchBuilder

from tagdrift.stream import fast_records, fetching


@pytest.mark.parametrize(
    ("ours", "name"),
    [
        (fetching.FetchingApp, "_create_directories"),
        (fetching._Consumer, "_new_consumer_thread"),
        (fetching._Consumer, "seek_to_committed"),
        (fetching._Consumer, "getmany"),
        (fetching._Consumer, "on_stop"),
        (fetching._Consumer, "verify_event_path"),
        (fetching._Thread, "on_start"),
        (fetching._Thread, "on_thread_stop"),
        (fetching._Thread, "_create_worker_consumer"),
    ],
)
def test_each_override_still_replaces_a_method_of_faust(ours, name):
    theirs = getattr(ours.__base__, name)
    assert list(inspect.signature(vars(ours)[name]).parameters) == list(
        inspect.signature(theirs).parameters
    )


def test_aiokafka_still_keeps_a_refusal_to_join_where_we_ask_for_it():
    assert "_pending_exception" in inspect.getsource(GroupCoordinator.check_errors)


def batch(value):
    builder = DefaultRecordBatchBuilder(2, 0, False, -1, -1, -1, 1000)
    builder.append(0, 1234, b"key", value, [])
    return bytes(builder.build())


def fetched(data):
    fast_records.install()
    batches = fetcher.MemoryRecords(data)
    return list(fetcher.PartitionRecords(None, batches, None, 0, None, None, False, 0))


def test_aiokafka_hands_over_its_compiled_records_uncopied():
    [record] = fetched(batch(b"value") + batch(b"cut short")[:-3])
    assert (record.offset, record.timestamp) == (0, 1234)
    assert (record.key, record.value) == (b"key", b"value")
    assert "_crecords" in type(record).__module__


def test_a_corrupt_batch_is_never_read():
    assert "MemoryRecords(" in inspect.getsource(fetcher.Fetcher._proc_fetch_request)
    assert fetched(batch(b"value").replace(b"value", b"valve")) == []
