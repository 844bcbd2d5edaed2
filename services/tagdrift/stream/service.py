"""What the services share: how they wait out an outage, and stop."""

import logging
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from kafka.errors import KafkaError

from tagdrift.errors import TagdriftError
from tagdrift.settings.connection import Connection
from tagdrift.settings.stream import Membership
from tagdrift.store.connect import reaching_redis
from tagdrift.store.namespace import Namespace
from tagdrift.store.redis import RedisStore

log = logging.getLogger(__name__)

RETRY_S = 1
_STOP_WITHIN_S = 8  # under the ten seconds that Docker allows
_REPEAT_WARNING_S = 30


@dataclass(frozen=True)
class Service:
    connection: Connection
    namespace: Namespace
    store: RedisStore
    stop: threading.Event
    owns: Callable[[Iterable[int]], None]  # tells the health check which partitions are ours


class SessionRefusedError(TagdriftError):
    """Trying again would only leave the worker up, and out of its group."""

    def __init__(self, membership: Membership) -> None:
        super().__init__(
            f"bad setting session_timeout_s: Kafka refuses {membership.session_timeout_s:g} s;"
            " its group.min.session.timeout.ms is 6 s unless changed"
        )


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
        except SessionRefusedError:
            raise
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
