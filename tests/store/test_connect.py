from contextlib import suppress

import pytest
import redis

from tagdrift.errors import TagdriftError, UnavailableError
from tagdrift.settings.connection import Connection
from tagdrift.store.connect import check_eviction, connect, memory, reaching_redis
from tagdrift.store.slots import Slots
from tagdrift.store.state import note, read_state
from tests.servers.process import wait_until
from tests.servers.redis_server import RedisServer, ReplicatedRedis


@pytest.fixture
def pair(tmp_path, redis_server):
    with ReplicatedRedis(tmp_path) as pair:
        yield pair


def read(connection, slots):
    with suppress(UnavailableError), reaching_redis(connection):
        return read_state(slots)


def test_a_client_that_only_reads_leaves_a_demoted_node_too(pair):
    old, new = pair.nodes
    connection = Connection(redis=old.url)
    slots = Slots(connect(connection), "test")
    new.client().replicaof("no", "one")
    pair.follow(old, new)
    assert read(connection, slots) is None
    note(slots, {"alerts": 7})
    assert read(connection, slots).alerts == 7
    assert slots.client.info("server")["tcp_port"] == new.port


def test_a_replica_without_a_primary_is_an_outage_until_it_is_promoted(pair):
    old, new = pair.nodes
    connection = Connection(redis=pair.url)
    slots = Slots(connect(connection), "test")
    old.kill()
    with pytest.raises(UnavailableError, match="it is a replica, and no primary answers"):
        connect(connection)
    assert read(connection, slots) is None
    new.client().replicaof("no", "one")
    wait_until(lambda: read(connection, slots), 5)


def test_a_refusal_is_an_outage_only_if_it_may_pass(tmp_path, redis_server):
    with RedisServer(tmp_path, options=("--min-replicas-to-write", 1)) as server:
        connection = Connection(redis=server.url)
        slots = Slots(connect(connection), "test")
        with pytest.raises(UnavailableError, match="NOREPLICAS"), reaching_redis(connection):
            note(slots, {"alerts": 1})
        slots.client.execute_command("ACL SETUSER default -eval")
        with pytest.raises(TagdriftError, match="refused") as refusal, reaching_redis(connection):
            note(slots, {"alerts": 1})
        assert not isinstance(refusal.value, UnavailableError)


def test_a_cluster_is_as_full_as_its_fullest_node(cluster_store, redis_cluster):
    node = redis_cluster.nodes[1].client()
    node.config_set("maxmemory", 10**8)
    try:
        assert memory(cluster_store.client).limit_bytes == 10**8
    finally:
        node.config_set("maxmemory", 0)


def test_a_policy_that_evicts_frames_is_refused_and_one_that_evicts_text_is_told(store, caplog):
    check_eviction(store.client)
    assert not caplog.text
    store.client.config_set("maxmemory-policy", "volatile-lru")
    check_eviction(store.client)
    assert "may lose their posts" in caplog.text
    store.client.config_set("maxmemory-policy", "allkeys-lfu")
    with pytest.raises(TagdriftError, match="allkeys-lfu"):
        check_eviction(store.client)


def test_the_policy_is_checked_where_config_is_forbidden(store, redis_server, caplog):
    store.client.config_set("maxmemory-policy", "allkeys-lru")
    store.client.execute_command("ACL SETUSER managed reset on >word ~* +@all -config")
    client = redis.from_url(redis_server.url, username="managed", password="word")
    with pytest.raises(TagdriftError, match="allkeys-lru"):
        check_eviction(client)
    store.client.execute_command("ACL SETUSER managed -info")
    check_eviction(client)
    assert "does not tell" in caplog.text
