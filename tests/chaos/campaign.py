"""Two ingest workers and two scorers on real servers, and the check of what they made."""

import json
import random
import signal
import time
from collections import Counter, defaultdict
from contextlib import closing
from itertools import zip_longest

from kafka import OffsetSpec, TopicPartition

from tagdrift.broker import admin, ensure_topics
from tagdrift.replay import outputs
from tagdrift.settings.connection import Connection
from tests.chaos.source import SLICE_MS, Source
from tests.servers.process import wait_until
from tests.stream import world
from tests.stream.deployment import Deployment

SESSION_S = 4
IDLE_S = 3


class Campaign(Deployment):
    def __init__(self, kafka, redis, folder, seed):
        name = f"chaos-{seed}-{time.time_ns()}"
        connection = Connection(namespace=name, kafka=kafka.address, redis=redis.url, partitions=3)
        settings = {"session_timeout_s": SESSION_S, "idle_s": IDLE_S, "keep_days": 10_000}
        # A slice reaches its partitions at different moments. With this grace, none is too late.
        settings |= {"grace_s": SLICE_MS // 1000, "day_start": 0, "publish_text": True}
        settings["posts_retention_hours"] = 240  # of the stream's time, which runs fast here
        super().__init__(connection, folder, **settings)
        self.kafka, self.redis, self.rng = kafka, redis, random.Random(seed)
        self.traps = folder / "traps"
        self.traps.mkdir()
        self.environment["CHAOS_TRAPS"] = str(self.traps)
        self.source = Source(connection, ensure_topics(connection).posts, seed)
        self.gapped_day = None
        self.lost_offsets = 0
        self.deleted = defaultdict(list)  # by topic, the records that went with it
        self.workers = {"ingest": [], "score": []}
        self.replace_the_dead()

    def add_worker(self, service):
        self.workers[service].append(self.start(service, module="tests.chaos.worker"))
        return self.workers[service][-1]

    def replace_the_dead(self):
        for service, workers in self.workers.items():
            for worker in [worker for worker in workers if worker.poll() is not None]:
                assert worker.returncode == -signal.SIGKILL, f"a worker gave up: {worker.log}"
                workers.remove(worker)
            while len(workers) < 2:
                self.add_worker(service)
        # A worker that finds a server down at its start is right to exit.
        for worker in (*self.workers["ingest"], *self.workers["score"]):
            wait_until(lambda log=worker.log: b"started" in log.read_bytes(), 120, worker.log)

    def flow(self, slices=1):
        for _ in range(slices):
            self.source.post(self.source.next_slice())

    def flow_until(self, condition, what):
        """Keeps days ending, but no faster than they are scored."""

        def is_met():
            if condition():
                return True
            number = self.source.day_number
            if number < 2 or self.is_scored(world.nth_day(number - 2)):
                self.flow()
            return False

        wait_until(is_met, 400, f"{what}; see {self.folder}")

    def spring(self, trap):
        """Sets a trap, and returns the worker that ran into it."""
        (self.traps / trap).touch()
        self.flow_until(lambda: any(self.traps.glob("sprung-*")), trap)
        [sprung] = self.traps.iterdir()
        sprung.unlink()
        return next(p for p in reversed(self.processes) if sprung.name == f"sprung-{p.pid}")

    def records(self, topic):
        return self.deleted[topic] + super().records(topic)

    def end_offsets(self, topic, partitions):
        with closing(admin(self.connection)) as client:
            wanted = {TopicPartition(topic, number): OffsetSpec.LATEST for number in partitions}
            ends = client.list_partition_offsets(wanted)
        return {at.partition: end.offset for at, end in ends.items()}

    def wait_until_read(self):
        ends = self.end_offsets(self.topics.posts, self.source.partitions)

        def is_read():
            offsets = self.offsets()
            return all(offsets.get(number, 0) >= end for number, end in ends.items())

        wait_until(is_read, 180, f"ingest to catch up; see {self.folder}")

    def wait_until_at_rest(self):
        """Until every marker that is due has been written, read and acted on."""

        def is_at_rest():
            self.wait_until_read()
            before = self.state()
            time.sleep(IDLE_S + 1)
            after = self.state()
            return before.partitions == after.partitions and after.waiting_since_ms() is None

        wait_until(is_at_rest, 180, f"the workers to rest; see {self.folder}")

    def verify(self):
        """Ends the stream, and compares everything with a replay. Returns what was compared."""
        self.source.finish()
        self.wait_until_scored(self.source.day, 300)
        self.wait_until_read()
        self._wait_for_group_offsets()
        archive = self.folder / "posts.jsonl"
        archive.write_bytes(b"\n".join(self.source.archive))
        expected = self.replayed_alerts(archive)
        frames = self._compare_stores(
            self.archive(), outputs.open_replay(self.folder / "replay")[0]
        )

        def before_the_loss(alerts):
            return [alert for alert in alerts if alert["day"] != str(self.gapped_day)]

        alerts = self.alerts()
        assert len({alert["id"] for alert in alerts}) == len(alerts)
        for ours, theirs in zip_longest(before_the_loss(alerts), before_the_loss(expected)):
            assert ours == theirs, f"live published {ours}, and replay {theirs}"
        spans = Counter(alert["span"] for alert in alerts)
        assert min(spans["day"], spans["hours"]) >= self.source.day_number - 1, spans

        state = self.state()
        outcomes = Counter(state.outcomes)
        outcomes["posts"] = outcomes.pop("located") + outcomes.pop("unlocated")
        assert outcomes == self.source.outcomes, (outcomes, self.source.outcomes)
        assert (state.alerts, state.lost_offsets) == (len(alerts), self.lost_offsets)
        letters = {(d["reason"], d["partition"], d["offset"]) for d in self.dead_letters()}
        letters -= self.source.perhaps_refused
        assert letters == self.source.refused, letters ^ self.source.refused
        self._stop_cleanly()
        return {
            "days": len(state.closed_at_ms),
            "frames": frames,
            "alerts": dict(spans),
            **outcomes,
        }

    def _compare_stores(self, live, replayed):
        assert live.days() == replayed.days()
        frames = 0
        for day in live.days():
            ours, theirs = live.frames(day), replayed.frames(day)
            assert ours.to_bytes() == theirs.to_bytes(), f"the frames of {day} differ"
            assert live.tally(day).duplicates == replayed.tally(day).duplicates, day
            if day == self.gapped_day:
                assert live.tally(day).capture().in_gap[-8 * 60 :].all()
            else:
                for own, other in zip_longest(live.scores(day), replayed.scores(day)):
                    assert own == other, f"on {day} live scored {own}, and replay {other}"
                kept = [alert.without_text() for alert in live.alerts(day)]
                assert kept == replayed.alerts(day), f"the stored alerts of {day} differ"
            frames += len(ours.keys)
        return frames

    def _wait_for_group_offsets(self):
        """Kafka's own tools must show no lag."""
        group = self.topics.ingest_group

        def has_no_lag():
            with closing(admin(self.connection)) as client:
                committed = client.list_group_offsets(group)[group]
            offsets = {at.partition: entry.offset for at, entry in committed.items()}
            return offsets == self.end_offsets(self.topics.posts, self.source.partitions)

        wait_until(has_no_lag, 60, f"{group} to commit")

    def _stop_cleanly(self):
        workers = (*self.workers["ingest"], *self.workers["score"])
        for worker in workers:
            worker.terminate()
        for worker in workers:
            assert worker.wait(30) == 0, worker.log
            lines = [json.loads(line) for line in worker.log.read_text().splitlines()]
            assert lines[-1]["message"] == "stopped", worker.log
        for worker in self.processes:
            for line in worker.log.read_text().splitlines():
                assert "a step failed" not in line or "injected" in line, f"{worker.log}: {line}"
