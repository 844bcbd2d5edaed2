"""The simulated stream, one day at a time, as columns."""

from datetime import date, timedelta
from math import log, sqrt
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from tagdrift.geo import tree
from tagdrift.settings.simulation import Simulation
from tagdrift.simulate import events, maps, people, phrases
from tagdrift.simulate.maps import Map
from tagdrift.simulate.people import Ints
from tagdrift.simulate.truth import Decoy, Truth

DAY_MS = 86_400_000
NO_HASHTAG = -1
# Posts in each local hour, from midnight.
_RHYTHM = np.array([5, 3, 2, 1, 1, 2, 3, 5, 7, 8, 8, 9, 9, 9, 8, 8, 9, 9, 10, 11, 12, 12, 10, 7])
# Shares of the stream on a usual day.
_REGULARS, _EVENTS, _TAIL, _UNTAGGED = 0.5, 0.12, 0.26, 0.12
_TAIL_LOG_RANKS = (log(300), log(5_000_000))
_REPEATS, RETWEETS, _SECOND_HASHTAGS = 0.18, 0.2, 0.35
_CHATTER_TEXTS, _EVENT_TEXTS = 3000, 120
_EVERYDAY, _LOCAL = phrases.EVERYDAY_WORDS.split(), phrases.LOCAL_WORDS.split()


class Day(NamedTuple):
    """A day's posts in time order. `hashtags` [posts, 2] and `text` index the two lists."""

    date: date
    ms: Ints  # since midnight, UTC
    author: Ints
    hashtags: Ints
    text: Ints
    retweet: NDArray[np.bool_]
    jitter: NDArray[np.float32]  # [posts, 2] degrees from the county's centre
    hashtag_names: list[str]
    texts: list[str]


class World:
    """Regular hashtags that stay where they are, a few events that move, and a long tail."""

    def __init__(self, settings: Simulation) -> None:
        self.truth = Truth(settings, [], [])
        self._settings = settings
        self._random = random = np.random.default_rng(settings.seed)
        self._date = settings.first_day
        self._regulars = _regulars(min(settings.posts_per_day // 300 + 3, 3000), random)
        event_count = 4 * max(1, round(sqrt(settings.posts_per_day / 4000)))
        self._events = [events.plant(*each) for each in enumerate(random.spawn(event_count))]
        ranked = 1 / (np.arange(len(self._regulars)) + 6)
        sizes = random.uniform(0.6, 1.4, event_count)
        self._usual = np.append(_REGULARS * ranked / ranked.sum(), _EVENTS * sizes / sizes.sum())
        self._chatter = phrases.say(phrases.CHATTER, _CHATTER_TEXTS, random)

    def next_day(self) -> Day:
        random, day = self._random, self._date
        self._date += timedelta(1)
        self.truth.movements += filter(None, (event.advance(day) for event in self._events))
        scenes = [event.today for event in self._events if event.today]
        names = [*self._regulars, *(event.hashtag for event in self._events)]

        # Rows are grouped by hashtag: regulars, events, the tail, untagged posts, and spam.
        cascade, spammed = random.integers(len(self._regulars), size=2)
        spam = min(5000, self._settings.posts_per_day // 30) * (random.random() < 0.4)
        boost = random.uniform(3, 10) if random.random() < 0.4 else 1.0
        volume = self._usual * random.lognormal(0, 0.12, len(names))
        volume[len(self._regulars) :] *= [scene.volume for scene in scenes]
        volume[cascade] *= boost
        volume = np.append(volume, [_TAIL, _UNTAGGED])
        sizes = random.multinomial(self._settings.posts_per_day - spam, volume / volume.sum())
        group = np.repeat(np.arange(len(sizes) + 1), [*sizes, spam])

        author = self._authors([*self._regulars.values(), *(s.map for s in scenes)], sizes, spam)
        hashtags, tail_names = _hashtags(
            group, len(self._regulars), len(names), int(spammed), random
        )
        text, texts = self._texts(group)
        retweet = random.random(len(group)) < RETWEETS
        text[group == len(sizes)], retweet[group == len(sizes)] = len(texts) - 1, False
        # The cascade's retweeters are the hashtag's usual audience, so its map stays the same.
        viral = (group == cascade) & (random.random(len(group)) > 1 / boost)
        text[viral], retweet[viral] = random.integers(_CHATTER_TEXTS), True
        hashtags[viral, 1] = NO_HASHTAG
        if viral.any():
            self.truth.decoys.append(Decoy(names[cascade], day, "cascade", int(viral.sum())))
        if spam:
            self.truth.decoys.append(Decoy(names[spammed], day, "spammer", spam))

        ms = _times(people.home(author), random)
        order = np.argsort(ms, kind="stable")
        jitter = random.normal(0, 0.01, (len(ms), 2)).astype(np.float32)
        columns = ms[order], author[order], hashtags[order], text[order], retweet[order]
        return Day(day, *columns, jitter, names + tail_names, texts)

    def _authors(self, usual_maps: list[Map], sizes: Ints, spam: int) -> Ints:
        random = self._random
        authors = []
        for number, size in enumerate(sizes):
            if number < len(usual_maps):
                today = maps.wobbled(usual_maps[number], self._settings.wobble, random)
            else:
                today = maps.nationwide()
            county = today.cumsum()[:-1].searchsorted(random.random(size))
            # A repeated post takes the author of the row above.
            row = np.arange(size) * (random.random(size) >= _REPEATS)
            authors.append(people.accounts(county, random)[np.maximum.accumulate(row)])
        hideout = int(random.choice(tree().leaves(maps.pick_city(random))))
        return np.concatenate([*authors, np.full(spam, people.spammer(hideout))])

    def _texts(self, group: Ints) -> tuple[Ints, list[str]]:
        """Each row's text; the last of the list is the spammer's."""
        random, texts = self._random, list(self._chatter)
        text = random.integers(len(texts), size=len(group))
        for number, event in enumerate(self._events, len(self._regulars)):
            if event.today and event.today.city is not None:
                rows = np.arange(*group.searchsorted([number, number + 1]))
                rows = rows[random.random(len(rows)) < 0.8]
                text[rows] = len(texts) + random.integers(_EVENT_TEXTS, size=len(rows))
                city = maps.city_name(event.today.city)
                texts += phrases.say(phrases.TOPICS[event.kind], _EVENT_TEXTS, random, city)
        return text, [*texts, phrases.SPAM]


def _regulars(how_many: int, random: Generator) -> dict[str, Map]:
    """Half are nationwide, a quarter regional and a quarter local."""
    regulars: dict[str, Map] = {}
    for number in range(how_many):
        city, word = maps.pick_city(random), _LOCAL[random.integers(len(_LOCAL))]
        if number % 2 == 0:
            name, usual = _EVERYDAY[number // 2 % len(_EVERYDAY)], maps.nationwide()
        elif number % 4 == 1:
            name = tree().regions[tree().parent[city]].name + word
            region = maps.around(tree().lonlat[city], random.uniform(150, 500))
            usual = maps.mix(region, maps.nationwide(), 0.05)
        else:
            name = maps.city_name(city) + word
            usual = maps.mix(maps.within(city), maps.nationwide(), 0.05)
        name = "".join(filter(str.isalpha, name.lower()))
        regulars[f"{name}{number}" if name in regulars else name] = usual
    return regulars


def _hashtags(
    group: Ints, regulars: int, named: int, spammed: int, random: Generator
) -> tuple[Ints, list[str]]:
    """[posts, 2] indexes, and the names of the tail's, which follow the `named` ones."""
    hashtags = np.full((len(group), 2), NO_HASHTAG)
    hashtags[:, 0] = np.select([group < named, group == named + 2], [group, spammed], NO_HASHTAG)
    # Events and spam take no second hashtag, which would move with them.
    second = ((group < regulars) | (group == named)) & (
        random.random(len(group)) < _SECOND_HASHTAGS
    )
    from_tail = np.stack([group == named, second], axis=1)
    # A log-uniform rank follows Zipf's law.
    rank = np.exp(random.uniform(*_TAIL_LOG_RANKS, int(from_tail.sum()))).astype(np.int64)
    ranks, index = np.unique(rank, return_inverse=True)
    hashtags[from_tail] = named + index
    words = len(_EVERYDAY)
    return hashtags, [
        f"{_EVERYDAY[rank % words]}{_EVERYDAY[rank // words % words]}{rank // words**2 or ''}"
        for rank in ranks.tolist()
    ]


def _times(county: Ints, random: Generator) -> Ints:
    """Milliseconds into the UTC day, following each county's own clock."""
    local_hour = np.interp(random.random(len(county)), _SHARE_BY_HOUR, np.arange(25))
    utc_hour = local_hour - tree().utc_offset_hours[county]
    return (utc_hour * 3_600_000).astype(np.int64) % DAY_MS


_SHARE_BY_HOUR = np.append(0, _RHYTHM.cumsum()) / _RHYTHM.sum()
