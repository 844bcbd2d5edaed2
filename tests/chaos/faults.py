"""Every kind of fault. Each takes the campaign, strikes while posts flow, and lets it recover."""

import signal
import time
import uuid
from contextlib import closing, contextmanager
from functools import partial

from kafka import TopicPartition

from tagdrift.broker import MARKER_KEY, admin, ensure_topics, producer
from tests.chaos.campaign import IDLE_S, SESSION_S
from tests.servers.process import wait_until
from tests.stream import world


def flow_through_a_close(run):
    tidied = run.state().tidied
    run.flow_until(lambda: run.state().tidied > tidied, "a day to be closed")


def kill(service, run):
    run.flow(2)
    time.sleep(run.rng.random())
    victim = run.rng.choice(run.workers[service])
    victim.kill()
    victim.wait()


def kill_at(moment, run):
    run.spring(f"{moment}.kill").wait()


def raise_at(moment, run):
    run.spring(f"{moment}.raise")


def pause(service, run):
    run.flow()
    victim = run.rng.choice(run.workers[service])
    victim.send_signal(signal.SIGSTOP)
    outlast_session(run, victim)


def pause_at(moment, run):
    outlast_session(run, run.spring(f"{moment}.pause"))


def outlast_session(run, victim):
    run.flow(2)
    time.sleep(SESSION_S + run.rng.uniform(2, 4))
    victim.send_signal(signal.SIGCONT)


def rebalance(service, run):
    run.add_worker(service)
    run.replace_the_dead()
    run.flow(2)
    time.sleep(run.rng.uniform(0, 3))
    leaver = run.workers[service].pop(run.rng.randrange(3))
    leaver.terminate()
    assert leaver.wait(30) == 0, leaver.log


def restart_kafka(run):
    run.flow(3)
    run.source.disconnect()
    time.sleep(run.rng.random())
    run.rng.choice([run.kafka.kill, run.kafka.stop])()
    time.sleep(run.rng.uniform(0, 10))
    run.kafka.start()


def restart_kafka_under_new_workers(run):
    for service in run.workers:
        kill(service, run)
    run.replace_the_dead()
    run.kafka.kill()
    run.source.disconnect()
    time.sleep(5)
    run.kafka.start()


def restart_kafka_in_a_commit(run):
    victim = run.spring("commit.pause")
    run.source.disconnect()
    run.kafka.kill()
    victim.send_signal(signal.SIGCONT)
    run.kafka.start()


def freeze(server, run):
    run.flow(3)
    getattr(run, server).process.send_signal(signal.SIGSTOP)
    time.sleep(SESSION_S + 2)
    getattr(run, server).process.send_signal(signal.SIGCONT)


@contextmanager
def redis_down(run):
    """It comes back as it was at its last SAVE."""
    run.redis.kill()
    yield
    run.redis.start()


def restart_redis(run):
    run.flow()
    run.redis.client().shutdown(save=True)
    with redis_down(run):
        run.flow()
        time.sleep(run.rng.uniform(0, 2))


def roll_back_redis(run):
    run.redis.client().save()
    run.flow()
    run.wait_until_read()
    with redis_down(run):
        pass


def roll_back_across_a_close(run):
    run.redis.client().save()
    flow_through_a_close(run)
    with redis_down(run):
        pass


def roll_back_at(moment, run):
    run.redis.client().save()
    run.flow()
    victim = run.spring(f"{moment}.pause")
    with redis_down(run):
        pass
    victim.send_signal(signal.SIGCONT)


def fill_redis(run):
    client = run.redis.client()
    client.config_resetstat()
    client.config_set("maxmemory", client.info("memory")["used_memory"] // 2)
    run.flow(2)
    wait_until(lambda: "errorstat_OOM" in client.info("errorstats"), 120, "a refused write")
    client.config_set("maxmemory", 0)


def send_duplicates(run):
    values = run.source.next_slice()
    run.source.post(values + run.rng.sample(values, 50))


def send_bad(value, reason, run, key=b"post"):
    run.flow()
    run.source.post_bad(value, reason, key)


def delete_topic(name, run):
    """Once the workers are at rest, so that we have seen all that goes with it."""
    topic = getattr(run.topics, name)
    run.wait_until_at_rest()
    run.deleted[topic] = run.records(topic)
    with closing(admin(run.connection)) as client:
        client.delete_topics([topic])
    send_bad(None, "unreadable", run)
    flow_through_a_close(run)


def send_late(run):
    run.flow_until(lambda: run.is_scored(world.FIRST_DAY), "the first day to be scored")
    # After a rollback a new partition could read this before it knew that the day had ended.
    partitions, run.source.partitions = run.source.partitions, [0]
    run.source.post_bad(world.tweet(7, world.start_ms(world.FIRST_DAY)), "late")
    run.source.partitions = partitions


def use_transactions(run):
    with closing(producer(run.connection, transactional_id=uuid.uuid4().hex)) as sender:
        sender.init_transactions()
        sender.begin_transaction()
        run.source.post(run.source.next_slice(), sender=sender)
        sender.commit_transaction()
        sender.begin_transaction()
        noon_ms = world.start_ms(run.source.day) + world.DAY_MS // 2
        run.source.send([world.tweet(n, noon_ms, "aborted") for n in range(1, 30)], sender=sender)
        sender.abort_transaction()


def trim_what_was_read(run):
    offsets = run.offsets()
    run.redis.client().save()
    trim(run, offsets)
    run.flow()


def trim(run, offsets):
    with closing(admin(run.connection)) as client:
        client.delete_records({TopicPartition(run.topics.posts, n): o for n, o in offsets.items()})


def idle_partition(run):
    source = run.source
    source.post(source.rest_of_day())
    day, busy = source.day, run.rng.sample(source.partitions, len(source.partitions) - 1)
    source.post(source.next_slice() + source.next_slice(), busy)
    run.wait_until_scored(day, 180)


def lag_a_day_behind(run):
    """One partition trickles a day's posts while the others are a whole day ahead."""
    source = run.source
    source.post(source.rest_of_day())
    held = source.next_slice() + source.rest_of_day()
    day, (slow, *others) = source.day, run.rng.sample(source.partitions, len(source.partitions))
    source.post([held.pop(0)], [slow])
    source.post(source.next_slice() + source.rest_of_day(), others)
    for _ in range(10 * (IDLE_S + 2)):
        source.post([held.pop(0)], [slow])
        time.sleep(0.1)
    assert day not in run.store.closed_days()
    source.post(held, [slow])


def add_partition(run):
    source = run.source
    source.partitions = [*source.partitions, len(source.partitions)]
    with closing(admin(run.connection)) as client:
        client.create_partitions({run.topics.posts: len(source.partitions)})

        def is_known():
            return len(client.describe_topics([run.topics.posts])[0]["partitions"])

        wait_until(lambda: is_known() == len(source.partitions))
    source.disconnect()
    run.flow()


def lose_unread_posts(run):
    """Retention passes the stored offset. It gaps a day, so it comes last."""
    source = run.source
    source.post(source.rest_of_day())
    run.flow(2)
    run.wait_until_scored(world.nth_day(source.day_number - 1), 180)
    run.wait_until_read()
    for worker in run.workers["ingest"]:
        worker.kill()
        worker.wait()
    start = run.offsets()[0]
    end = source.send([world.tweet(9, world.start_ms(source.day))] * 25, [0])[-1].offset + 1
    trim(run, {0: end})
    source.refused.add(("lost", 0, start))
    run.gapped_day, run.lost_offsets = source.day, end - start
    source.post(source.rest_of_day())


def make_the_posts_topic_anew(run):
    """It is filled past the stored offsets before ingest looks again. It gaps the day too."""
    source = run.source
    run.wait_until_at_rest()
    offsets = run.offsets()
    for worker in run.workers["ingest"]:
        worker.send_signal(signal.SIGSTOP)
    source.disconnect()
    with closing(admin(run.connection)) as client:
        client.delete_topics([run.topics.posts])
    time.sleep(1)
    ensure_topics(run.connection)
    # A partition that had been added is gone too, which its worker says if it looks before
    # the group takes it away.
    source.perhaps_refused |= {
        ("lost", number, offset)
        for number, offset in offsets.items()
        if number >= run.connection.partitions
    }
    source.partitions = list(range(run.connection.partitions))
    for number in source.partitions:
        source.post([world.deletion(1)] * (offsets[number] + 5), [number])
        source.refused.add(("lost", number, offsets[number]))
    for worker in run.workers["ingest"]:
        worker.send_signal(signal.SIGCONT)


FAULTS = {
    "ingest killed": partial(kill, "ingest"),
    "scorer killed": partial(kill, "score"),
    "ingest killed before storing a batch": partial(kill_at, "store_batch"),
    "scorer killed in a fold": partial(kill_at, "fold"),
    "scorer killed between dropping a day's chunks and its text": partial(kill_at, "close"),
    "scorer killed between publishing and committing": partial(kill_at, "commit"),
    "scorer killed between committing and storing alerts": partial(kill_at, "finish"),
    "ingest paused past its session": partial(pause, "ingest"),
    "ingest paused before storing a batch": partial(pause_at, "store_batch"),
    "scorer paused before publishing": partial(pause_at, "publish"),
    "scorer paused between publishing and committing": partial(pause_at, "commit"),
    "scorer paused in a fold": partial(pause_at, "fold"),
    "scorer paused in a close": partial(pause_at, "close"),
    "ingest rebalanced": partial(rebalance, "ingest"),
    "scorers rebalanced": partial(rebalance, "score"),
    "exception in the agent": partial(raise_at, "store_batch"),
    "exception in a scorer's transaction": partial(raise_at, "commit"),
    "Kafka restarted": restart_kafka,
    "Kafka restarted as workers start": restart_kafka_under_new_workers,
    "Kafka restarted in a scorer's commit": restart_kafka_in_a_commit,
    "Kafka frozen": partial(freeze, "kafka"),
    "Redis frozen": partial(freeze, "redis"),
    "Redis restarted": restart_redis,
    "Redis rolled back": roll_back_redis,
    "Redis rolled back across a close": roll_back_across_a_close,
    "Redis rolled back in a fold": partial(roll_back_at, "fold"),
    "Redis rolled back in a close": partial(roll_back_at, "close"),
    "Redis rolled back before alerts are built": partial(roll_back_at, "tell"),
    "Redis out of memory": fill_redis,
    "duplicate records": send_duplicates,
    "null record": partial(send_bad, None, "unreadable"),
    "undecodable record": partial(send_bad, b'\xff\xfe{"id": ', "unreadable"),
    "oversized record": partial(
        send_bad, world.tweet(5, 1_600_000_000_000, words="x" * (20 << 20)), "unreadable"
    ),
    "post with a 600 kB id": partial(
        send_bad, world.tweet("7" * 600_000, 1_600_000_000_000), "unreadable"
    ),
    "marker nested 2,000 deep": partial(
        send_bad, b'{"x":' + b"[" * 2000 + b"]" * 2000 + b"}", "unreadable", key=MARKER_KEY
    ),
    "alerts topic deleted": partial(delete_topic, "alerts"),
    "dead-letters topic deleted": partial(delete_topic, "dead_letters"),
    "post dated 2099": partial(send_bad, world.tweet(6, 4_080_000_000_000), "future"),
    "late post": send_late,
    "transaction markers, and an aborted transaction": use_transactions,
    "retention of what was read": trim_what_was_read,
    "idle partition": idle_partition,
    "partition a day behind": lag_a_day_behind,
    "partition added": add_partition,
}


LAST_FAULTS = {
    "posts lost unread": lose_unread_posts,
    "posts topic deleted and filled again": make_the_posts_topic_anew,
}


def strike(run, faults, report=lambda name: None):
    """These names and faults in order, then those that lose posts."""
    for primary in run.redis.primaries():
        primary.client().save()
    run.flow()
    for name, fault in [*faults, *LAST_FAULTS.items()]:
        fault(run)
        run.replace_the_dead()
        report(name)
