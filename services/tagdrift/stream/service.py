"""What the services share: how they start, wait out an outage, and stop."""

import logging
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from kafka.errors import KafkaError

from tagdrift.broker import ensure_topics
from tagdrift.errors import TagdriftError
from tagdrift.monitor.logs import log_as_json
from tagdrift.monitor.probe import Probe
from tagdrift.settings.connection import Connection
from tagdrift.settings.monitoring import Monitoring
from tagdrift.settings.rules import Rules
from tagdrift.settings.stream import Closing
from tagdrift.store.connect import connect, reaching_redis
from tagdrift.store.ledger import Ledger
from tagdrift.store.redis import RedisStore

log = logging.getLogger(__name__)

RETRY_S = 1
_STOP_WITHIN_S = 8  # under the ten seconds that Docker allows
_REPEAT_WARNING_S = 30


@dataclass(frozen=True)
class Service:
    connection: Connection
    rules: Rules
    store: RedisStore
    stop: threading.Event
    owns: Callable[[Iterable[int]], None]  # tells the health check which partitions are ours


@contextmanager
def running(
    name: Literal["ingest", "score"],
    connection: Connection,
    rules: Rules,
    monitoring: Monitoring,
    closing: Closing | None = None,
) -> Iterator[Service]:
    stop = stop_on_signal()
    log_as_json(name, monitoring.log_level, connection.secrets())
    store = open_namespace(connection, rules)
    with Probe(connection, monitoring, name, closing) as probe:
        log.info("started in namespace %s", connection.namespace)
        yield Service(connection, rules, store, stop, probe.owns)
    log.info("stopped")


def open_namespace(connection: Connection, rules: Rules) -> RedisStore:
    """Create what is missing, and refuse servers that are down or would give wrong results."""
    connect(connection, timeout_s=5).close()  # patience is for outages that come later
    store = RedisStore(connect(connection), connection.namespace)
    ensure_topics(connection)
    with reaching_redis(connection):
        Ledger(store).check_eviction()
        Ledger(store).claim(rules.frame_shape())
    return store


def now_ms() -> int:
    return time.time_ns() // 1_000_000


class Attempts:
    """Logs a failed step instead of raising. Every step starts afresh from what is stored."""

    def __init__(self, connection: Connection) -> None:
        self.failed = False
        self._connection = connection
        self._logged_at: dict[type, float] = {}

    @contextmanager
    def attempt(self, but: type[Exception] | tuple[()] = ()) -> Iterator[None]:
        self.failed = False
        try:
            with reaching_redis(self._connection):
                yield
        except but:
            raise
        except Exception as error:
            self.failed = True
            if time.time() - self._logged_at.get(type(error), 0) > _REPEAT_WARNING_S:
                self._logged_at[type(error)] = time.time()
                if isinstance(error, TagdriftError):
                    log.warning("%s; trying again", error)
                elif isinstance(error, KafkaError):
                    log.warning("Kafka at %s: %s; trying again", self._connection.kafka, error)
                else:
                    log.exception("a step failed; trying again")


def stop_on_signal() -> threading.Event:
    """Set by SIGTERM or SIGINT. Nothing needs saving, so a stop that hangs is cut short."""
    stop = threading.Event()

    def cut_short() -> None:
        log.warning("stopped in the middle of a step, which will be done again")
        os._exit(0)

    def begin_stop(*_: object) -> None:
        deadline = threading.Timer(_STOP_WITHIN_S, cut_short)
        deadline.daemon = True
        deadline.start()
        # A handler runs between any two lines of the main thread, which may hold the event's lock.
        threading.Thread(target=stop.set).start()

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, begin_stop)
    return stop
