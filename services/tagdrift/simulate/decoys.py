"""Bursts of posts that are not movement. Each takes the hashtag and about how many posts."""

from collections.abc import Callable

import numpy as np

from tagdrift.simulate import phrases, vocabulary
from tagdrift.simulate.clocks import DAY_MS, HOUR_MS
from tagdrift.simulate.crowds import Crowd, Stage
from tagdrift.simulate.people import home
from tagdrift.simulate.truth import DecoyKind

_RING_ACCOUNTS, _HEADLINES = 50, 6
_PASTED_WORDS = 11


def spammer(stage: Stage, hashtag: int, posts: int) -> Crowd:
    """One account, one text."""
    author = stage.people.bots(stage.maps.pick_city(stage.random), 1, stage.random).repeat(posts)
    return stage.crowd(author, hashtag, 0).saying([phrases.SPAM], np.zeros_like(author))


def ring(stage: Stage, hashtag: int, posts: int) -> Crowd:
    """Accounts in one city post the same few headlines, each with a word of its own added."""
    random = stage.random
    accounts = stage.people.bots(stage.maps.pick_city(random), _RING_ACCOUNTS, random)
    headlines = random.choice(_pasted(stage, _HEADLINES), posts)
    texts = list(map("{} {}".format, headlines, vocabulary.chatter(posts, random, 1).to_pylist()))
    return stage.crowd(random.choice(accounts, posts), hashtag, 0).saying(texts, np.arange(posts))


def cascade(stage: Stage, hashtag: int, posts: int) -> Crowd:
    """Everyone retweets one post."""
    return petition(stage, hashtag, posts)._replace(retweet=np.ones(posts, bool))


def petition(stage: Stage, hashtag: int, posts: int) -> Crowd:
    """Everyone pastes one text."""
    return _nationwide(stage, hashtag, posts).saying(_pasted(stage, 1), np.zeros(posts, np.int64))


def broadcast(stage: Stage, hashtag: int, posts: int) -> Crowd:
    """Everyone reacts to the same instant, late in the day."""
    hours = stage.random.uniform(14, 20) + stage.random.exponential(0.4, posts)
    ms = np.minimum(hours * HOUR_MS, DAY_MS - 1).astype(np.int64)
    return _nationwide(stage, hashtag, posts)._replace(ms=ms)


def spike(stage: Stage, hashtag: int, posts: int, days_ago: int = 0) -> Crowd:
    """Everyone posts in the evening of one date, by their own clock: today's part of that."""
    crowd = _nationwide(stage, hashtag, posts)
    evening = stage.random.triangular(17, 21, 25, posts)
    ms = stage.clocks.at(home(crowd.author), evening - 24 * days_ago)
    return crowd._replace(ms=ms).take((ms >= 0) & (ms < DAY_MS))


def _nationwide(stage: Stage, hashtag: int, posts: int) -> Crowd:
    return stage.crowd(stage.authors(stage.maps.nationwide(), posts), hashtag, 0)


def _pasted(stage: Stage, how_many: int) -> list[str]:
    return vocabulary.chatter(how_many, stage.random, _PASTED_WORDS).to_pylist()


# One a day, in this order, each with its share of the day's posts.
ROTA: list[tuple[DecoyKind, Callable[[Stage, int, int], Crowd], float]] = [
    ("cascade", cascade, 0.08),
    ("spammer", spammer, 0.03),
    ("spike", spike, 0.08),
    ("ring", ring, 0.02),
    ("broadcast", broadcast, 0.08),
    ("petition", petition, 0.04),
]
