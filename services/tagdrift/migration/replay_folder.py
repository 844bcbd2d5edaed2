"""Opens a replay of format 1 as a converted copy, so that 0.1.0 can still read the original."""

import sqlite3
import tempfile
import weakref
from collections.abc import Sequence
from contextlib import closing
from datetime import date
from pathlib import Path

from tagdrift.migration import format_1
from tagdrift.migration.closed_days import ClosedDays
from tagdrift.pipeline import layout
from tagdrift.pipeline.archive import Archive
from tagdrift.store.embedded import EmbeddedStore


def open_format_1(path: Path) -> Archive | None:
    """None for a file of another format. The copy lasts as long as the archive's store."""
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as db:
        if db.execute("PRAGMA user_version").fetchone() != (format_1.VERSION,):
            return None
        scratch = tempfile.TemporaryDirectory(prefix="tagdrift-")
        copy = Path(scratch.name, path.name)
        _copy(_OldFile(db), EmbeddedStore(copy, copy.with_name("spill.sqlite")))
    store = EmbeddedStore(copy)
    weakref.finalize(store, scratch.cleanup)
    return Archive(store, format_1.geography())


def _copy(old: "_OldFile", store: EmbeddedStore) -> None:
    days = old.days()
    records = filter(None, (old.blobs(day).get(format_1.RECORD) for day in days))
    settings = next((layout.unpack(data, format_1.Record).rules for data in records), {})
    closed = ClosedDays(old, format_1.rules(settings))
    for day in days:
        store.put(day, closed.blobs(day), {})
        store.close(day)
    store.finish()


class _OldFile:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def days(self) -> list[date]:
        rows = self._db.execute("SELECT day FROM days ORDER BY day")
        return [date.fromordinal(day) for (day,) in rows]

    def blobs(self, day: date) -> dict[str, bytes]:
        query = "SELECT name, data FROM blobs WHERE day = ?"
        return dict(self._db.execute(query, [day.toordinal()]))

    def texts(self, day: date, names: Sequence[str]) -> list[bytes | None]:
        return [None] * len(names)  # a finished replay keeps none
