"""Streams made to order and replayed as a user's would be, to count what the detector says."""

import json
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime, time, timedelta
from itertools import product
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.random import Generator

from tagdrift import api
from tagdrift.geo import load_geography
from tagdrift.pipeline.alert import Alert
from tagdrift.simulate.clocks import DAY_MS, HOUR_MS
from tagdrift.simulate.crowds import NO_HASHTAG, Crowd, Stage
from tagdrift.simulate.maps import Map, Maps
from tagdrift.simulate.people import home

FIRST_DAY = date(2025, 3, 3)
REACHES = ("local", "regional", "nationwide")


def usual_map(maps: Maps, reach: str, random: Generator) -> tuple[Map, int]:
    """A topic's usual map, and the city at its centre."""
    city = maps.pick_city(random)
    if reach == "nationwide":
        return maps.nationwide(), city
    near = maps.around(maps.tree.lonlat[city], random.uniform(150, 600))
    core = near if reach == "regional" else maps.within(city)
    return maps.mix(core, maps.nationwide(), random.choice([0, 0.1])), city


class Trial:
    """Every post has a point and ordinary words. Untagged posts from all over are added daily."""

    def __init__(self, geography: str, days: int, seed: int, untagged: int = 10_000) -> None:
        self.geography, self.days = geography, days
        self.random = np.random.default_rng(seed)
        self.stage = Stage(load_geography(geography), self.random)
        self.maps = self.stage.maps
        night = timedelta(hours=self.maps.geography.night_utc_hours)
        self.start = datetime.combine(FIRST_DAY, time(), UTC) + night
        self._tables: list[pa.Table] = []
        for day in range(days):
            self.add(day, "", self.crowd(self.maps.nationwide(), untagged))

    def hashtags(self, count: int, reaches: Iterable[str] = REACHES) -> list[tuple[str, Map, int]]:
        """Each one's name, usual map and city."""
        reaches = list(reaches)
        return [
            (f"t{number}", *usual_map(self.maps, reaches[number % len(reaches)], self.random))
            for number in range(count)
        ]

    def crowd(self, where: Map, authors: int) -> Crowd:
        return self.stage.crowd(self.stage.people.draw(where, authors, self.random), NO_HASHTAG, 0)

    def add(self, day: int, topic: str, crowd: Crowd) -> None:
        """`topic` is a word or a #hashtag, which each of the posts gains."""
        texts = crowd.texts.take(crowd.text).cast(pa.string())
        columns = {
            "time_ms": int(self.start.timestamp()) * 1000 + day * DAY_MS + crowd.ms,
            "author_id": crowd.author,
            "text": pc.binary_join_element_wise(texts, topic, " "),
        }
        self._tables.append(pa.table(columns))

    def alerts(self, own_days: bool = False, **settings: object) -> list[Alert]:
        """With `own_days`, times are moved so that each place's day begins at its own 04:00."""
        table, tree = pa.concat_tables(self._tables), self.maps.tree
        leaf, time_ms = home(table["author_id"].to_numpy()), table["time_ms"].to_numpy()
        if own_days:
            hours = tree.utc_offset_hours[leaf] + self.maps.geography.night_utc_hours - 4
            time_ms = time_ms + (hours * HOUR_MS).astype(np.int64)
        posts = {
            "created_at": pa.array(time_ms, pa.timestamp("ms", "UTC")),
            "author_id": table["author_id"],
            "text": table["text"],
            "longitude": tree.lonlat[leaf, 0].round(5),
            "latitude": tree.lonlat[leaf, 1].round(5),
        }
        order = time_ms.argsort()
        if own_days:  # some places lack a part of the first day, and others of the last
            day = (time_ms[order] - int(self.start.timestamp()) * 1000) // DAY_MS
            order = order[(day > 0) & (day < self.days - 1)]
        return replayed(pa.table(posts).take(order), geography=self.geography, **settings)

    def names(self, alert: Alert, city: int) -> bool:
        """Whether the largest flow ends in the city, a part of it, or its area."""
        tree, people = self.maps.tree, self.maps.within(city)
        node = tree.index.get(alert.flows[0].to.id) if alert.flows else None
        return node is not None and tree.role[node] != "wide" and people[tree.leaves(node)].any()


def replayed(posts: pa.Table | Path, **settings: object) -> list[Alert]:
    with tempfile.TemporaryDirectory() as scratch:
        if isinstance(posts, pa.Table):
            pyarrow.csv.write_csv(posts, Path(scratch, "posts.csv"))
            posts = Path(scratch, "posts.csv")
        return api.replay(posts, Path(scratch, "out"), measures="alerts", **settings).alerts


def about(alerts: Iterable[Alert], name: str) -> list[Alert]:
    return [a for a in alerts if name in (topic.name for topic in (a.topic, *a.related))]


def stories(alerts: Iterable[Alert]) -> int:
    return len({alert.story for alert in alerts})


@contextmanager
def city_file(side: int = 16) -> Iterator[str]:
    """A GeoJSON file of wards a kilometre wide, in boroughs of 16."""
    step, features = 0.01, []
    for x, y in product(range(side), repeat=2):
        corners = (x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1), (x, y)
        ring = [[36.7 + east * step, -1.4 + north * step] for east, north in corners]
        ward, borough = f"{x * side + y}", f"Borough {x // 4 * side // 4 + y // 4}"
        features.append(
            {
                "type": "Feature",
                "properties": {"id": ward, "name": f"Ward {ward}", "parent": borough},
                "geometry": {"type": "Polygon", "coordinates": [ring]},
            }
        )
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "wards.geojson")
        path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
        yield str(path)
