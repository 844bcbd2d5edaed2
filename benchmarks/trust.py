"""How often the test is wrong, on frames drawn from known maps with the default settings.

Each trial returns a rate, and takes a count and a seed so that the tests can run it small.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from benchmarks.harness import Row
from benchmarks.trials import REACHES, usual_map
from tagdrift.geo import load_geography
from tagdrift.movement import Counts, Thresholds, Verdict, changed_regions, flows, judge
from tagdrift.movement.scan import scan_pair
from tagdrift.movement.stream_shift import stream_shift
from tagdrift.movement.thinning import by_leaf
from tagdrift.movement.wobble import MIN_PAIRS, usual_wobble
from tagdrift.settings.rules import Rules
from tagdrift.simulate.maps import Map, Maps

US = load_geography("us")
DEFAULTS = Thresholds(Rules().alpha, Rules().min_shift)
HISTORY_DAYS = 14
maps = Maps(US)


def home(reach: str, random: Generator) -> tuple[Map, int]:
    return usual_map(maps, reach, random)


def homes(count: int, random: Generator) -> Iterator[tuple[Map, int]]:
    return (home(REACHES[number % len(REACHES)], random) for number in range(count))


def draw(usual: Map, authors: int, random: Generator) -> Counts:
    if authors > 2000:
        return random.multinomial(authors, usual)
    county = usual.cumsum()[:-1].searchsorted(random.random(authors))
    return np.bincount(county, minlength=len(usual))


def judge_last(frames: list[Counts]) -> Verdict:
    """The last two days, with the earlier ones as history."""
    history = list(pairwise(frames[:-1]))

    def beats_wobble(pair, found):
        wobble = usual_wobble(US, history) if len(history) >= MIN_PAIRS else None
        if wobble is None:
            return np.ones(len(found.zone), bool)
        return wobble.exceeded(US, pair, found, DEFAULTS.alpha)

    return judge(US, *frames[-2:], DEFAULTS, checks=[("usual_wobble", beats_wobble)])


def bare_scan(before: Counts, after: Counts) -> bool:
    """The region tree alone, with no windows and no history."""
    found = scan_pair(US, before, after)
    found = found.take(found.zone < US.zones.region_count)
    # With no windows to share it with, the regions would have twice the alpha.
    return bool(DEFAULTS._replace(alpha=2 * DEFAULTS.alpha).passed(found).any())


def false_alerts(sizes: tuple[int, int], pairs: int, seed: int = 1) -> float:
    random = np.random.default_rng([seed, *sizes])
    verdicts = [
        judge(US, *(draw(usual, size, random) for size in sizes), DEFAULTS)
        for usual, _ in homes(pairs // 10, random)
        for _ in range(10)
    ]
    return np.mean([verdict.moved for verdict in verdicts])


def wobble_alerts(
    authors: int, pairs: int, seed: int = 1, reach: str = "regional", wobble: float = 0.2
) -> tuple[float, float]:
    """With exactly two weeks of history, and for the bare scan."""
    random, alerts = np.random.default_rng([seed, authors]), []
    for _ in range(pairs // 10):
        usual, _ = home(reach, random)
        days = range(HISTORY_DAYS + 10)
        frames = [draw(maps.wobbled(usual, wobble, random), authors, random) for _ in days]
        for today in range(HISTORY_DAYS, len(frames)):
            recent = frames[today - HISTORY_DAYS : today + 1]
            alerts.append((judge_last(recent).moved, bare_scan(*recent[-2:])))
    return tuple(np.mean(alerts, axis=0))


def far_city(city: int, random: Generator) -> int:
    """Any metro area 300 km or more away, the large ones more often, since they are harder."""
    metros = np.flatnonzero([region.level == "metro" for region in US.tree.regions])
    return maps.pick_city(random, metros[US.tree.distances_km([city], metros)[0] >= 300])


def metro_recall(pairs: int, seed: int = 1, history: int = 0, wobble: float = 0.0) -> float:
    """20% of 300 authors move to a metro area, which the top flow's destination must cover."""
    random, found = np.random.default_rng([seed, history]), []
    for usual, city in homes(pairs, random):
        target = maps.within(far_city(city, random))
        days = [maps.wobbled(usual, wobble, random) for _ in range(max(history, 1) + 1)]
        frames = [draw(day, 300, random) for day in days[:-1]]
        frames.append(draw(maps.mix(days[-1], target, 0.2), 300, random))
        verdict = judge_last(frames)
        changed = changed_regions(US, *frames[-2:], verdict)
        nodes = changed.gained + changed.lost
        to = flows(US, *frames[-2:], nodes)[0].to if verdict.moved else None
        named = to is not None and to.level in ("county", "metro", "state")
        found.append(named and target[US.tree.leaves(US.tree.index[to.id])].sum() >= 0.5)
    return np.mean(found)


def wide_recall(reach_km: float, pairs: int, seed: int = 1) -> tuple[float, float]:
    """20% of 300 authors move to a Gaussian patch anywhere; with windows, and without."""
    random, found = np.random.default_rng(seed), []
    for usual, city in homes(pairs, random):
        target = maps.around(US.tree.lonlat[far_city(city, random)], reach_km)
        before, after = (draw(m, 300, random) for m in (usual, maps.mix(usual, target, 0.2)))
        found.append((judge(US, before, after, DEFAULTS).moved, bare_scan(before, after)))
    return tuple(np.mean(found, axis=0))


def tour(random: Generator) -> Iterator[Map]:
    """A new city each day holds 20 to 50% of a nationwide hashtag."""
    share, city = random.uniform(0.2, 0.5), maps.pick_city(random)
    while True:
        yield maps.mix(maps.nationwide(), maps.within(city := far_city(city, random)), share)


def storm(random: Generator) -> Iterator[Map]:
    """It covers one to two times its own reach each day, turning at the coasts."""
    reach_km, share = random.uniform(120, 300), random.uniform(0.6, 1)
    eye, heading = random.uniform((-100, 32), (-80, 42)), random.uniform(-0.5, 0.5)
    step = np.array([np.cos(heading), np.sin(heading)]) * reach_km * random.uniform(1, 2) / 100
    while True:
        yield maps.mix(maps.nationwide(), maps.around(eye, reach_km), share)
        step[(eye + step < (-105, 30)) | (eye + step > (-75, 45))] *= -1
        eye = eye + step


def daily_mover_recall(
    route: Callable[[Generator], Iterator[Map]], pairs: int, seed: int = 1
) -> tuple[float, float]:
    """300 authors who move every day, and wobble by 20%; with history, and without."""
    random, found = np.random.default_rng(seed), []
    for _ in range(pairs):
        days = zip(range(HISTORY_DAYS + 1), route(random), strict=False)
        frames = [draw(maps.wobbled(day, 0.2, random), 300, random) for _, day in days]
        found.append((judge_last(frames).moved, judge_last(frames[-2:]).moved))
    return tuple(np.mean(found, axis=0))


def outage(days: int, factor: float, seed: int = 1) -> tuple[float, float, float]:
    """A census region's authors are multiplied by `factor`, on 45 hashtags of about 400.

    Gives the share of days with a stream shift, and of hashtags that alert with it and without.
    """
    random, found = np.random.default_rng(seed), []
    census_regions = np.flatnonzero([region.level == "region" for region in US.tree.regions])
    for _ in range(days):
        caught = np.where(maps.within(random.choice(census_regions)) > 0, factor, 1)
        pairs = [
            (random.poisson(400 * usual), random.poisson(400 * usual * caught))
            for usual, _ in homes(45, random)
        ]
        shift = stream_shift(US, pairs, DEFAULTS.min_shift)
        factors = by_leaf(US, shift.factors) if shift else None, None
        found += [
            (bool(shift), *(judge(US, *pair, DEFAULTS, by).moved for by in factors))
            for pair in pairs
        ]
    return tuple(np.mean(found, axis=0))


def run() -> Iterator[Row]:
    for sizes in ((30, 30), (300, 300), (3000, 3000), (100_000, 100_000), (30, 300), (300, 3000)):
        rate = false_alerts(sizes, 20_000)
        work = "False alerts, {:,} then {:,} authors".format(*sizes)
        yield Row(
            work, f"{rate * 20_000:.0f}", "20,000 unmoving pairs", rate * 100, "%", at_most=0.1
        )
    for authors in (300, 3000, 100_000):
        ours, bare = wobble_alerts(authors, 3000)
        work = f"False alerts, 20% wobble, regional, {authors:,} authors"
        yield Row(work, "3,000 pairs", f"bare scan {bare:.1%}", ours * 100, "%", at_most=1)
    for history, wobble in ((0, 0.0), (HISTORY_DAYS, 0.0), (HISTORY_DAYS, 0.2)):
        rate = metro_recall(900, history=history, wobble=wobble)
        work = f"Found, move to a metro area, {history} days of history, {wobble:.0%} wobble"
        yield Row(work, "900 pairs", "named in the top flow", rate * 100, "%", at_least=95)
    for reach_km in (150, 300):
        ours, bare = wide_recall(reach_km, 1500)
        work = f"Found, move to a patch of deviation {reach_km} km"
        yield Row(work, "1,500 pairs", f"bare scan {bare:.1%}", ours * 100, "%")
    for route in (tour, storm):
        ours, without = daily_mover_recall(route, 500)
        work = f"Found, a {route.__name__} that has moved daily for two weeks"
        yield Row(work, "500 pairs", f"without history {without:.1%}", ours * 100, "%")
    for factor in (0, 0.5, 1):
        shifts, ours, without = outage(50, factor)
        work = f"Days with a stream shift, a region's authors times {factor}"
        yield Row(
            work, f"{ours:.2%} of hashtags alert", f"without {without:.2%}", shifts * 100, "%"
        )
