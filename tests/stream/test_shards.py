import time
from contextlib import closing

from tagdrift.broker import ensure_topics
from tagdrift.pipeline.topic import SHARDS
from tagdrift.settings.stream import Membership
from tagdrift.stream.shards import Shards
from tests.servers.process import wait_until


def wait_for_every_shard(shards):
    wait_until(lambda: shards.poll(500) or len(shards.own) == SHARDS, 10, "the shards")


def test_a_rebalance_that_ends_between_two_polls_is_not_lost(connection):
    ensure_topics(connection)
    with closing(Shards(connection, Membership())) as shards:
        wait_for_every_shard(shards)
        # As when the leader's metadata changes after it has assigned the shards.
        shards._consumer._coordinator._assignment_snapshot = {}
        shards.poll(0)
        assert not shards.own
        time.sleep(1)
        wait_for_every_shard(shards)
