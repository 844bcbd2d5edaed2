"""Ways in which a real Redis answers, yet takes no writes. Each lasts for a `with` block."""

import socket
import threading
from contextlib import contextmanager, suppress

from redis import ResponseError

from tests.servers.process import wait_until


@contextmanager
def configured(server, name, value):
    with server.client() as client:
        before = client.config_get(name)[name]
        client.config_set(name, value)
        try:
            yield client
        finally:
            client.config_set(name, before)


def full(server):
    return configured(server, "maxmemory", 1)


def without_replicas(server):
    return configured(server, "min-replicas-to-write", 1)


@contextmanager
def unable_to_save(server):
    server.snapshot.unlink(missing_ok=True)
    server.snapshot.mkdir()
    with configured(server, "save", "3600 1") as client:
        try:
            client.bgsave()
            wait_until(lambda: client.info()["rdb_last_bgsave_status"] == "err")
            yield
        finally:
            server.snapshot.rmdir()


@contextmanager
def busy(server):
    def spin():
        with suppress(ResponseError):
            server.client().eval("while true do end", 0)

    def is_busy():
        try:
            return not client.ping()
        except ResponseError:
            return True

    with configured(server, "busy-reply-threshold", 10) as client:
        (script := threading.Thread(target=spin)).start()
        wait_until(is_busy)
        try:
            yield
        finally:
            client.script_kill()
            script.join()


@contextmanager
def demoted(server):
    with server.client() as client, held_port() as port:
        client.replicaof("127.0.0.1", port)
        try:
            yield
        finally:
            client.replicaof("NO", "ONE")


@contextmanager
def held_port():
    """A port of ours on which nothing answers."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


REDIS_FAULTS = {
    "OOM": full,
    "NOREPLICAS": without_replicas,
    "MISCONF": unable_to_save,
    "BUSY": busy,
    "READONLY": demoted,
}
