"""The simulated stream, one day at a time, as columns."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from math import log, sqrt
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from tagdrift.geo import load_geography
from tagdrift.settings.simulation import Simulation
from tagdrift.simulate import decoys, phrases
from tagdrift.simulate.crowds import NO_HASHTAG, Crowd, Stage, joined
from tagdrift.simulate.events import SCRIPTS
from tagdrift.simulate.maps import Map, Maps
from tagdrift.simulate.people import Ints
from tagdrift.simulate.planting import Event, plant
from tagdrift.simulate.truth import Decoy, Truth

# Shares of the stream on a usual day.
_REGULARS, _EVENTS, _TAIL, _UNTAGGED = 0.5, 0.12, 0.26, 0.12
_TAIL_LOG_RANKS = (log(300), log(5_000_000))
_SECOND_HASHTAGS = 0.35
_MOST_REGULARS, _MOST_MAP_CELLS = 3000, 30_000_000
_DECOY_HASHTAGS = 10
_HABIT_DAYS = 21  # what has come round three times is no news
_EVERYDAY, _LOCAL = phrases.EVERYDAY_WORDS.split(), phrases.LOCAL_WORDS.split()


class Day(NamedTuple):
    """A day's posts, in time order."""

    date: date
    start: datetime
    posts: Crowd
    jitter: NDArray[np.float32]  # [posts, 2] degrees from the leaf's centre
    hashtag_names: list[str]


class World:
    """Regular hashtags that stay where they are, a few events that move, and a long tail."""

    def __init__(self, settings: Simulation) -> None:
        geography = load_geography(settings.geography)
        self._settings, self._days_past = settings, 0
        self._random = random = np.random.default_rng(settings.seed)
        self.stage = Stage(geography, random)
        self.truth = Truth(settings, [], [], [], geography.night_utc_hours)
        most = min(_MOST_REGULARS, _MOST_MAP_CELLS // geography.tree.leaf_count)
        regulars = min(settings.posts_per_day // 300 + 3, most)
        self._regulars = _regulars(self.stage.maps, regulars, random)
        self.events: list[Event] = []
        if not settings.still:
            count = len(SCRIPTS) * max(1, round(sqrt(settings.posts_per_day / 16_000)))
            posts = random.uniform(0.8, 1.2, count) * _EVENTS * settings.posts_per_day / count
            for number, own_random in enumerate(random.spawn(count)):
                self.events.append(plant(self.stage, number, posts[number], own_random))

    def next_day(self) -> Day:
        random, total = self._random, self._settings.posts_per_day
        day = self._settings.first_day + timedelta(self._days_past)
        names = [*self._regulars, *(event.name for event in self.events)]
        planted = [*self._moving(day), *self._decoys(day, names)]
        usual, tail_names = self._usual(max(total - sum(len(c.ms) for c in planted), 0), len(names))
        posts = joined([usual, *planted])
        if len(posts.ms) > total:  # only in a stream of a few posts
            posts = posts.take(random.choice(len(posts.ms), total, replace=False))
        self._days_past += 1

        start = datetime.combine(day, time(), UTC) + timedelta(hours=self.truth.day_start_utc_hours)
        jitter = random.normal(0, 0.01 * min(self.stage.maps.scale, 1), (total, 2))
        in_order = posts.take(np.argsort(posts.ms, kind="stable"))
        return Day(day, start, in_order, jitter.astype(np.float32), names + tail_names)

    def _moving(self, day: date) -> Iterator[Crowd]:
        for hashtag, event in enumerate(self.events, len(self._regulars)):
            movement = event.advance(day)
            crowds = list(event.crowds(hashtag, self._settings.wobble))
            if movement and event.kind == "weekly" and self._days_past >= _HABIT_DAYS:
                self.truth.decoys.append(Decoy(event.name, day, "weekly", len(crowds[0].ms)))
            elif movement:
                self.truth.movements.append(movement)
            yield from crowds
        self.truth.words = sorted(set().union(*(event.words for event in self.events)))

    def _decoys(self, day: date, names: list[str]) -> Iterator[Crowd]:
        """Today's, and the part of a spike on the date before or after that falls in today."""
        nationwide = range(0, len(self._regulars), 2)[:_DECOY_HASHTAGS]
        for days_ago in (0, 1, -1):
            number = self._days_past - days_ago
            kind, decoy, share = decoys.ROTA[number % len(decoys.ROTA)]
            hashtag = nationwide[number % len(nationwide)]
            posts = int(share * self._settings.posts_per_day)
            if kind == "spike":
                crowd = decoys.spike(self.stage, hashtag, posts, days_ago)
            elif not days_ago:
                crowd = decoy(self.stage, hashtag, posts)
            else:
                continue
            if len(crowd.ms):
                self.truth.decoys.append(Decoy(names[hashtag], day, kind, len(crowd.ms)))
                yield crowd

    def _usual(self, posts: int, first_tail_name: int) -> tuple[Crowd, list[str]]:
        """The regular hashtags, the tail and untagged posts; and the tail's names."""
        stage, random, regulars = self.stage, self._random, len(self._regulars)
        ranked = 1 / (np.arange(regulars) + 6)
        volume = _REGULARS * ranked / ranked.sum() * random.lognormal(0, 0.12, regulars)
        volume = np.append(volume, [_TAIL, _UNTAGGED])
        sizes = random.multinomial(posts, volume / volume.sum())
        authors = [
            stage.authors(stage.maps.wobbled(usual, self._settings.wobble, random), size)
            for usual, size in zip(self._regulars.values(), sizes, strict=False)
        ]
        authors.append(stage.authors(stage.maps.nationwide(), sizes[regulars:].sum()))
        group = np.repeat(np.arange(len(sizes)), sizes)
        crowd = stage.crowd(np.concatenate(authors), np.where(group < regulars, group, NO_HASHTAG))

        second = (group <= regulars) & (random.random(posts) < _SECOND_HASHTAGS)
        from_tail = np.stack([group == regulars, second], axis=1)
        index, names = _tail(int(from_tail.sum()), random)
        crowd.hashtags[from_tail] = first_tail_name + index
        return crowd, names


def _regulars(maps: Maps, how_many: int, random: Generator) -> dict[str, Map]:
    """Every other one is nationwide; the rest are regional and local by turns."""
    regulars: dict[str, Map] = {}
    for number in range(how_many):
        city, word = maps.pick_city(random), _LOCAL[random.integers(len(_LOCAL))]
        if number % 2 == 0:
            name, usual = _EVERYDAY[number // 2 % len(_EVERYDAY)], maps.nationwide()
        elif number % 4 == 1:
            name = maps.tree.regions[maps.tree.parent[city]].name + word
            region = maps.around(maps.tree.lonlat[city], random.uniform(150, 500))
            usual = maps.mix(region, maps.nationwide(), 0.05)
        else:
            name = maps.city_name(city) + word
            usual = maps.mix(maps.within(city), maps.nationwide(), 0.05)
        name = "".join(filter(str.isalpha, name.casefold()))[-60:]
        regulars[f"{name}{number}" if name in regulars else name] = usual
    return regulars


def _tail(uses: int, random: Generator) -> tuple[Ints, list[str]]:
    """Which rare hashtag each use is of, and their names."""
    # A log-uniform rank follows Zipf's law.
    drawn = np.exp(random.uniform(*_TAIL_LOG_RANKS, uses)).astype(np.int64)
    ranks, index = np.unique(drawn, return_inverse=True)
    words = len(_EVERYDAY)
    return index, [
        f"{_EVERYDAY[rank % words]}{_EVERYDAY[rank // words % words]}{rank // words**2 or ''}"
        for rank in ranks.tolist()
    ]
