import numpy as np
import pytest

from tagdrift.content.copies import DAY_ACCOUNTS, LONG_TEXT, Posters, sketch, voices

TERMS = 50_000
HASHES = np.random.default_rng(1).integers(1 << 64, size=TERMS, dtype=np.uint64)
HEADLINE = list(range(10))


def voices_of(texts, authors=None, places=None, *, link=False, anonymous=False):
    """A text is a list of numbers, each of which stands for a term."""
    count = len(texts)
    rows = np.repeat(np.arange(count), [len(text) for text in texts])
    words, is_term = np.concatenate(texts).astype(np.intp), np.ones(TERMS, bool)
    sketches = sketch(HASHES, is_term, words, rows, np.full(count, link))
    authors = np.arange(count) if authors is None else np.array(authors)
    places = np.zeros(count, np.intp) if places is None else np.array(places)
    times_ms = np.arange(count) * 600_000
    return voices(sketches, Posters(authors, np.full(count, anonymous), places, places, times_ms))


def count_voices(*arguments, **options):
    return len(set(voices_of(*arguments, **options).tolist()))


def test_a_ring_takes_enough_accounts():
    assert count_voices([HEADLINE] * DAY_ACCOUNTS) == 1
    assert count_voices([HEADLINE] * (DAY_ACCOUNTS - 1)) == DAY_ACCOUNTS - 1
    assert count_voices([HEADLINE] * 30, [0, 1, 2] * 10) == 3


def test_a_short_text_is_a_crowds_unless_it_comes_with_a_link():
    short = [HEADLINE[: LONG_TEXT - 2]] * 40
    assert (count_voices(short), count_voices(short, link=True)) == (40, 1)


def test_one_text_from_all_over_is_a_petition():
    assert count_voices([HEADLINE] * 40, places=range(40)) == 40
    assert count_voices([HEADLINE] * 40, places=range(40), anonymous=True) == 40


def test_a_filled_in_template_is_one_voice_only_with_no_authors():
    ads = [[*HEADLINE, 100 + number] for number in range(40)]
    assert count_voices(ads, places=range(40)) == 40
    assert count_voices(ads, places=range(40), anonymous=True) == 1


def test_accounts_that_keep_copying_together_are_one_voice_wherever_they_are():
    texts = [HEADLINE] * 20 + [list(range(20, 30))] * 20
    assert count_voices(texts, [*range(20)] * 2, [*range(20)] * 2) == 1


def test_two_rings_are_two_voices():
    assert count_voices([HEADLINE] * 20 + [list(range(20, 30))] * 20) == 2


@pytest.mark.parametrize("seed", range(3))
def test_rewording_hides_no_ring_and_strangers_keep_their_voices(seed):
    random = np.random.default_rng(seed)
    ring = [[*random.permutation(HEADLINE)[:9], *random.integers(100, TERMS, 2)] for _ in range(60)]
    common = 1 / np.arange(1, TERMS - 99)
    drawn = 100 + random.choice(len(common), (3000, 16), p=common / common.sum())
    strangers = [terms[: random.integers(1, 17)] for terms in drawn]
    voice = voices_of(ring + strangers)
    assert len(set(voice[:60].tolist())) <= 6
    assert voice[60:].tolist() == list(range(60, 3060))


def test_posts_with_no_terms_copy_nothing():
    assert count_voices([[]] * 40) == 40
