"""The store on SQLite, for replay. Several processes may open the same files."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path

from tagdrift.errors import TagdriftError
from tagdrift.pipeline.store import FORMAT_VERSION, Blob, Writes

_TABLES = f"""
CREATE TABLE main.days (day INTEGER PRIMARY KEY);
CREATE TABLE main.blobs (day INTEGER, name TEXT, data BLOB, UNIQUE (day, name));
CREATE TABLE main.notes (name TEXT PRIMARY KEY, data BLOB);
PRAGMA user_version = {FORMAT_VERSION};
"""
_SPILL_TABLES = """
CREATE TABLE IF NOT EXISTS spill.chunks (day INTEGER, lane TEXT, data BLOB);
CREATE INDEX IF NOT EXISTS spill.lanes ON chunks (day, lane);
CREATE TABLE IF NOT EXISTS spill.texts (day INTEGER, name TEXT, data BLOB, UNIQUE (day, name));
CREATE TABLE IF NOT EXISTS spill.deleted (key INTEGER PRIMARY KEY);
"""
# A replay that is cut short is run again, so nothing needs to reach the disk early.
_UNHURRIED = ("page_size=32768", "synchronous=OFF", "secure_delete=OFF")
_LISTED = "IN (SELECT value FROM json_each(?))"


class EmbeddedStore:
    """Blobs go to `path`. Chunks, text and deletions go to `spill`, which is thrown away.

    Without `spill` the store is a finished replay, open for reading only. One that is not `shared`
    keeps its locks until it is released, which saves taking them for every query.
    """

    def __init__(self, path: Path, spill: Path | None = None, *, shared: bool = True) -> None:
        self.path, self.spill = path, spill
        address = path.absolute().as_uri() + ("" if spill else "?mode=ro")
        is_new = not path.exists()
        self._db = sqlite3.connect(address, uri=True, timeout=600, isolation_level=None)
        self._db.execute("ATTACH ? AS spill", [spill.absolute().as_uri() if spill else ":memory:"])
        # A log writes each page twice, and only blobs are read while others are being written.
        journals = {"main": "WAL" if shared else "MEMORY", "spill": "MEMORY"}
        locking = f"locking_mode={'NORMAL' if shared else 'EXCLUSIVE'}"
        for schema, journal in journals.items() if spill else ():
            for pragma in (*_UNHURRIED, locking, f"journal_mode={journal}"):
                self._db.execute(f"PRAGMA {schema}.{pragma}")
        self._db.executescript(_TABLES * is_new + _SPILL_TABLES)
        [(version,)] = self._db.execute("PRAGMA user_version")
        if version != FORMAT_VERSION:
            self.release()
            raise TagdriftError(
                f"{path} has format {version}; this tagdrift reads {FORMAT_VERSION}"
            )

    def release(self) -> None:
        self._db.close()

    def finish(self) -> None:
        """Leaves `path` as one file that can be moved. No other process may still have it open."""
        self._db.execute("PRAGMA main.journal_mode=DELETE")
        self.release()

    def note(self, name: str) -> bytes | None:
        """What belongs to the whole replay, and to no day."""
        row = self._db.execute("SELECT data FROM notes WHERE name = ?", [name]).fetchone()
        return row[0] if row else None

    def put_note(self, name: str, data: bytes) -> None:
        self._db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", [name, data])

    def append(self, writes: Writes) -> None:
        with self._transaction():
            for table, rows in (("chunks", writes.chunks), ("texts", writes.texts)):
                query = f"INSERT OR REPLACE INTO {table} SELECT ?1, ?2, ?3 WHERE ?1 NOT IN days"
                self._db.executemany(query, [(day.toordinal(), *row) for day, *row in rows])
            keys = [(_signed(key),) for key in writes.deleted]
            self._db.executemany("INSERT OR IGNORE INTO deleted VALUES (?)", keys)

    def open_days(self) -> list[date]:
        return self._days("SELECT DISTINCT day FROM chunks ORDER BY day")

    def lanes(self, day: date) -> set[str]:
        query = "SELECT DISTINCT lane FROM chunks WHERE day = ?"
        return {lane for (lane,) in self._db.execute(query, [day.toordinal()])}

    def chunks(self, day: date, lanes: Sequence[str]) -> Iterator[bytes]:
        query = "SELECT data FROM chunks WHERE day = ? AND lane = ?"
        return (
            data for lane in lanes for (data,) in self._db.execute(query, (day.toordinal(), lane))
        )

    def get(self, day: date, blobs: Sequence[Blob]) -> list[bytes | None]:
        return list(self._named("blobs", day, map(_name, blobs)))

    def put(self, day: date, blobs: Mapping[Blob, bytes], texts: Mapping[str, bytes]) -> None:
        named = {_name(blob): data for blob, data in blobs.items()}
        with self._transaction():
            for table, rows in (("blobs", named), ("texts", texts)):
                values = [(day.toordinal(), *row) for row in rows.items()]
                self._db.executemany(f"INSERT OR REPLACE INTO {table} VALUES (?, ?, ?)", values)

    def drop(self, day: date, blobs: Sequence[Blob]) -> None:
        query = f"DELETE FROM blobs WHERE day = ? AND name {_LISTED}"
        self._db.execute(query, (day.toordinal(), json.dumps(list(map(_name, blobs)))))

    def close(self, day: date) -> None:
        with self._transaction():
            self._db.execute("INSERT OR IGNORE INTO days VALUES (?)", [day.toordinal()])
            self._db.execute("DELETE FROM chunks WHERE day = ?", [day.toordinal()])

    def closed_days(self) -> list[date]:
        return self._days("SELECT day FROM days ORDER BY day")

    def texts(self, day: date, names: Sequence[str]) -> Iterator[bytes | None]:
        return self._named("texts", day, names)

    def drop_texts(self, day: date, keep: Sequence[str]) -> None:
        query = f"DELETE FROM texts WHERE day = ? AND name NOT {_LISTED}"
        self._db.execute(query, (day.toordinal(), json.dumps(list(keep))))

    def deleted(self, keys: Sequence[int]) -> list[bool]:
        query = "SELECT value IN deleted FROM json_each(?)"
        return [
            bool(hit) for (hit,) in self._db.execute(query, [json.dumps([*map(_signed, keys)])])
        ]

    def prune(self, before: date) -> None:
        with self._transaction():
            for table in ("blobs", "texts", "days"):
                query = f"DELETE FROM {table} WHERE day < ? AND day IN days"
                self._db.execute(query, [before.toordinal()])

    def _named(self, table: str, day: date, names: Iterable[str]) -> Iterator[bytes | None]:
        """One query for each, since for a list SQLite first builds a table, which takes longer."""
        query = f"SELECT data FROM {table} WHERE day = ? AND name = ?"
        rows = (self._db.execute(query, (day.toordinal(), name)).fetchone() for name in names)
        return (row[0] if row else None for row in rows)

    def _days(self, query: str) -> list[date]:
        return [date.fromordinal(day) for (day,) in self._db.execute(query)]

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        """Locks only the files that it writes to. All write to `path` first, so none deadlock."""
        self._db.execute("BEGIN")
        with self._db:
            yield


def _name(blob: Blob) -> str:
    return blob.name if blob.shard is None else f"{blob.name}/{blob.shard}"


def _signed(key: int) -> int:
    """SQLite's integers have a sign."""
    return key - (1 << 63)
