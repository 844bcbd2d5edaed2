"""Two ingest workers and two scorers on real servers, and the check of what they made."""

import json
import random
import signal
import time
from collections import Counter
from contextlib import closing

from kafka import OffsetSpec, TopicPartition

from tagdrift.broker import admin, ensure_topics
from tagdrift.pipeline import SHARDS, Archive
from tagdrift.replay import outputs
from tagdrift.settings.connection import Connection
from tagdrift.store.embedded import EmbeddedStore
from tests.chaos.source import Source
from tests.servers.process import wait_until
from tests.stream.deployment import Deployment, in_order

SESSION_S = 4
IDLE_S = 3


class Campaign(Deployment):
    def __init__(self, kafka, redis, folder, seed):
        name = f"chaos-{seed}-{time.time_ns()}"
        connection = Connection(namespace=name, kafka=kafka.address, redis=redis.url, partitions=3)
        settings = {"session_timeout_s": SESSION_S, "idle_s": IDLE_S, "keep_days": 10_000}
        super().__init__(connection, folder, publish_text=True, **settings)
        self.kafka, self.redis, self.rng = kafka, redis, random.Random(seed)
        self.traps = folder / "traps"
        self.traps.mkdir()
        self.environment["CHAOS_TRAPS"] = str(self.traps)
        self.source = Source(connection, ensure_topics(connection).posts, seed)
        self.gapped_day = None
        self.lost_offsets = 0
        self.workers = {"ingest": [], "score": []}
        self.redis.client().save()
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
            day_before_last = self.source.day.fromordinal(self.source.day.toordinal() - 1)
            if self.source.day_number < 1 or self.is_scored(day_before_last):
                self.flow()
            return False

        wait_until(is_met, 180, f"{what}; see {self.folder}")

    def spring(self, trap):
        """Sets a trap, and returns the worker that ran into it."""
        (self.traps / trap).touch()
        self.flow_until(lambda: any(self.traps.glob("sprung-*")), trap)
        [sprung] = self.traps.iterdir()
        sprung.unlink()
        return next(p for p in reversed(self.processes) if sprung.name == f"sprung-{p.pid}")

    def end_offsets(self, topic, partitions):
        with closing(admin(self.connection)) as client:
            wanted = {TopicPartition(topic, number): OffsetSpec.LATEST for number in partitions}
            ends = client.list_partition_offsets(wanted)
        return {at.partition: end.offset for at, end in ends.items()}

    def wait_until_read(self):
        ends = self.end_offsets(self.topics.posts, self.source.partitions)

        def is_read():
            offsets = self.ledger.offsets()
            return all(offsets.get(number, 0) >= end for number, end in ends.items())

        wait_until(is_read, 180, f"ingest to catch up; see {self.folder}")

    def verify(self):
        """Ends the stream, and compares everything with a replay. Returns what was compared."""
        self.source.finish()
        self.wait_until_scored(self.source.day, 300)
        self.wait_until_read()
        self._wait_for_group_offsets()
        archive = self.folder / "posts.jsonl"
        archive.write_bytes(b"\n".join(self.source.archive))
        expected = self.replayed_alerts(archive)
        live = Archive(self.store)
        replayed = Archive(EmbeddedStore(self.folder / "replay" / outputs.FRAMES))

        assert live.days() == replayed.days()
        frames = 0
        for day in live.days():
            ours, theirs = (
                {hashtag: frame.cells.tobytes() for hashtag, frame in side.frames(day)}
                for side in (live, replayed)
            )
            assert ours == theirs, f"the frames of {day} differ"
            assert live.tally(day).duplicates == replayed.tally(day).duplicates, day
            if day != self.gapped_day:
                assert live.scores(day) == replayed.scores(day), f"the scores of {day} differ"
            frames += len(ours)

        if self.gapped_day:
            assert any(alert["day"] == str(self.gapped_day) for alert in expected)
            expected = [alert for alert in expected if alert["day"] != str(self.gapped_day)]
            assert live.tally(self.gapped_day).capture().in_gap.all()
        alerts = self.alerts()
        assert Counter(a["id"] for a in alerts) == Counter(a["id"] for a in expected)
        assert in_order(alerts) == in_order(expected)
        assert len(alerts) >= len(live.days())

        state = self.ledger.read()
        outcomes = Counter(state.outcomes)
        outcomes["posts"] = outcomes.pop("located") + outcomes.pop("unlocated")
        assert outcomes == self.source.outcomes, (outcomes, self.source.outcomes)
        assert (state.alerts, state.lost_offsets) == (len(alerts), self.lost_offsets)
        letters = {(d["reason"], d["partition"], d["offset"]) for d in self.dead_letters()}
        assert letters == self.source.refused, letters ^ self.source.refused
        self._stop_cleanly()
        return {"days": len(live.days()), "frames": frames, "alerts": len(alerts), **outcomes}

    def _wait_for_group_offsets(self):
        """Kafka's own tools must show no lag, and no transaction may be left open."""
        for group, topic, partitions in (
            (self.topics.ingest_group, self.topics.posts, self.source.partitions),
            (self.topics.score_group, self.topics.closed, range(SHARDS)),
        ):

            def has_no_lag(group=group, topic=topic, partitions=partitions):
                with closing(admin(self.connection)) as client:
                    committed = client.list_group_offsets(group)[group]
                offsets = {at.partition: entry.offset for at, entry in committed.items()}
                return offsets == self.end_offsets(topic, partitions)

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
