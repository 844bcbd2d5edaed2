"""What a dashboard reads: the live store, or a finished replay. One thread uses either."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Protocol

import msgspec

from tagdrift.pipeline import Archive
from tagdrift.settings.connection import Connection
from tagdrift.settings.rules import Rules
from tagdrift.store.connect import connect, reaching_redis
from tagdrift.store.ledger import Ledger
from tagdrift.store.redis import RedisStore
from tagdrift.web.read_model import ReadModel, readable

_REDIS_TIMEOUT_S = 5
# A model keeps what it has read. This bounds how long that outlives a restored or emptied Redis.
_MODEL_LIFE_S = 60


class Readable(Protocol):
    def reading(self) -> AbstractContextManager[ReadModel]:
        """A model for one request. A store that cannot be read raises `TagdriftError`."""


class LiveStore:
    """Connects when it is first read, so the dashboard starts whether or not Redis is up."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._store: RedisStore | None = None
        self._model: ReadModel | None = None
        self._key: object = None

    @contextmanager
    def reading(self) -> Iterator[ReadModel]:
        namespace = self._connection.namespace
        with reaching_redis(self._connection):
            if self._store is None:
                self._store = RedisStore(connect(self._connection, _REDIS_TIMEOUT_S), namespace)
            shape = Ledger(self._store).shape()
            key = (shape, time.monotonic() // _MODEL_LIFE_S)
            if self._model is None or key != self._key:
                known = {name: shape[name] for name in Rules().frame_shape() if name in shape}
                rules = msgspec.convert(known, Rules)
                self._model = ReadModel(Archive(self._store), rules, {"title": namespace})
                self._key = key
            yield self._model


class ReplayStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._model: ReadModel | None = None

    @contextmanager
    def reading(self) -> Iterator[ReadModel]:
        from tagdrift.replay import outputs

        if self._model is None:
            archive, rules = outputs.open_replay(self._folder)
            totals = msgspec.Raw((self._folder / outputs.TOTALS).read_bytes())
            about = {"title": readable(self._folder.resolve().name), "totals": totals}
            self._model = ReadModel(archive, rules, about)
        yield self._model
