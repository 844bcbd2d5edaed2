"""Turns an event's scenes into posts, and into the truth about them."""

import re
from collections.abc import Iterator
from datetime import date

import numpy as np
from numpy.random import Generator

from tagdrift.content.stop_words import STOP_WORDS
from tagdrift.geo import Region
from tagdrift.simulate import phrases, vocabulary
from tagdrift.simulate.clocks import HOUR_MS
from tagdrift.simulate.crowds import NO_HASHTAG, Crowd, Stage
from tagdrift.simulate.events import SCRIPTS, Scene
from tagdrift.simulate.maps import Map
from tagdrift.simulate.truth import Kind, Movement, Phase

_REPORTING = 0.8  # of a hashtag's posts, while something is happening


class Event:
    """A topic that moves. It is lived one day at a time, so memory does not grow with days."""

    def __init__(
        self, stage: Stage, name: str, kind: Kind, scenes: Iterator[Scene], quiet_posts: float
    ) -> None:
        self.name, self.kind = name, kind
        self.is_word = kind in phrases.WORD_KINDS
        self.words: set[str] = set()  # those of its reports, which move with it
        self._stage, self._scenes, self._quiet_posts = stage, scenes, quiet_posts
        self._before: Scene | None = None
        self._today: Scene | None = None
        self._map: Map | None = None

    def advance(self, day: date) -> Movement | None:
        """Step to `day`, and say how its map differs from the day before's."""
        before, today = self._before, self._today = self._today, next(self._scenes)
        yesterday, self._map = self._map, today.map
        if before is None or yesterday is None:
            return None
        if today.hour:
            early = self._stage.clocks.share_before(today.hour)
            posts = early * before.volume * before.map + (1 - early) * today.volume * today.map
            self._map = posts / posts.sum()
        change = self._stage.maps.geography.zones.totals(self._map - yesterday)
        shift = round(float(np.abs(change).max()), 3)
        if not shift:
            return None
        phase: Phase = "continues" if before.city is not None else "starts"
        return Movement(
            hashtag=None if self.is_word else self.name,
            word=self.name if self.is_word else None,
            day=day,
            hour=today.hour,
            kind=self.kind,
            phase="ends" if today.city is None else phase,
            to=self._destination(change, shift),
            shift=shift,
        )

    def crowds(self, hashtag: int, wobble: float) -> Iterator[Crowd]:
        """Today's posts. `hashtag` is the number of its name."""
        assert self._today is not None
        change_ms = self._today.hour * HOUR_MS
        posts = self._quiet_posts * self._stage.random.lognormal(0, 0.12)
        if change_ms and self._before:
            earlier = self._crowd(self._before, posts, hashtag, wobble)
            yield earlier.take(earlier.ms < change_ms)
        later = self._crowd(self._today, posts, hashtag, wobble)
        yield later.take(later.ms >= change_ms)

    def _crowd(self, scene: Scene, quiet_posts: float, hashtag: int, wobble: float) -> Crowd:
        stage, random = self._stage, self._stage.random
        posts = random.poisson(quiet_posts * scene.volume)
        author = stage.authors(stage.maps.wobbled(scene.map, wobble, random), posts)
        crowd = stage.crowd(author, NO_HASHTAG if self.is_word else hashtag)
        if scene.city is None and not self.is_word:
            return crowd
        texts = crowd.texts.to_pylist()
        if self.is_word:
            texts = [f"{text} {self.name}" for text in texts]
        if scene.city is not None:
            told = phrases.wordings(self.kind, self.name, stage.maps.city_name(scene.city), random)
            self.words |= set(re.findall(r"[^\W\d]{3,}", " ".join(told).casefold())) - STOP_WORDS
            rows = np.flatnonzero(random.random(posts) < _REPORTING).tolist()
            for row, report in zip(rows, phrases.reports(told, len(rows), random), strict=True):
                texts[row] = report
        return crowd.saying(texts, crowd.text)

    def _destination(self, gain: Map, shift: float) -> Region | None:
        tree, cities = self._stage.maps.tree, self._stage.maps.cities
        area, city = (nodes[gain[nodes].argmax()] for nodes in (tree.area_of, cities))
        node = city if gain[city] >= 0.7 * gain[area] else area
        return tree.regions[node] if gain[node] >= shift / 4 else None


def plant(stage: Stage, number: int, quiet_posts: float, random: Generator) -> Event:
    """Kinds take turns."""
    turn, kind = number // len(SCRIPTS), list(SCRIPTS)[number % len(SCRIPTS)]
    round_, name = divmod(turn, len(phrases.NAMES[kind]))
    ending = vocabulary.made_up(round_) if round_ else ""
    scenes = SCRIPTS[kind](stage.maps, random)
    return Event(stage, phrases.NAMES[kind][name] + ending, kind, scenes, quiet_posts)
