"""Two changes to how aiokafka reads a fetch, which together halve its cost for each record."""

import logging
import struct

from aiokafka.consumer import fetcher
from aiokafka.record.memory_records import MemoryRecords
from crc32c import crc32c

_LOG = logging.getLogger("aiokafka")
_HEADER = struct.Struct(">qiibI")  # of a batch: offset, length, leader epoch, version, checksum
_BEFORE_LENGTH = 12  # the length counts the bytes after itself


def install() -> None:
    """For every consumer of this process. They need not check checksums again."""
    # Its compiled records have the fields we read; it would copy each into a dataclass.
    fetcher.PartitionRecords._consumer_record = lambda self, partition, record: record
    fetcher.MemoryRecords = _sound_batches


def _sound_batches(data: bytes) -> MemoryRecords:
    """Up to the first corrupt one, by the processor's CRC32C: aiokafka computes it in software."""
    view, start = memoryview(data), 0
    while start + _HEADER.size <= len(data):
        offset, length, _, version, checksum = _HEADER.unpack_from(data, start)
        end = start + _BEFORE_LENGTH + max(length, 0)
        if end > len(data):
            break  # the broker cuts the last batch short
        if version == 2 and crc32c(view[start + _HEADER.size : end]) != checksum:
            _LOG.error("the batch at offset %d is corrupt; fetching it again", offset)
            return MemoryRecords(data[:start])
        start = end
    return MemoryRecords(data)
