"""The Redis client, with its security set in one place."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from redis import Redis, exceptions
from redis.backoff import NoBackoff
from redis.retry import Retry

from tagdrift.errors import TagdriftError, UnavailableError
from tagdrift.settings.connection import Connection


def connect(connection: Connection, timeout_s: float = 30) -> Redis:
    """A client that has been answered once. It reconnects by itself, but repeats no command."""
    if connection.redis_ca_file and not Path(connection.redis_ca_file).is_file():
        raise TagdriftError(f"bad setting redis_ca_file: no file {connection.redis_ca_file}")
    tls = {"ssl_ca_certs": connection.redis_ca_file or None, "ssl_check_hostname": True}
    client = Redis.from_url(
        connection.redis,
        password=connection.redis_password or None,
        socket_connect_timeout=min(timeout_s, 5),
        socket_timeout=timeout_s,
        socket_keepalive=True,
        retry=Retry(NoBackoff(), 0),  # a write whose reply was lost may have been applied
        **(tls if connection.redis.startswith("rediss://") else {}),
    )
    with reaching_redis(connection):
        client.ping()
    return client


@contextmanager
def reaching_redis(connection: Connection) -> Iterator[None]:
    """Turns Redis's errors into ours: `UnavailableError` where waiting may help."""
    where = f"Redis at {connection.redis_address()}"
    try:
        yield
    except exceptions.AuthenticationError:
        raise TagdriftError(f"{where} refused the password, or needs one") from None
    except (exceptions.ConnectionError, exceptions.TimeoutError) as error:
        raise UnavailableError(f"cannot reach {where}: {error}") from None
    except (exceptions.OutOfMemoryError, exceptions.ReadOnlyError) as error:
        raise UnavailableError(f"{where} takes no writes now: {error}") from None
    except exceptions.InvalidResponse:
        raise TagdriftError(f"what answers as {where} is not Redis") from None
