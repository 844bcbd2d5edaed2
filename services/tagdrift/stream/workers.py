"""The two workers, from their settings to their end. Each imports only what it needs."""

import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Literal

from tagdrift.broker import ensure_topics
from tagdrift.migration.upgrade import upgrade
from tagdrift.monitor.logs import log_as_json
from tagdrift.monitor.probe import Probe
from tagdrift.settings.connection import Connection
from tagdrift.settings.monitoring import Monitoring
from tagdrift.settings.rules import Rules
from tagdrift.settings.stream import Closing, Membership, Publishing
from tagdrift.store.connect import check_eviction, connect, reaching_redis
from tagdrift.store.namespace import Namespace, claim, remember, resolve
from tagdrift.store.redis import RedisStore
from tagdrift.stream.service import Service, stop_on_signal

log = logging.getLogger(__name__)


def ingest(
    connection: Connection,
    rules: Rules,
    given: Collection[str],
    membership: Membership,
    monitoring: Monitoring,
) -> None:
    with _running("ingest", connection, rules, given, monitoring) as service:
        from tagdrift.stream.ingest import run_ingest

        run_ingest(service, membership)


def score(
    connection: Connection,
    rules: Rules,
    given: Collection[str],
    closing: Closing,
    publishing: Publishing,
    membership: Membership,
    monitoring: Monitoring,
) -> None:
    with _running("score", connection, rules, given, monitoring, closing) as service:
        from tagdrift.stream.scorer import run_scorer

        run_scorer(service, closing, publishing, membership)


def open_namespace(
    connection: Connection, rules: Rules, given: Collection[str]
) -> tuple[RedisStore, Namespace]:
    """Create what is missing, and refuse servers that are down or would give wrong results."""
    connect(connection, timeout_s=5).close()  # patience is for outages that come later
    store = RedisStore(connect(connection), connection.namespace)
    ensure_topics(connection)
    with reaching_redis(connection):
        check_eviction(store.client)
        upgrade(store.slots)
        namespace = resolve(store.slots, rules, given)
        claim(store.slots, namespace)
        if "groups" in given:
            remember(store.slots, namespace, "groups")
    return store, namespace


@contextmanager
def _running(
    name: Literal["ingest", "score"],
    connection: Connection,
    rules: Rules,
    given: Collection[str],
    monitoring: Monitoring,
    closing: Closing | None = None,
) -> Iterator[Service]:
    stop = stop_on_signal()
    log_as_json(name, monitoring.log_level, connection.secrets())
    store, namespace = open_namespace(connection, rules, given)
    with Probe(connection, monitoring, name, closing) as probe:
        log.info("started in namespace %s", connection.namespace)
        yield Service(connection, namespace, store, stop, probe.owns)
    log.info("stopped")
