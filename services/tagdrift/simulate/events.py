"""What moves. Tours, storms, splits and spreads are the four kinds in Ruiz et al. (2013)."""

from collections.abc import Callable, Iterator
from itertools import count, repeat
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from tagdrift.geo.regions import KM_PER_DEGREE
from tagdrift.simulate.maps import Map, Maps
from tagdrift.simulate.truth import Kind


class Scene(NamedTuple):
    """One day of an event."""

    map: Map
    volume: float = 1.0  # against a quiet day
    city: int | None = None  # what its posts talk about; None on a quiet day
    hour: int = 0  # of the day; until then the scene before goes on


def _quiet(usual: Map, random: Generator, least: int, most: int) -> Iterator[Scene]:
    return repeat(Scene(usual), int(random.integers(least, most + 1)))


def _joined(maps: Maps, usual: Map, city: int, share: float) -> Scene:
    """A city joins the usual crowd, and makes up `share` of it."""
    return Scene(maps.mix(usual, maps.within(city), share), 1 / (1 - share), city)


def _tour(maps: Maps, random: Generator) -> Iterator[Scene]:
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
                route.append(maps.next_city(route, random, 800))
        yield from _quiet(fans, random, 6, 10)


def _storm(maps: Maps, random: Generator) -> Iterator[Scene]:
    """It forms in the west, and goes east for a few days or until it leaves the land."""
    watchers = maps.nationwide()
    lon = maps.tree.lonlat[maps.cities, 0]
    west = maps.cities[lon <= np.median(lon)]
    while True:
        yield from _quiet(watchers, random, 1, 9)
        eye, reach_km = maps.tree.lonlat[maps.pick_city(random, west)], random.uniform(120, 280)
        for _ in range(random.integers(3, 6)):
            if (km := maps.km_from(eye, maps.cities)).min() > 500:
                break
            share = random.uniform(0.5, 0.8)
            hit = maps.mix(watchers, maps.around(eye, reach_km), share)
            yield Scene(hit, 0.7 / (1 - share), int(maps.cities[km.argmin()]))
            step = random.uniform((300, -110), (700, 280)) * maps.scale / KM_PER_DEGREE
            eye = eye + step / (np.cos(np.radians(eye[1])), 1)
        yield from _quiet(watchers, random, 6, 10)


def _split(maps: Maps, random: Generator) -> Iterator[Scene]:
    """A team's following stays at home, and on a road trip the host city joins in."""
    home = maps.pick_city(random)
    fans = maps.mix(maps.around(maps.tree.lonlat[home], 60), maps.nationwide(), 0.2)
    while True:
        yield from _quiet(fans, random, 2, 9)
        away = _joined(maps, fans, maps.next_city([home], random, 2500), random.uniform(0.15, 0.45))
        yield from repeat(away, int(random.integers(1, 3)))
        yield from _quiet(fans, random, 3, 5)


def _spread(maps: Maps, random: Generator) -> Iterator[Scene]:
    """A local craze reaches the region, then the country, and stays there."""
    home = maps.pick_city(random)
    local = maps.mix(maps.within(home), maps.nationwide(), 0.05)
    for scene in _quiet(local, random, 2, 11):
        yield scene._replace(volume=0.6)
    region = maps.mix(local, maps.around(maps.tree.lonlat[home], random.uniform(300, 600)), 0.6)
    yield Scene(region, 1.3, home)
    country = maps.mix(region, maps.nationwide(), random.uniform(0.7, 0.9))
    yield from (Scene(country, 1 + 2 * 0.7**day, home) for day in count())


def _word(maps: Maps, random: Generator) -> Iterator[Scene]:
    """Something hangs over one city for days, and then over another."""
    city = maps.pick_city(random)
    while True:
        scene = _joined(maps, maps.nationwide(), city, random.uniform(0.4, 0.6))
        yield from repeat(scene, int(random.integers(5, 12)))
        city = maps.next_city([city], random, 900)


def _onset(maps: Maps, random: Generator) -> Iterator[Scene]:
    """A word that hardly anyone used breaks out in one city, and dies away."""
    unknown = Scene(maps.nationwide(), 0.02)
    while True:
        yield from repeat(unknown, int(random.integers(3, 12)))
        scene = _joined(maps, maps.nationwide(), maps.pick_city(random), 0.9)
        yield from (scene._replace(volume=volume) for volume in (1, 0.5, 0.1))
        yield from repeat(unknown, 10)


def _drift(maps: Maps, random: Generator) -> Iterator[Scene]:
    """A city gains three or four points a day for a week, and later loses them as slowly."""
    usual = maps.nationwide()
    while True:
        yield from (scene._replace(volume=2) for scene in _quiet(usual, random, 2, 5))
        city, step = maps.pick_city(random), random.uniform(0.03, 0.04)
        for steps in (*range(1, 8), *[7] * 10, *range(6, 0, -1)):
            yield _joined(maps, usual, city, step * steps)._replace(volume=2)


def _sudden(maps: Maps, random: Generator) -> Iterator[Scene]:
    """At some hour of the day, one city takes up a nationwide hashtag."""
    usual = Scene(maps.nationwide(), 2)
    while True:
        yield from repeat(usual, int(random.integers(3, 12)))
        scene = _joined(maps, usual.map, maps.pick_city(random), random.uniform(0.3, 0.5))
        scene = scene._replace(volume=usual.volume * scene.volume)
        yield scene._replace(hour=int(random.integers(6, 16)))
        yield scene
        yield from repeat(usual, 5)


def _weekly(maps: Maps, random: Generator) -> Iterator[Scene]:
    """The same city joins in on the same day of every week."""
    usual = maps.nationwide()
    busy = _joined(maps, usual, maps.pick_city(random), random.uniform(0.3, 0.5))
    weekday = random.integers(1, 6)
    return (busy if day % 7 == weekday else Scene(usual) for day in count())


SCRIPTS: dict[Kind, Callable[[Maps, Generator], Iterator[Scene]]] = {
    "tour": _tour,
    "storm": _storm,
    "split": _split,
    "spread": _spread,
    "word": _word,
    "onset": _onset,
    "drift": _drift,
    "sudden": _sudden,
    "weekly": _weekly,
}
