"""EMD, the summary, and a month of pairs like the paper's, beside their direct forms."""

import statistics
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from benchmarks import direct_forms as direct
from benchmarks.harness import Row, timed
from tagdrift.geo import load_geography, tree
from tagdrift.movement import Counts, measure, summarise
from tagdrift.movement.emd import emd

US = load_geography("us")
PAPER_PAIRS, PAPER_SUMMARIES = 3048, 300
SAMPLE_STRIDE = 12  # the direct forms take a minute on every pair


def _population() -> np.ndarray:
    return tree().population[: tree().leaf_count] / tree().population[-1]


def _around(rng: np.random.Generator) -> np.ndarray:
    """The shares of people near one random person."""
    people = _population()
    km = tree().distances_km([rng.choice(len(people), p=people)], np.arange(len(people)))[0]
    near = people * np.exp(-km / rng.uniform(30, 300))
    return near / near.sum()


def pair(
    rng: np.random.Generator, authors: int, local: float = 0.0, moved: float = 0.0
) -> tuple[Counts, Counts]:
    """Frames of a hashtag with a `local` share near its home, and a share that `moved` away."""
    before = (1 - local) * _population() + local * _around(rng)
    after = (1 - moved) * before + moved * _around(rng)
    return rng.multinomial(authors, before), rng.multinomial(round(authors * 1.1), after)


def _race(
    ours: Callable[[], Any], peer: Callable[[], Any], rounds: int, repeat: int = 1
) -> tuple[float, float]:
    """Each one's best time, taken in turns so that both meet the same load. Answers must agree."""
    results = [(timed(ours, repeat), timed(peer, repeat)) for _ in range(rounds)]
    (_, our_answer), (_, peer_answer) = results[0]
    np.testing.assert_allclose(our_answer, peer_answer, rtol=1e-9, atol=1e-11)
    return min(r[0][0] for r in results), min(r[1][0] for r in results)


def _emd() -> Iterator[Row]:
    rng = np.random.default_rng(1)
    peers = {"on the occupied counties": False, "with common mass cancelled": True}
    ratios: dict[str, list[float]] = {name: [] for name in peers}
    for authors in 300, 1_000, 10_000, 100_000, 1_000_000:
        pairs = [pair(rng, authors), pair(rng, authors, local=0.6, moved=0.2)]
        for name, cancel in peers.items():
            ours_s, peer_s = _race(
                lambda pairs=pairs: [emd(US.tree, *frames) for frames in pairs],
                lambda pairs=pairs, cancel=cancel: [direct.emd(*p, cancel=cancel) for p in pairs],
                rounds=5 if authors <= 1_000 else 1,
            )
            ratios[name].append(peer_s / ours_s)
            yield Row(
                f"EMD and EMD_log, {authors:,} authors",
                f"{ours_s / len(pairs) * 1e3:,.1f} ms",
                f"`ot.emd2` {name}: {peer_s / len(pairs) * 1e3:,.1f} ms",
                peer_s / ours_s,
            )
    for name, cancel in peers.items():
        mean, target = statistics.geometric_mean(ratios[name]), None if cancel else 3
        yield Row("EMD and EMD_log, geometric mean", "", f"`ot.emd2` {name}", mean, at_least=target)


def _summary() -> Iterator[Row]:
    rng = np.random.default_rng(2)
    for authors in 300, 100_000:
        arguments = *pair(rng, authors, local=0.3, moved=0.2), _population(), 32
        ours_s, peer_s = _race(
            lambda arguments=arguments: summarise(US, *arguments).loss,
            lambda arguments=arguments: direct.summary_loss(*arguments),
            rounds=3,
            repeat=5,
        )
        yield Row(
            f"Summary, K = 32, {authors:,} authors",
            f"{ours_s * 1e3:.1f} ms",
            f"the recurrence in plain Python: {peer_s * 1e3:.0f} ms",
            peer_s / ours_s,
            at_least=50,
        )


def _paper_pairs() -> Iterator[Row]:
    """Frames of 300 or more, nationwide to local; as in the paper, 300 pairs are summarised."""
    rng, weights = np.random.default_rng(3), _population()
    pairs = [
        pair(rng, round(300 * (1 + rng.pareto(2.5))), rng.choice([0, 0.5, 0.9]), moved)
        for moved in [0.3] * PAPER_SUMMARIES + [0] * (PAPER_PAIRS - PAPER_SUMMARIES)
    ]

    def close(at: int) -> list[float]:
        s = measure(US, *pairs[at])
        loss = summarise(US, *pairs[at], weights, 8).loss if at < PAPER_SUMMARIES else 0
        return [s.centroid_km, s.hotelling_p, s.emd_km, s.emd_log, s.cosine, s.ck, loss]

    def close_directly(at: int) -> list[float]:
        frames = pairs[at]
        return [
            direct.centroid_km(*frames),
            direct.hotelling_p(*frames),
            *direct.emd(*frames),
            direct.cosine(*frames),
            direct.ck(*map(direct.heat_map, frames)),
            direct.summary_loss(*frames, weights, 8) if at < PAPER_SUMMARIES else 0,
        ]

    sample = range(0, PAPER_PAIRS, SAMPLE_STRIDE)
    races = [_race(partial(close, at), partial(close_directly, at), 1, 2) for at in sample]
    sample_s, peer_s = np.sum(races, axis=0)
    whole_s, _ = timed(lambda: list(map(close, range(PAPER_PAIRS))), repeat=1)
    yield Row(
        f"{PAPER_PAIRS:,} pairs, six measures, {PAPER_SUMMARIES} summaries",
        f"{whole_s:.1f} s; every {SAMPLE_STRIDE}th pair {sample_s:.2f} s",
        f"direct forms (`ot.emd2` on the occupied counties), on that sample: {peer_s:.2f} s",
        peer_s / sample_s,
        at_least=5,
    )


def _small_pairs() -> Iterator[Row]:
    rng = np.random.default_rng(4)
    pairs = [pair(rng, 30, local=0.5) for _ in range(200)]
    seconds, _ = timed(lambda: [measure(US, *frames) for frames in pairs])
    yield Row("Six measures, 30 authors", "", "", seconds / len(pairs) * 1e3, " ms")


def run() -> Iterator[Row]:
    yield from _emd()
    yield from _summary()
    yield from _paper_pairs()
    yield from _small_pairs()
