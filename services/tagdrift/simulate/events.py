"""The four kinds of movement in Ruiz et al. (2013): tours, storms, splits and spreads."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import count, repeat
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from tagdrift.geo import Region, load_geography, tree
from tagdrift.simulate import maps
from tagdrift.simulate.maps import Map
from tagdrift.simulate.phrases import EVENT_HASHTAGS
from tagdrift.simulate.truth import Kind, Movement


class Scene(NamedTuple):
    """One day of an event."""

    map: Map
    volume: float = 1.0  # against a quiet day
    city: int | None = None  # what its posts talk about; None on a quiet day


@dataclass
class Event:
    """A hashtag that moves. It is lived one day at a time, so memory does not grow with days."""

    hashtag: str
    kind: Kind
    scenes: Iterator[Scene]
    today: Scene | None = None

    def advance(self, day: date) -> Movement | None:
        """Step to `day`, and say how it differs from the day before."""
        yesterday, self.today = self.today, next(self.scenes)
        if yesterday is None:
            return None
        change = load_geography().zones.totals(self.today.map - yesterday.map)
        shift = round(float(np.abs(change).max()), 3)
        if not shift:
            return None
        to = _destination(change[: len(tree().regions)], shift)
        if yesterday.city is None and self.today.city is not None:
            return Movement(self.hashtag, day, self.kind, "starts", to, shift)
        ends = self.today.city is None
        return Movement(self.hashtag, day, self.kind, "ends" if ends else "continues", to, shift)


def plant(number: int, random: Generator) -> Event:
    """Kinds take turns."""
    kind = list(_SCRIPTS)[number % len(_SCRIPTS)]
    names = EVENT_HASHTAGS[kind]
    round_, name = divmod(number // len(_SCRIPTS), len(names))
    return Event(f"{names[name]}{round_ + 1 if round_ else ''}", kind, _SCRIPTS[kind](random))


def _destination(gain: Map, shift: float) -> Region | None:
    regions = tree().regions
    state = max((n for n, r in enumerate(regions) if r.level == "state"), key=lambda n: gain[n])
    city = int(maps.cities()[gain[maps.cities()].argmax()])
    node = city if gain[city] >= 0.7 * gain[state] else state
    return regions[node] if gain[node] >= shift / 4 else None


def _quiet(usual: Map, random: Generator, least: int, most: int) -> Iterator[Scene]:
    return repeat(Scene(usual), int(random.integers(least, most + 1)))


def _next_city(city: int, random: Generator, seen: list[int], farthest_km: float) -> int:
    others = np.setdiff1d(maps.cities(), [city, *seen])
    km = tree().distances_km([city], others)[0]
    others, km = others[km > 150], km[km > 150]
    return maps.pick_city(random, others[km <= max(farthest_km, km.min())])


def _tour(random: Generator) -> Iterator[Scene]:
    """Fans are everywhere. Tonight's city is loudest, and last night's is still talking."""
    fans = maps.nationwide()
    while True:
        yield from _quiet(fans, random, 1, 7)
        route = [maps.pick_city(random)]
        crowd = maps.within(route[0])
        for _ in range(random.integers(3, 7)):
            crowd = maps.mix(crowd, maps.within(route[-1]), 0.8)
            share = random.uniform(0.2, 0.55)
            yield Scene(maps.mix(fans, crowd, share), 1 / (1 - share), route[-1])
            if random.random() < 0.85:  # otherwise it plays a second night
                route.append(_next_city(route[-1], random, route, 800))
        yield from _quiet(fans, random, 6, 10)


def _storm(random: Generator) -> Iterator[Scene]:
    """It forms over the plains, and crosses to the Atlantic in a few days."""
    watchers = maps.nationwide()
    while True:
        yield from _quiet(watchers, random, 1, 9)
        eye = random.uniform((-104, 32), (-92, 42))
        reach_km = random.uniform(120, 280)
        while eye[0] < -72 and (km := maps.km_from(eye, maps.cities())).min() < 400:
            share = random.uniform(0.5, 0.8)
            hit = maps.mix(watchers, maps.around(eye, reach_km), share)
            yield Scene(hit, 0.7 / (1 - share), int(maps.cities()[km.argmin()]))
            eye = eye + random.uniform((3.5, -1), (8, 2.5))
        yield from _quiet(watchers, random, 6, 10)


def _split(random: Generator) -> Iterator[Scene]:
    """A team's following stays at home, and on a road trip the host city joins in."""
    home = maps.pick_city(random)
    fans = maps.mix(maps.around(tree().lonlat[home], 60), maps.nationwide(), 0.2)
    while True:
        yield from _quiet(fans, random, 2, 9)
        host, share = _next_city(home, random, [], 2500), random.uniform(0.15, 0.45)
        away = Scene(maps.mix(fans, maps.within(host), share), 1 / (1 - share), host)
        yield from repeat(away, int(random.integers(1, 3)))
        yield from _quiet(fans, random, 3, 5)


def _spread(random: Generator) -> Iterator[Scene]:
    """A local craze reaches the region, then the country, and stays there."""
    home = maps.pick_city(random)
    local = maps.mix(maps.within(home), maps.nationwide(), 0.05)
    for scene in _quiet(local, random, 2, 11):
        yield scene._replace(volume=0.6)
    region = maps.mix(local, maps.around(tree().lonlat[home], random.uniform(300, 600)), 0.6)
    yield Scene(region, 1.3, home)
    country = maps.mix(region, maps.nationwide(), random.uniform(0.7, 0.9))
    yield from (Scene(country, 1 + 2 * 0.7**day, home) for day in count())


_SCRIPTS: dict[Kind, Callable[[Generator], Iterator[Scene]]] = {
    "tour": _tour,
    "storm": _storm,
    "split": _split,
    "spread": _spread,
}
