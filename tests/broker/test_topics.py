from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import date

import msgspec
import pytest
from kafka import KafkaAdminClient, errors
from kafka.admin import ConfigResource

from tagdrift import broker
from tagdrift.errors import TagdriftError
from tests.servers.process import wait_until


def posts_topic(connection):
    name = broker.Topics(connection.namespace).posts
    with closing(broker.admin(connection)) as admin:
        configs = admin.describe_configs([ConfigResource("topic", name)])["topic"][name]
        return len(admin.describe_topics([name])[0]["partitions"]), configs["retention.ms"]["value"]


def test_racing_services_create_the_topics_and_later_ones_leave_them_alone(connection):
    with ThreadPoolExecutor() as pool:
        list(pool.map(broker.ensure_topics, [connection] * 3))
    assert posts_topic(connection) == (2, "86400000")
    broker.ensure_topics(msgspec.structs.replace(connection, partitions=5, posts_retention_hours=1))
    assert posts_topic(connection) == (2, "86400000")


def test_a_topic_that_cannot_be_created_is_reported_with_the_cause(connection):
    with pytest.raises(TagdriftError, match="replication factor"):
        broker.ensure_topics(msgspec.structs.replace(connection, replication=3))


def test_a_marker_reaches_every_partition(connection):
    topic = broker.ensure_topics(connection).posts
    marker = broker.DayEnd(date(2024, 5, 1))
    with closing(broker.producer(connection)) as producer:
        broker.send_marker(producer, topic, marker)
    with closing(broker.consumer(connection, topic, consumer_timeout_ms=20_000)) as consumer:
        records = [next(consumer), next(consumer)]
    assert {(r.partition, r.key, broker.decode_marker(r.value)) for r in records} == {
        (partition, broker.MARKER_KEY, marker) for partition in (0, 1)
    }


@pytest.mark.parametrize(
    "value",
    [None, b"", b"\xff", b"{}", b'{"type":"day_end"}', b'{"type":"gap","start_ms":2,"end_ms":1}'],
)
def test_what_is_not_a_marker_is_refused(value):
    with pytest.raises(msgspec.DecodeError):
        broker.decode_marker(value)


def test_a_broker_whose_policy_refuses_segment_ms_gets_a_topic_without_it(connection, monkeypatch):
    def create_topics(client, specs, original=KafkaAdminClient.create_topics, **options):
        refused = [name for name, spec in specs.items() if "segment.ms" in spec["configs"]]
        rest = {name: spec for name, spec in specs.items() if name not in refused}
        violation = {"error_code": errors.PolicyViolationError.errno, "error_message": "too low"}
        results = original(client, rest, **options)["topics"]
        return {"topics": [*results, *({"name": name, **violation} for name in refused)]}

    monkeypatch.setattr(KafkaAdminClient, "create_topics", create_topics)
    broker.ensure_topics(connection)
    assert posts_topic(connection) == (2, "86400000")


def test_a_deleted_topic_is_made_again_with_another_id(connection):
    topics = broker.ensure_topics(connection)
    with (
        closing(broker.TopicWatch(connection)) as watch,
        closing(broker.admin(connection)) as admin,
    ):
        first = watch.posts()
        admin.delete_topics([topics.posts, topics.alerts])

        def is_new():
            with suppress(TagdriftError):
                return watch.posts().id != first.id and topics.alerts in admin.list_topics()

        wait_until(is_new, 20)
        assert first.id and watch.posts().partitions == 2
