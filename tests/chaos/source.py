"""A live source that writes no day ends, and keeps an archive of what should be counted."""

import random
from collections import Counter

import msgspec

from tagdrift.broker import MARKER_KEY, DayEnd, Gap, producer
from tests.stream import world

SLICE_MS = 8 * world.HOUR_MS


class Source:
    def __init__(self, connection, topic, seed):
        self.connection, self.topic, self.seed = connection, topic, seed
        self.partitions = list(range(connection.partitions))
        self.archive = []  # the input of the replay that the outcome is compared with
        self.outcomes = Counter()
        self.refused = set()  # (reason, partition, offset)
        self.perhaps_refused = set()
        self.day_number = -1
        self._rng = random.Random(seed)
        self._slices, self._last_ms = [], 0
        self._producer = None

    @property
    def day(self):
        return world.nth_day(self.day_number)

    def next_slice(self):
        """The next hours of the stream. No slice spans a midnight."""
        if not self._slices:
            self.day_number += 1
            posts = world.day_of_posts(self.day_number, self.seed, burst=60)
            if not self._last_ms:
                self.mark(Gap(world.start_ms(self.day), posts[0][0]))
            self._last_ms = posts[-1][0]
            self._slices = [[] for _ in range(world.DAY_MS // SLICE_MS)]
            # Ahead of their posts: an alert that is on the topic cannot honour a later notice.
            self._slices[0] += [world.deletion(post[1]) for post in self._rng.sample(posts, 40)]
            for time_ms, _, value in posts:
                self._slices[time_ms % world.DAY_MS // SLICE_MS].append(value)
        return self._slices.pop(0)

    def rest_of_day(self):
        values, self._slices = [value for piece in self._slices for value in piece], []
        return values

    def post(self, values, partitions=None, sender=None):
        self.send(values, partitions, sender)
        self.archive += values
        self.outcomes.update("control" if b'"delete"' in value else "posts" for value in values)

    def post_bad(self, value, reason, key=b"post"):
        [sent] = self.send([value], key=key)
        self.refused.add((reason, sent.partition, sent.offset))
        self.outcomes["late" if reason == "late" else "rejected"] += 1

    def send(self, values, partitions=None, sender=None, key=b"post"):
        sender = sender or self._open()
        choices = self._rng.choices(partitions or self.partitions, k=len(values))
        sent = [
            sender.send(self.topic, value, key, partition=partition)
            for value, partition in zip(values, choices, strict=True)
        ]
        sender.flush()
        return [future.get() for future in sent]

    def mark(self, marker):
        for partition in self.partitions:
            self.send([msgspec.json.encode(marker)], [partition], key=MARKER_KEY)

    def finish(self):
        self.post(self.rest_of_day())
        self.mark(Gap(self._last_ms + 1, world.start_ms(self.day) + world.DAY_MS))
        self.mark(DayEnd(self.day))
        self.disconnect()

    def disconnect(self):
        if self._producer:
            self._producer.close()
        self._producer = None

    def _open(self):
        self._producer = self._producer or producer(self.connection, max_request_size=32 << 20)
        return self._producer
