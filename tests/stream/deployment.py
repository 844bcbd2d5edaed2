"""The product's commands as child processes, all on one namespace."""

import json
import os
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

from kafka import KafkaConsumer, TopicPartition

from tagdrift.broker import Topics
from tagdrift.errors import UnavailableError
from tagdrift.pipeline.archive import Archive
from tagdrift.pipeline.calendar import Period
from tagdrift.store.connect import connect, reaching_redis
from tagdrift.store.namespace import resolve
from tagdrift.store.redis import RedisStore
from tagdrift.store.state import read_state
from tests.servers.process import wait_until


class Deployment:
    """Settings are given as `TAGDRIFT_*` variables. `with` kills whatever is still running."""

    def __init__(self, connection, folder, **settings):
        self.connection, self.folder = connection, folder
        self.topics = Topics(connection.namespace)
        self.store = RedisStore(connect(connection), connection.namespace)
        self.processes = []
        names = ("namespace", "kafka", "redis", "partitions")
        settings |= {name: getattr(connection, name) for name in names}
        self.environment = os.environ | {
            f"TAGDRIFT_{name.upper()}": str(value) for name, value in settings.items()
        }

    def start(self, *arguments, module="tagdrift"):
        log = self.folder / f"{len(self.processes):03}-{arguments[0]}.log"
        with log.open("wb") as output:
            process = subprocess.Popen(
                [sys.executable, "-m", module, *map(str, arguments)],
                env=self.environment,
                cwd=Path(__file__).parents[2],
                stdout=output,
                stderr=output,
            )
        process.log = log
        self.processes.append(process)
        return process

    def run(self, *arguments, check=True):
        command = [sys.executable, "-m", "tagdrift", *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        assert not check or done.returncode == 0, done.stderr
        return done

    def replayed_alerts(self, *files):
        out = self.folder / "replay"
        self.run("replay", *files, "--out", out)
        return [json.loads(line) for line in (out / "alerts.jsonl").read_bytes().splitlines()]

    def state(self):
        """Waits out a failover."""

        def read():
            with suppress(UnavailableError), reaching_redis(self.connection):
                return read_state(self.store.slots)

        return wait_until(read, 60, "Redis")

    def offsets(self):
        return {number: own.offset for number, own in self.state().partitions.items()}

    def archive(self):
        return Archive(self.store, resolve(self.store.slots).geography)

    def is_scored(self, day):
        return self.state().done("measure") >= Period(day).number

    def wait_until_scored(self, day, timeout_s=120):
        wait_until(lambda: self.is_scored(day), timeout_s, f"{day} to be scored; see {self.folder}")

    def records(self, topic):
        """What a plain kafka-python subscriber sees on a topic of one partition."""
        at = TopicPartition(topic, 0)
        options = {"isolation_level": "read_committed", "auto_offset_reset": "earliest"}
        with closing(
            KafkaConsumer(bootstrap_servers=self.connection.brokers(), **options)
        ) as client:
            client.assign([at])
            end, records = client.end_offsets([at])[at], []
            while client.position(at) < end:
                records += client.poll(200).get(at, [])
        return records

    def alerts(self):
        return [json.loads(record.value) for record in self.records(self.topics.alerts)]

    def dead_letters(self):
        return [json.loads(record.value) for record in self.records(self.topics.dead_letters)]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
            process.wait()


def without_text(alerts):
    def bare(post):
        return {name: value for name, value in post.items() if name != "text"}

    return [{**alert, "posts": [bare(post) for post in alert["posts"]]} for alert in alerts]
