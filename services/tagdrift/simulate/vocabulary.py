"""Ordinary talk: words drawn by Zipf's law, the commonest real and the rest made up."""

import itertools
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.random import Generator

from tagdrift.content.stop_words import STOP_WORDS

PEOPLE = """
    sister brother neighbor cousin friend roommate boss uncle aunt mom dad teacher coworker nephew
    niece landlord grandma grandpa partner coach dentist barber daughter husband wife classmate
""".split()  # noqa: SIM905
VERBS = """
    brought forgot found wanted needs packed borrowed bought dropped grabbed left misplaced carried
    fetched ordered picked remembered returned saved shared sold spotted swapped took keeps likes
""".split()  # noqa: SIM905
ADJECTIVES = """
    old good blue red green yellow little big cheap fancy heavy tiny wrong favorite purple orange
    black white silver plain striped dusty shiny broken plastic wooden nice warm clean brown gray
""".split()  # noqa: SIM905
THINGS = """
    phone camera jacket umbrella backpack charger wallet sandwich notebook bike hat scarf radio
    thermos ladder pillow lamp map keys boots gloves glasses laptop basket bottle chair cooler mug
    towel watch sweater cookies apples batteries candles cards folder helmet kettle magazine
    marker mirror poster puzzle rug soup speaker suitcase tent toolbox tripod bucket bench cake
""".split()  # noqa: SIM905

_WORDS = 200_000
# Zipf-Mandelbrot, with the commonest word in 3% of posts, as in real ones.
_RANK_OFFSET = 20
_MEAN_WORDS = 6.5
_GRAMMAR = ("", "", "", "", "", "the ", "a ", "my ", "and ", "to ", "in ", "is ", "so ", "for ")
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def made_up(number: int) -> str:
    """A different word for each number: two syllables or more, and an x that no real one has."""
    number, last = divmod(number, len(_SYLLABLES))
    word = _SYLLABLES[last] + "x"
    while number or len(word) == 3:
        number, syllable = divmod(number, len(_SYLLABLES))
        word = _SYLLABLES[syllable] + word
    return word


def chatter(how_many: int, random: Generator, words: int | None = None) -> pa.Array:
    """Texts of that many words, or of as many as a tweet has, with grammar between them."""
    lengths = np.full(how_many, words) if words else 1 + random.poisson(_MEAN_WORDS - 1, how_many)
    starts = np.append(0, lengths.cumsum())
    least, most = np.log([_RANK_OFFSET, _RANK_OFFSET + _WORDS - 1])
    ranks = np.exp(random.uniform(least, most, starts[-1])).astype(np.int32) - _RANK_OFFSET
    grammar = pa.array(_GRAMMAR).take(random.integers(len(_GRAMMAR), size=len(ranks), dtype="i1"))
    tokens = pc.binary_join_element_wise(grammar, _by_rank().take(ranks.clip(0)), "")
    return pc.binary_join(pa.ListArray.from_arrays(starts.astype(np.int32), tokens), " ")


def asides(how_many: int, random: Generator) -> list[str]:
    """Sentences of common words, which make each post of a crowd its own."""
    slots = (random.choice(words, how_many) for words in (PEOPLE, VERBS, ADJECTIVES, THINGS))
    return list(map("My {} {} the {} {}.".format, *slots))


@cache
def _by_rank() -> pa.Array:
    in_turn = itertools.chain(*itertools.zip_longest(THINGS, ADJECTIVES, VERBS, PEOPLE))
    real = [word for word in in_turn if word and word not in STOP_WORDS]
    return pa.array([*real, *map(made_up, range(_WORDS - len(real)))])
