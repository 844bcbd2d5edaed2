import random
from contextlib import closing

import pytest
from kafka import TopicPartition

from tagdrift.broker import MARKER_KEY, DayEnd, Gap, Topics, consumer, decode_marker
from tagdrift.errors import TagdriftError
from tagdrift.pipeline.calendar import Period
from tagdrift.pipeline.store import Writes
from tagdrift.posts import decode_records
from tagdrift.settings.reading import Reading
from tagdrift.settings.rules import Rules
from tagdrift.sources import feed as feed_module
from tagdrift.sources.feed import feed
from tagdrift.store.connect import connect
from tagdrift.store.ending import begin_ending
from tagdrift.store.namespace import resolve
from tagdrift.store.progress import Arrival, Progress, advance, join
from tagdrift.store.slots import Slots
from tests.stream import world


@pytest.fixture
def send(connection, tmp_path):
    def send(lines, report=print, **settings):
        path = tmp_path / "posts.jsonl"
        path.write_bytes(b"\n".join(lines))
        return feed(
            [str(path)], connection, Rules(day_start=0, **settings), settings, Reading(), report
        )

    return send


@pytest.fixture
def slots(connection):
    return Slots(connect(connection), connection.namespace)


def days(*numbers, size=5):
    return [value for number in numbers for _, _, value in world.day_of_posts(number, size=size)]


def logs(connection):
    """Each partition as a list of markers, deleted keys in lists, and the times of posts."""

    def entry(record):
        if record.key == MARKER_KEY:
            return decode_marker(record.value)
        batch = decode_records([record.value])
        return batch.deleted or int(batch.posts.time_ms[0])

    topic = Topics(connection.namespace).posts
    entries = {TopicPartition(topic, number): [] for number in range(connection.partitions)}
    with closing(consumer(connection)) as client:
        client.assign(list(entries))
        ends = client.end_offsets(list(entries))
        while any(len(entries[at]) < end for at, end in ends.items()):
            for at, records in client.poll(200).items():
                entries[at] += map(entry, records)
    return list(entries.values())


def test_no_post_follows_the_marker_of_its_day_whatever_the_order_of_the_file(connection, send):
    lines = [*days(0, 1, 3, size=300), world.deletion(12)]
    random.Random(0).shuffle(lines)
    assert send(lines).sent == len(lines) - 1

    partitions = logs(connection)
    times_ms = [entry for log in partitions for entry in log if isinstance(entry, int)]
    assert len(times_ms) == len(lines) - 1
    assert [12] in [log[1] for log in partitions]
    for log in partitions:
        assert log[0] == Gap(world.start_ms(world.FIRST_DAY), min(times_ms))
        assert log[-2] == Gap(max(times_ms) + 1, world.start_ms(world.nth_day(4)))
        assert [e.day for e in log if isinstance(e, DayEnd)] == [
            world.nth_day(n) for n in (0, 1, 3)
        ]
        ended_ms = 0
        for entry in log:
            if isinstance(entry, DayEnd):
                ended_ms = world.start_ms(entry.day) + world.DAY_MS
            elif isinstance(entry, int):
                assert entry >= ended_ms


def test_days_that_have_ended_are_left_out_and_that_is_said(send):
    send(days(0, 1))
    with pytest.raises(TagdriftError, match="has ended the days through 2021-03-02"):
        send(days(0, 1))
    fed = send(days(1, 2))
    assert (fed.late, fed.sent, fed.first_day) == (len(days(1)), len(days(2)), world.nth_day(2))


def test_bad_lines_are_reported_and_a_misdated_post_ends_no_day(connection, send):
    rejects = []
    fed = send([*days(0), b'{"id": ', world.tweet(77, 4_080_000_000_000)], report=rejects.append)
    assert (fed.sent, fed.rejected) == (len(days(0)), 2)
    assert f"posts.jsonl:{len(days(0)) + 1}" in "".join(rejects)
    assert {log[-1] for log in logs(connection)} == {DayEnd(world.FIRST_DAY)}


def test_a_feed_in_another_time_zone_is_refused(send):
    send(days(0))
    with pytest.raises(TagdriftError, match='timezone = "UTC", not "Asia/Tokyo"'):
        send(days(2), timezone="Asia/Tokyo")


def test_a_feed_leaves_the_counting_rule_to_the_workers(send, slots):
    send(days(0))
    assert resolve(slots, Rules(count="posts"), ["count"]).rules.day_start == 0


def test_days_that_the_closer_ends_while_the_files_are_read_count_as_late(send, slots):
    def end_a_day(_reject):
        assert begin_ending(slots, Period(world.FIRST_DAY).number)

    fed = send([*days(0, 1), b"{"], report=end_a_day)
    assert (fed.late, fed.sent) == (len(days(0)), len(days(1)))


def test_the_closer_ends_nothing_while_posts_are_sent(send, slots, monkeypatch):
    def send_marker(*arguments, original=feed_module.send_marker):
        allowed.append(begin_ending(slots, Period(world.nth_day(5)).number))
        return original(*arguments)

    allowed = []
    monkeypatch.setattr(feed_module, "send_marker", send_marker)
    send(days(0))
    assert set(allowed) == {False}
    assert begin_ending(slots, Period(world.nth_day(5)).number)


def test_a_day_that_takes_live_posts_is_refused_before_anything_is_sent(connection, send, slots):
    noon_ms = world.start_ms(world.nth_day(1)) + world.DAY_MS // 2
    join(slots, 0)
    advance(slots, 0, b"", Progress(2, arrivals=(Arrival(noon_ms, noon_ms),) * 2), Writes())
    with pytest.raises(TagdriftError, match="is taking live posts of 2021-03-02"):
        send(days(0, 1))
    assert logs(connection) == [[], []]
    assert send(days(0)).late == 0
