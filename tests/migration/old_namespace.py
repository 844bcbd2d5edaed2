"""A namespace that the real workers of 0.1.0 filled, and left on day 5 at noon."""

import json
from itertools import cycle

from tagdrift.broker import DayEnd, Gap, ensure_topics, producer, send_marker
from tests.migration import world
from tests.servers.process import wait_until
from tests.stream.deployment import Deployment
from tests.streams import day

OPEN_DAY = 5
NOON = len(world.posts_of(OPEN_DAY)) // 3
GAP = Gap(1_709_708_400_000, 1_709_708_520_000)  # two minutes of the open day

# 0.1.0's scorer, which stops once it has published a day and not yet told Redis, or after it has.
_SCORER = """
import sys
from tagdrift.cli import main
from tagdrift.pipeline import Scoring
from tagdrift.store.ledger import Ledger
from tagdrift.stream import closer

closer._TURN_S = 600
finish, mark_scored, (_, when, last) = Scoring.finish, Ledger.mark_scored, sys.argv
def finish_or_stop(self):
    if (when, last) == ("published", str(self._day)):
        sys.exit()
    finish(self)
def mark_and_stop(self, day, *rest):
    mark_scored(self, day, *rest)
    if (when, last) == ("scored", str(day)):
        sys.exit()
Scoring.finish, Ledger.mark_scored, sys.argv = finish_or_stop, mark_and_stop, ["tagdrift", "score"]
main()
"""


class OldNamespace(Deployment):
    """`start` and `run` are today's commands, with no settings. 0.1.0's ingest is left running."""

    def fill(self, release, when, last_day):
        ensure_topics(self.connection)
        self.client, self.sent = self.store.client, 0
        for number in range(OPEN_DAY):
            self.send(world.posts_of(number), DayEnd(day(number)))
        self.send([*world.posts_of(OPEN_DAY)[:NOON], "not a post"], GAP)
        today = self.environment
        self.environment = today | release.environment
        self.old_ingest = self.start("ingest", *world.FLAGS)
        self.environment = today
        self._wait_for_ingest()
        script = _SCORER.replace('"score"]', f'"score", *{world.FLAGS}]')
        release.python("-c", script, when, day(last_day), environment=today)

        # One post of the first alert that has any is deleted, after it was stored.
        self.published = self.alerts()
        self.deleted_id = next(alert["posts"] for alert in self.published if alert["posts"])[0][
            "id"
        ]
        self.send([{"delete": {"status": {"id_str": self.deleted_id}}}])
        self._wait_for_ingest()

    def send(self, records, marker=None):
        with producer(self.connection) as client:
            for record, to in zip(records, cycle(range(self.connection.partitions))):
                client.send(self.topics.posts, json.dumps(record).encode(), partition=to)
            markers = send_marker(client, self.topics.posts, marker) if marker else []
            client.flush()
        self.sent += len(records) + len(markers)

    def _wait_for_ingest(self):
        def read():
            stored = self.client.hvals(f"{self.connection.namespace}:partitions")
            return sum(json.loads(progress)["offset"] for progress in stored)

        wait_until(lambda: read() == self.sent, 120, f"0.1.0's ingest; see {self.folder}")


def snapshot(client, namespace):
    """Each key's name within the namespace, its value, and when it expires."""
    keys = list(client.scan_iter(f"{namespace}:*", 1000))
    return {key.partition(b":")[2]: (client.dump(key), client.pexpiretime(key)) for key in keys}


def restore(client, namespace, keys):
    for name, (value, expiry_ms) in keys.items():
        client.restore(f"{namespace}:".encode() + name, max(expiry_ms, 0), value, absttl=True)


def contents(client, namespace):
    """As `snapshot`, but equal for equal values."""
    readers = {
        b"hash": client.hgetall,
        b"set": client.smembers,
        b"string": client.get,
        b"list": lambda key: client.lrange(key, 0, -1),
        b"zset": lambda key: client.zrange(key, 0, -1, withscores=True),
    }
    return {
        key.partition(b":")[2].decode(): (readers[client.type(key)](key), client.pexpiretime(key))
        for key in client.scan_iter(f"{namespace}:*", 1000)
    }
