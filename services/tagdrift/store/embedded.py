"""The store on SQLite, for replay. Several processes may open the same files."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path

from tagdrift.errors import TagdriftError
from tagdrift.pipeline.store import FORMAT_VERSION, Writes

_TABLES = """
CREATE TABLE main.days (day INTEGER PRIMARY KEY);
CREATE TABLE main.blobs (day INTEGER, name TEXT, data BLOB, UNIQUE (day, name));
CREATE TABLE spill.chunks (day INTEGER, lane TEXT, data BLOB);
CREATE INDEX spill.lanes ON chunks (day, lane);
CREATE TABLE spill.texts (day INTEGER, name TEXT, data BLOB, UNIQUE (day, name));
CREATE TABLE spill.deleted (key INTEGER PRIMARY KEY);
"""
_IF_OPEN = "SELECT ?1, ?2, ?3 WHERE ?1 NOT IN days"
_IF_CLOSED = "SELECT ?1, ?2, ?3 WHERE ?1 IN days"


class EmbeddedStore:
    """Closed days go to `path`. Chunks, text and deletions go to `spill`, which is thrown away.

    Without `spill` the store is a finished replay, open for reading only.
    """

    def __init__(self, path: Path, spill: Path | None = None) -> None:
        self.path, self.spill = path, spill
        address = path.absolute().as_uri() + ("" if spill else "?mode=ro")
        is_new = not path.exists()
        self._db = sqlite3.connect(address, uri=True, timeout=600, isolation_level=None)
        self._db.execute("ATTACH ? AS spill", [spill.absolute().as_uri() if spill else ":memory:"])
        if spill:
            # A replay that is cut short is run again, so nothing needs to reach the disk early.
            for schema in ("main", "spill"):
                for pragma in (
                    "page_size=16384",
                    "journal_mode=WAL",
                    "synchronous=OFF",
                    "secure_delete=OFF",
                ):
                    self._db.execute(f"PRAGMA {schema}.{pragma}")
        if is_new:
            self._db.executescript(f"{_TABLES} PRAGMA user_version = {FORMAT_VERSION};")
        elif not spill:
            self._db.executescript(_TABLES[_TABLES.index("CREATE TABLE spill") :])
        [(version,)] = self._db.execute("PRAGMA user_version")
        if version != FORMAT_VERSION:
            raise TagdriftError(
                f"{path} has format {version}; this tagdrift reads {FORMAT_VERSION}"
            )

    def release(self) -> None:
        self._db.close()

    def finish(self) -> None:
        """Leaves `path` as one file that can be moved. No other process may still have it open."""
        self._db.execute("PRAGMA main.journal_mode=DELETE")
        self.release()

    def append(self, writes: Writes) -> None:
        with self._transaction():
            for table, rows in (("chunks", writes.chunks), ("texts", writes.texts)):
                values = [(day.toordinal(), name, data) for day, name, data in rows]
                self._db.executemany(f"INSERT OR REPLACE INTO {table} {_IF_OPEN}", values)
            keys = [(_signed(key),) for key in writes.deleted]
            self._db.executemany("INSERT OR IGNORE INTO deleted VALUES (?)", keys)

    def open_days(self) -> list[date]:
        return self._days("SELECT DISTINCT day FROM chunks ORDER BY day")

    def chunks(self, day: date, lane: str) -> Iterator[bytes]:
        query = "SELECT data FROM chunks WHERE day = ? AND lane = ?"
        return (data for (data,) in self._db.execute(query, (day.toordinal(), lane)))

    def close(self, day: date, blobs: Mapping[str, bytes]) -> None:
        with self._transaction():
            if self._db.execute(
                "INSERT OR IGNORE INTO days VALUES (?)", [day.toordinal()]
            ).rowcount:
                self._db.execute("DELETE FROM chunks WHERE day = ?", [day.toordinal()])
                self._insert(day, blobs, {})

    def closed_days(self) -> list[date]:
        return self._days("SELECT day FROM days ORDER BY day")

    def get(self, day: date, name: str) -> bytes | None:
        return self._one("blobs", day, name)

    def put(self, day: date, blobs: Mapping[str, bytes], texts: Mapping[str, bytes]) -> None:
        with self._transaction():
            self._insert(day, blobs, texts)

    def texts(self, day: date, names: Sequence[str]) -> Iterator[bytes | None]:
        return (self._one("texts", day, name) for name in names)

    def drop_texts(self, day: date, keep: Sequence[str]) -> None:
        query = "DELETE FROM texts WHERE day = ? AND name NOT IN (SELECT value FROM json_each(?))"
        self._db.execute(query, (day.toordinal(), json.dumps(list(keep))))

    def deleted(self, keys: Sequence[int]) -> list[bool]:
        query = "SELECT value IN deleted FROM json_each(?)"
        return [
            bool(hit) for (hit,) in self._db.execute(query, [json.dumps([*map(_signed, keys)])])
        ]

    def prune(self, before: date) -> None:
        with self._transaction():
            for table in ("texts", "blobs", "days"):
                query = f"DELETE FROM {table} WHERE day < ? AND day IN days"
                self._db.execute(query, [before.toordinal()])

    def _insert(self, day: date, blobs: Mapping[str, bytes], texts: Mapping[str, bytes]) -> None:
        for table, named in (("blobs", blobs), ("texts", texts)):
            values = [(day.toordinal(), name, data) for name, data in named.items()]
            self._db.executemany(f"INSERT OR REPLACE INTO {table} {_IF_CLOSED}", values)

    def _one(self, table: str, day: date, name: str) -> bytes | None:
        query = f"SELECT data FROM {table} WHERE day = ? AND name = ?"
        row = self._db.execute(query, (day.toordinal(), name)).fetchone()
        return row[0] if row else None

    def _days(self, query: str) -> list[date]:
        return [date.fromordinal(day) for (day,) in self._db.execute(query)]

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield


def _signed(key: int) -> int:
    """SQLite's integers have a sign."""
    return key - (1 << 63)
