import uuid

import pytest

from tagdrift.settings.connection import Connection
from tagdrift.store.connect import connect
from tagdrift.store.redis import RedisStore


@pytest.fixture
def store(redis_server):
    client = connect(Connection(redis=redis_server.start().url))
    yield RedisStore(client, uuid.uuid4().hex)
    redis_server.client().config_set("maxmemory", 0, "maxmemory-policy", "noeviction")


@pytest.fixture
def cluster_store(redis_cluster):
    return RedisStore(connect(Connection(redis=redis_cluster.url)), uuid.uuid4().hex)
