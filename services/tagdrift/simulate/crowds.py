"""Posts as columns, and the drawing of ordinary ones from a map."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.random import Generator
from numpy.typing import NDArray

from tagdrift.geo import Geography
from tagdrift.simulate import vocabulary
from tagdrift.simulate.clocks import Clocks
from tagdrift.simulate.maps import Map, Maps
from tagdrift.simulate.people import Ints, People, home

NO_HASHTAG = -1
RETWEETS = 0.2
_REPEATS = 0.18
_TEXTS_AT_ONCE = 1_000_000


class Crowd(NamedTuple):
    """Some of a day's posts. `text` indexes `texts`, so that copies of one share a number."""

    author: Ints
    ms: Ints  # since the day began
    hashtags: Ints  # [posts, 2] indexes into the day's names, or NO_HASHTAG
    retweet: NDArray[np.bool_]
    text: Ints
    texts: pa.Array

    def take(self, rows: NDArray[np.bool_] | NDArray[np.intp]) -> "Crowd":
        columns = self.author, self.ms, self.hashtags, self.retweet, self.text
        return Crowd._make([*(column[rows] for column in columns), self.texts])

    def saying(self, texts: Sequence[str] | pa.Array, text: Ints) -> "Crowd":
        return self._replace(texts=pa.array(texts, pa.string()), text=text)


def joined(crowds: Sequence[Crowd]) -> Crowd:
    firsts = np.cumsum([0, *(len(crowd.texts) for crowd in crowds[:-1])])
    renumbered = (c._replace(text=c.text + first) for c, first in zip(crowds, firsts, strict=True))
    *columns, texts = zip(*renumbered, strict=True)
    every_text = pa.concat_arrays([some.cast(pa.large_string()) for some in texts])
    return Crowd._make([*map(np.concatenate, columns), every_text])


class Stage:
    """Where a simulation takes place, and its source of chance."""

    def __init__(self, geography: Geography, random: Generator) -> None:
        self.random = random
        self.maps = Maps(geography)
        self.people = People(self.maps)
        self.clocks = Clocks(geography)

    def authors(self, where: Map, posts: int) -> Ints:
        """The author of each post; some post more than once."""
        return self.people.draw(where, posts, self.random)[_copying(self._some(posts, _REPEATS))]

    def crowd(self, author: Ints, hashtag: Ints | int, retweets: float = RETWEETS) -> Crowd:
        """Ordinary posts by those authors. A retweet repeats the post in the row above."""
        posts = len(author)
        hashtags = np.full((posts, 2), NO_HASHTAG)
        hashtags[:, 0] = hashtag
        retweet = self._some(posts, retweets)
        sizes = np.diff([*range(0, posts or 1, _TEXTS_AT_ONCE), posts])
        texts = [vocabulary.chatter(size, self.random).cast(pa.large_string()) for size in sizes]
        ms = self.clocks.usual(home(author), self.random)
        return Crowd(author, ms, hashtags, retweet, _copying(retweet), pa.concat_arrays(texts))

    def _some(self, rows: int, share: float) -> NDArray[np.bool_]:
        return self.random.random(rows) < share


def _copying(copies: NDArray[np.bool_]) -> Ints:
    """Each row's own number, or for a copy that of the last row above it that is none."""
    return np.maximum.accumulate(np.arange(len(copies)) * ~copies)
