import msgspec
import numpy as np
import pytest

from benchmarks import trust
from benchmarks.trust import DEFAULTS, US, maps
from tagdrift.geo import tree
from tagdrift.movement import StreamShift, judge, stream_shift
from tagdrift.movement.sentence import movement_words
from tagdrift.movement.thinning import by_leaf
from tests.movement.places import area, flows_of


def day(factor, hashtags=30, *, reaches=("nationwide",), wobble=0.0, seed=1):
    """Pairs of about 400 authors, with the second day's multiplied by `factor` in each county."""
    random = np.random.default_rng(seed)
    homes = [trust.home(reaches[number % len(reaches)], random)[0] for number in range(hashtags)]
    return [
        tuple(random.poisson(400 * maps.wobbled(usual, wobble, random) * f) for f in (1, factor))
        for usual in homes
    ]


def scaled(region_id, factor):
    return np.where(area(region_id) > 0, factor, 1)


def mover(city, factor=1, authors=600):
    random, usual = np.random.default_rng(2), maps.nationwide()
    moved = maps.mix(usual, area(city), 0.3)
    return random.poisson(authors * usual), random.poisson(authors * moved * factor)


def shift_of(pairs):
    return stream_shift(US, pairs, DEFAULTS.min_shift)


def judged(pair, stream):
    return judge(US, *pair, DEFAULTS, stream and by_leaf(US, stream.factors))


def reasons(pairs):
    stream = shift_of(pairs)
    return [judged(pair, stream).reason for pair in pairs]


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize(
    ("region", "factor"), [("west", 0), ("TX", 0), ("south", 0.4), ("los-angeles-ca", 8)]
)
def test_a_regional_change_and_its_recovery_explain_the_hashtags(region, factor, backwards):
    pairs = day(scaled(region, factor), 45, reaches=trust.REACHES)
    found = reasons([pair[::-1] if backwards else pair for pair in pairs])
    assert "moved" not in found
    assert found.count("stream_shift") >= 3


def test_a_filter_that_changes_every_place_differently_is_one_shift():
    eastward = np.exp(np.clip(tree().lonlat[: tree().leaf_count, 0] + 95, -30, None) / 20)
    found = reasons(day(eastward))
    assert set(found) == {"stream_shift"}


def test_the_stream_alert_names_the_outage():
    pairs = day(scaled("west", 0))
    before, after = np.sum(pairs, axis=0)
    stream = shift_of(pairs)
    assert stream.shift == pytest.approx(0.24, abs=0.02)
    said = movement_words(US, before, after, flows_of(before, after, stream.verdict()))
    assert said == "faded in the West"
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(stream), type=StreamShift) == stream


@pytest.mark.parametrize("authors", [600, 200_000])
def test_a_move_beyond_the_shift_alerts_with_flows_net_of_it(authors):
    outage = scaled("west", 0)
    pair = mover("tulsa-ok", outage, authors)
    stream = shift_of([*day(outage), pair])
    verdict = judged(pair, stream)
    assert verdict.moved
    assert [(f.from_.id, f.to.id) for f in flows_of(*pair, verdict)] == [("elsewhere", "tulsa-ok")]


def test_a_move_inside_the_only_region_left_still_alerts():
    filtered = 1 - scaled("northeast", 0)
    assert reasons([*day(filtered), mover("buffalo-ny", filtered)])[-1] == "moved"


def test_it_takes_twenty_hashtags():
    assert shift_of(day(scaled("west", 0), 19)) is None
    assert shift_of(day(scaled("west", 0), 20))


@pytest.mark.parametrize("together", [3, 12])
def test_a_minority_moving_alike_is_not_the_stream(together):
    pairs = day(1, 30 - together) + day(scaled("TX", 10), together, seed=2)
    assert reasons(pairs)[-together:] == ["moved"] * together


def test_one_huge_hashtag_is_not_the_stream():
    assert shift_of([*day(1), mover("tulsa-ok", authors=10**6)]) is None


@pytest.mark.parametrize("wobble", [0, 0.2])
def test_an_ordinary_day_has_no_shift(wobble):
    for seed in range(20):
        pairs = day(1.5, reaches=("nationwide", "regional"), wobble=wobble, seed=seed)
        assert shift_of(pairs) is None


def test_the_order_of_the_hashtags_does_not_matter():
    pairs = day(scaled("south", 0.4))
    forward, backward = (shift_of(p).factors for p in (pairs, pairs[::-1]))
    assert np.array(forward) == pytest.approx(np.array(backward), rel=1e-4)
