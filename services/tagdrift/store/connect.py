"""The Redis client: for one node, a primary with replicas, or a Cluster, whichever answers."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from redis import Redis, RedisCluster, exceptions
from redis.backoff import NoBackoff
from redis.cluster import ClusterNode
from redis.retry import Retry
from redis.sentinel import SentinelConnectionPool

from tagdrift.errors import TagdriftError, UnavailableError
from tagdrift.settings.connection import Connection

log = logging.getLogger(__name__)

Client = Any  # Redis or RedisCluster; redis-py types every reply as possibly awaitable
Address = tuple[str, int]

_PASSING_REFUSALS = ("NOREPLICAS", "MISCONF", "BUSY", "UNBLOCKED")  # redis-py has no class for them
_REPLICAS_WAIT_S = 3


class Memory(NamedTuple):
    """None where Redis does not tell. A limit of 0 is no limit."""

    used_bytes: int | None
    limit_bytes: int | None


def connect(connection: Connection, timeout_s: float = 30) -> Client:
    """A client that has been answered once. It follows a failover, but repeats no command."""
    if connection.redis_ca_file and not Path(connection.redis_ca_file).is_file():
        raise TagdriftError(f"bad setting redis_ca_file: no file {connection.redis_ca_file}")
    url = urlsplit(connection.redis)
    options: dict[str, Any] = {
        "username": unquote(url.username or "") or None,
        "password": unquote(url.password or "") or connection.redis_password or None,
        "socket_connect_timeout": min(timeout_s, 5),
        "socket_timeout": timeout_s,
        "socket_keepalive": True,
        "retry": Retry(NoBackoff(), 0),  # a write whose reply was lost may have been applied
        "protocol": 2,
    }
    if url.scheme == "rediss":
        ca_file = connection.redis_ca_file or None
        options |= {"ssl": True, "ssl_ca_certs": ca_file, "ssl_check_hostname": True}
    nodes, database = _Nodes(connection.redis_nodes(), options), int(url.path[1:] or 0)
    with reaching_redis(connection):
        _, hello = next(nodes.greet(connection.redis_nodes()))
        if hello[b"mode"] == b"sentinel":
            raise TagdriftError("bad setting redis: list the primary and its replicas, no Sentinel")
        if hello[b"mode"] == b"cluster":
            if database:
                raise TagdriftError("bad setting redis: a Redis Cluster has only database 0")
            seeds = [ClusterNode(*address) for address in connection.redis_nodes()]
            return RedisCluster(startup_nodes=seeds, reinitialize_steps=1, **options)
        # This pool drops a connection that answers READONLY, and asks `nodes` before a new one.
        client = Redis.from_pool(SentinelConnectionPool("", nodes, db=database, **options))
        client.ping()
    return client


class _Nodes:
    """Finds the primary among the listed nodes, or as the one that a listed replica follows."""

    def __init__(self, addresses: list[Address], options: dict[str, Any]) -> None:
        self._addresses = addresses
        self._options = options | {"socket_timeout": options["socket_connect_timeout"]}

    def discover_master(self, _service: str) -> Address:
        candidates = list(self._addresses)
        for address, hello in self.greet(candidates):
            if hello[b"role"] == b"master":
                return address
            with suppress(exceptions.RedisError), Redis(*address, **self._options) as replica:
                role: Any = replica.execute_command("ROLE")
                if role[0] == b"slave" and (role[1].decode(), role[2]) not in candidates:
                    candidates.append((role[1].decode(), role[2]))
        raise exceptions.ReadOnlyError("it is a replica, and no primary answers")

    def greet(self, addresses: list[Address]) -> Iterator[tuple[Address, dict[bytes, Any]]]:
        """What each node that answers says of itself. Raises if none does."""
        failures = []
        for address in addresses:
            try:
                with Redis(*address, **self._options) as node:
                    hello: Any = node.execute_command("HELLO", 2)
            except (exceptions.ConnectionError, exceptions.TimeoutError) as error:
                failures.append(error)
            else:
                yield address, dict(zip(hello[::2], hello[1::2], strict=True))
        if len(failures) == len(addresses):
            raise failures[0]


@contextmanager
def reaching_redis(connection: Connection) -> Iterator[None]:
    """Turns Redis's errors into ours: `UnavailableError` where waiting may help."""
    where = f"Redis at {connection.redis_address()}"
    try:
        yield
    except exceptions.AuthenticationError:
        raise TagdriftError(f"{where} refused the password, or needs one") from None
    except exceptions.TimeoutError as error:
        raise UnavailableError(f"{where} is not answering: {error}") from error
    except (
        exceptions.ConnectionError,
        exceptions.ClusterError,
        exceptions.RedisClusterException,
        exceptions.TryAgainError,
        exceptions.AskError,
    ) as error:
        raise UnavailableError(f"cannot reach {where}: {error}") from error
    except exceptions.OutOfMemoryError as error:
        raise UnavailableError(f"{where} is full: {error}") from error
    except exceptions.InvalidResponse:
        raise TagdriftError(f"what answers as {where} is not Redis") from None
    except exceptions.RedisError as error:
        is_passing = any(code in str(error) for code in _PASSING_REFUSALS)
        if is_passing or isinstance(error, exceptions.ReadOnlyError):
            raise UnavailableError(f"{where} takes no writes now: {error}") from error
        raise TagdriftError(f"{where} refused: {error}") from error


def memory(client: Client) -> Memory:
    """Of a Cluster, that of the primary with the least room, since one full node stops ingest."""
    nodes = [Memory(n.get("used_memory"), n.get("maxmemory")) for n in info(client, "memory")]
    return max(nodes, key=lambda node: (node.used_bytes or 0) / (node.limit_bytes or 2**60))


def check_eviction(client: Client) -> None:
    """Refuse a Redis that would drop frames when full. Managed ones allow INFO, not CONFIG."""
    for policy in {node.get("maxmemory_policy") for node in info(client, "memory")}:
        if policy is None:
            log.warning("Redis does not tell its maxmemory-policy; see that it is noeviction")
        elif policy.startswith("allkeys"):
            raise TagdriftError(
                f"Redis has maxmemory-policy {policy}, which would drop frames: set noeviction"
            )
        elif policy != "noeviction":
            log.warning(
                "Redis has maxmemory-policy %s: when it is full, frames are safe but alerts may"
                " lose their posts; set noeviction",
                policy,
            )


def wait_for_replicas(client: Client) -> None:
    """Until every replica has what its primary has now, or for a few seconds."""
    nodes, deadline_s = info(client, "replication"), time.monotonic() + _REPLICAS_WAIT_S
    written = {node.get("master_replid"): node.get("master_repl_offset") for node in nodes}
    while time.monotonic() < deadline_s and any(
        node[f"slave{number}"]["offset"] < written.get(node["master_replid"], 0)
        for node in nodes
        for number in range(node.get("connected_slaves", 0))
        if f"slave{number}" in node
    ):
        time.sleep(0.1)
        nodes = info(client, "replication")


def info(client: Client, section: str) -> list[dict[str, Any]]:
    """Each primary's. A hosted Redis may withhold it."""
    try:
        if isinstance(client, RedisCluster):
            primaries: Any = client.get_primaries()
            return [client.get_redis_connection(node).info(section) for node in primaries]
        return [client.info(section)]
    except exceptions.ResponseError:
        return [{}]
