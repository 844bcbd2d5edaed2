"""What a dashboard reads: the live store, or a finished replay. One thread uses either."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Protocol

import msgspec

from tagdrift.errors import TagdriftError
from tagdrift.migration.old_redis import is_format_1
from tagdrift.migration.view import view_format_1
from tagdrift.pipeline.archive import Archive
from tagdrift.settings.connection import Connection
from tagdrift.store import namespace
from tagdrift.store.connect import connect, reaching_redis
from tagdrift.store.redis import RedisStore
from tagdrift.web.read_model import ReadModel, about_replay

_REDIS_TIMEOUT_S = 3
# After a failure, requests get the same answer at once for this long. If each waited for a Redis
# that hangs, they would queue until the page gave up on the dashboard.
_RETRY_AFTER_S = 1
# A model keeps what it has read. This bounds how long that outlives a restored or emptied Redis.
_MODEL_LIFE_S = 60
_RANKED_POSTS = 5_000_000  # the list of topics is summed again for each model, so this bounds it


class Readable(Protocol):
    def reading(self) -> AbstractContextManager[ReadModel]:
        """A model for one request. A store that cannot be read raises `TagdriftError`."""


class LiveStore:
    """Connects when it is first read, so the dashboard starts whether or not Redis is up."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._store: RedisStore | None = None
        self._model: tuple[object, ReadModel] | None = None
        self._failure: tuple[float, str] | None = None

    @contextmanager
    def reading(self) -> Iterator[ReadModel]:
        if self._failure and time.monotonic() < self._failure[0]:
            raise TagdriftError(self._failure[1])
        try:
            with reaching_redis(self._connection):
                yield self._current_model()
        except TagdriftError as error:
            self._failure = time.monotonic() + _RETRY_AFTER_S, str(error)
            raise

    def _current_model(self) -> ReadModel:
        name = self._connection.namespace
        self._store = self._store or RedisStore(connect(self._connection, _REDIS_TIMEOUT_S), name)
        is_old = is_format_1(self._store.slots)
        key = is_old or namespace.read_shape(self._store.slots), time.monotonic() // _MODEL_LIFE_S
        if self._model is None or self._model[0] != key:
            if is_old:
                archive, rules = view_format_1(self._store.slots)
            else:
                made = namespace.resolve(self._store.slots)
                archive, rules = Archive(self._store, made.geography), made.rules
            self._model = key, ReadModel(archive, rules, {"title": name}, _RANKED_POSTS)
        return self._model[1]


class ReplayStore:
    """Opens the folder again whenever another replay has been written into it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._model: tuple[object, ReadModel] | None = None

    @contextmanager
    def reading(self) -> Iterator[ReadModel]:
        from tagdrift.replay import outputs

        files = [self._folder / name for name in (outputs.FRAMES, outputs.TOTALS)]
        key = [(s.st_ino, s.st_mtime_ns) for s in (file.stat() for file in files if file.exists())]
        if self._model is None or self._model[0] != key:
            archive, rules = outputs.open_replay(self._folder)
            try:
                totals = msgspec.json.decode(files[1].read_bytes(), type=dict)
            except (OSError, msgspec.DecodeError) as error:
                raise TagdriftError(f"cannot read {files[1]}: {error}") from None
            title = totals.get("title") or self._folder.resolve().name
            about = about_replay(title, totals, totals.get("simulated", False))
            self._model = key, ReadModel(archive, rules, about)
        yield self._model[1]
