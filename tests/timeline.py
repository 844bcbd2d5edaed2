"""Seeded streams of a few days, replayed with the default settings."""

from datetime import UTC, datetime, time, timedelta
from string import ascii_lowercase

import numpy as np
import pyarrow as pa

from tagdrift import api
from tagdrift.geo import load_geography
from tests.streams import FIRST_DAY, day

FOUR_CITIES = ("boston-ma", "chicago-il", "denver-co", "seattle-wa")
# Posts in each local hour from midnight. It is not the curve that the detector assumes.
RHYTHM = np.array([4, 2, 1, 1, 1, 1, 3, 6, 9, 9, 9, 10, 11, 10, 9, 9, 9, 10, 11, 13, 14, 14, 11, 7])
_HOUR_MS = 3_600_000


class Timeline:
    """Each day has `chatter` posts from `where`, in words that nobody else uses.

    Places are regions' ids. Hours count from the start of the day, which in `us` is 09:00 UTC.
    """

    def __init__(self, days, where="US", chatter=1200, *, rhythm=False, geography="us", seed=1):
        self.days, self.where, self.rhythm, self.geography = range(days), where, rhythm, geography
        self.random, self._rows = np.random.default_rng(seed), []
        loaded = load_geography(str(geography))
        self._tree, self._night = loaded.tree, loaded.night_utc_hours
        # A few centres lie at sea, or in a city that their county surrounds.
        centres = self._tree.lonlat[: self._tree.leaf_count].round(5)
        is_own = loaded.geotagger().points(centres) == np.arange(len(centres))
        self._people = self._tree.population[: len(centres)] * is_own
        self.daily("", chatter)

    def daily(self, text, size, where=None, days=None, **options):
        for number in self.days if days is None else days:
            self.add(number, text, size, where, **options)
        return self

    def add(self, number, text, size, where=None, *, hours=None, clock=None, **options):
        """`size` posts within `hours`, or within `clock`: each author's own time of day."""
        leaves = self._leaves(where or self.where, size)
        midnight = -self._tree.utc_offset_hours[leaves] - self._night
        if clock:
            hour = midnight + self.random.uniform(*clock, size)
        elif self.rhythm and not hours:
            local = self.random.choice(24, size, p=RHYTHM / RHYTHM.sum()) + self.random.random(size)
            hour = (midnight + local) % 24
        else:
            hour = self.random.uniform(*hours or (0, 24), size)
        self._write(self.instant(number), hour, leaves, text, **options)
        return self

    def instant(self, number, hour=0):
        return datetime.combine(day(number), time(), UTC) + timedelta(hours=self._night + hour)

    def words(self, count):
        letters = self.random.choice(list(ascii_lowercase), (count, 8))
        return letters.view("U8").ravel().tolist()

    def table(self, without=()):
        names = ("created_at", "author_id", "text", "longitude", "latitude", "location")
        columns = dict(zip(names, zip(*self._rows, strict=True), strict=True))
        columns["created_at"] = pa.array(columns["created_at"], pa.timestamp("ms", "UTC"))
        ids = [f"p{number}" for number in range(len(self._rows))]
        return pa.table({"id": ids, **columns}).drop_columns(list(without))

    def replay(self, folder, without=(), **settings):
        settings = {"geography": self.geography, "measures": "alerts"} | settings
        return api.replay(self.table(without), folder / "out", **settings)

    def _write(self, start, hours, leaves, text, own_words=2, accounts=None, profile=None):
        """`text` may be a function. With a `profile`, the posts have that and no point."""
        times_ms = int(start.timestamp()) * 1000 + (hours * _HOUR_MS).astype(np.int64)
        points = self._tree.lonlat[leaves].round(5).tolist()
        own = np.reshape(self.words(own_words * len(points)), (len(points), own_words)).tolist()
        for at, time_ms in enumerate(times_ms.tolist()):
            author = accounts[at % len(accounts)] if accounts else f"a{len(self._rows)}"
            said = " ".join([text() if callable(text) else text, *own[at]]).strip()
            point = (None, None) if profile else points[at]
            self._rows.append((time_ms, author, said, *point, profile or ""))

    def _leaves(self, where, size):
        """By population within a region, and evenly among several."""
        chances = np.zeros(self._tree.leaf_count)
        for region in [where] if isinstance(where, str) else where:
            leaves = self._tree.leaves(self._tree.index[region])
            chances[leaves] += self._people[leaves] / self._people[leaves].sum()
        return self.random.choice(len(chances), size, p=chances / chances.sum())


def said(alerts):
    """The alerts in a form that reads well when an assertion fails."""
    return [f"{a.window.after.end:%d %H:%M} {a.span}: {a.text}" for a in alerts]


def about(alerts, name, span=None):
    """The alerts that a topic leads, or is related to."""
    named = (a for a in alerts if name in (topic.name for topic in (a.topic, *a.related)))
    return [alert for alert in named if span in (None, alert.span)]


def stories(alerts):
    return len({alert.story for alert in alerts})


def number_of(alert):
    return (alert.day - FIRST_DAY).days


def reaches(alert, region_id, geography="us"):
    """Whether a flow ends in the region, in a part of it, or in its state or country."""
    tree = load_geography(str(geography)).tree
    ends = [tree.index[flow.to.id] for flow in alert.flows if flow.to.id in tree.index]
    leaves = tree.leaves(tree.index[region_id])
    return any(tree.role[end] != "wide" and np.isin(tree.leaves(end), leaves).any() for end in ends)
