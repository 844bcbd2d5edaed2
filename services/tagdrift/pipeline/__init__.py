"""Posts to frames, and frames to alerts: the code that live and replay both run."""

from tagdrift.pipeline.alert import Alert
from tagdrift.pipeline.archive import Archive
from tagdrift.pipeline.calendar import Calendar
from tagdrift.pipeline.closing import fix_record, fold_day
from tagdrift.pipeline.coverage import archive_gaps
from tagdrift.pipeline.layout import SHARDS, shard_of
from tagdrift.pipeline.packing import Packed, Packer
from tagdrift.pipeline.records import HISTORY_DAYS
from tagdrift.pipeline.scoring import Scoring, forget_texts
from tagdrift.pipeline.store import FORMAT_VERSION, Chunk, Store, Text, Writes

__all__ = [
    "FORMAT_VERSION",
    "HISTORY_DAYS",
    "SHARDS",
    "Alert",
    "Archive",
    "Calendar",
    "Chunk",
    "Packed",
    "Packer",
    "Scoring",
    "Store",
    "Text",
    "Writes",
    "archive_gaps",
    "fix_record",
    "fold_day",
    "forget_texts",
    "shard_of",
]
