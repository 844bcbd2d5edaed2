"""Posts to frames, and frames to alerts: the code that live and replay both run."""

from tagdrift.pipeline.alert import Alert
from tagdrift.pipeline.archive import Archive
from tagdrift.pipeline.calendar import Calendar, Period
from tagdrift.pipeline.coverage import archive_gaps
from tagdrift.pipeline.packing import Packed, Packer
from tagdrift.pipeline.records import HISTORY_DAYS
from tagdrift.pipeline.steps import Steps
from tagdrift.pipeline.store import FORMAT_VERSION, Blob, Chunk, Store, Text, Writes
from tagdrift.pipeline.topic import SHARDS, STREAM, Topic

__all__ = [
    "FORMAT_VERSION",
    "HISTORY_DAYS",
    "SHARDS",
    "STREAM",
    "Alert",
    "Archive",
    "Blob",
    "Calendar",
    "Chunk",
    "Packed",
    "Packer",
    "Period",
    "Steps",
    "Store",
    "Text",
    "Topic",
    "Writes",
    "archive_gaps",
]
