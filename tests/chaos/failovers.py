"""The faults that need more than one node of Redis, or of Kafka."""

import signal
from functools import partial

from tests.chaos.faults import FAULTS, flow_through_a_close
from tests.servers.process import wait_until


def cut_off(replica, primary):
    """The replica cannot log in again, and so misses all that is written from now on."""
    replica.client().config_set("masterauth", "wrong", "masteruser", "nobody")
    primary.client().client_kill_filter(_type="replica")


def reconnect(replica):
    replica.client().config_set("masterauth", "", "masteruser", "")


def demote_the_primary(run):
    [primary] = run.redis.primaries()
    replica = run.redis.replica_of(primary)
    run.flow()
    primary.client().execute_command("FAILOVER")
    wait_until(lambda: run.redis.primaries() == [replica] and primary.is_in_step())
    flow_through_a_close(run)


def promote_a_stale_replica(run):
    [primary] = run.redis.primaries()
    replica = run.redis.replica_of(primary)
    cut_off(replica, primary)
    flow_through_a_close(run)
    primary.kill()
    reconnect(replica)
    replica.client().replicaof("no", "one")
    primary.options = (*primary.options, "--replicaof", "127.0.0.1", replica.port)
    wait_until(primary.start().is_in_step)


def fail_over(slot, missed, run):
    """The primary that holds a slot dies, and its replica takes over without what `missed` did."""
    primary = run.redis.holder(run.store.slots.key(slot, "marks"))
    replica = run.redis.replica_of(primary)
    run.flow()
    if missed:
        cut_off(replica, primary)
    paused = missed and missed(run)
    primary.kill()
    wait_until(lambda: replica in run.redis.primaries(), what="the replica to take over")
    reconnect(replica)
    wait_until(primary.start().is_in_step)
    run.redis.wait_until_whole()
    if paused:
        paused.send_signal(signal.SIGCONT)


def some_hours(run):
    run.flow()
    run.wait_until_at_rest()


def up_to_a_tell(run):
    return run.spring("tell.pause")


def change_leader(topic, end, run):
    run.flow()
    topic = getattr(run.topics, topic, topic)
    leader = run.kafka.leader(topic)
    getattr(leader, end)()
    wait_until(lambda: run.kafka.leader(topic) not in (leader, None), what="a new leader")
    flow_through_a_close(run)
    leader.start()
    run.kafka.wait_until_in_step()


def change_leader_in_a_commit(run):
    victim = run.spring("commit.pause")
    leader = run.kafka.leader("__transaction_state")
    leader.kill()
    victim.send_signal(signal.SIGCONT)
    leader.start()
    run.kafka.wait_until_in_step()
    flow_through_a_close(run)


REPLICA_FAULTS = {
    "Redis primary demoted": demote_the_primary,
    "Redis replica promoted a day behind": promote_a_stale_replica,
}

# The three slots lie on three different nodes.
CLUSTER_FAULTS = {
    "Redis Cluster fails over": partial(fail_over, "main", None),
    **{
        f"Redis Cluster's node of {slot} fails over {when}": partial(fail_over, slot, missed)
        for slot in ("main", "p2", "s2")
        for when, missed in (("hours behind", some_hours), ("a day behind", flow_through_a_close))
    },
    "Redis Cluster fails over before alerts are built": partial(fail_over, "p2", up_to_a_tell),
    "Kafka's leader of posts killed": partial(change_leader, "posts", "kill"),
    "Kafka's leader of alerts stopped": partial(change_leader, "alerts", "stop"),
    "Kafka's group coordinator killed": partial(change_leader, "__consumer_offsets", "kill"),
    "Kafka's transaction coordinator killed in a commit": change_leader_in_a_commit,
    "scorer killed, on clusters": FAULTS["scorer killed"],
}
