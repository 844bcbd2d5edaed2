"""Whether a topic moved: the scan, then each thing that can explain a change away."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagdrift.geo import Geography
from tagdrift.movement.counts import Counts, Floats
from tagdrift.movement.precision import equally_precise
from tagdrift.movement.scan import Scan, scan_pair
from tagdrift.movement.thinning import Pair, net_of, rounded

Reason = Literal[
    "moved",
    "not_significant",
    "small_shift",
    "precision",
    "stream_shift",
    "usual_wobble",
    "clock",
    "no_rise",
]
Check = tuple[Reason, Callable[[Pair, Scan], NDArray[np.bool_]]]
"""What might explain a change, and the function that says in which zones it does not."""

# A change of exactly `min_shift` alerts, however its two shares were rounded.
_ROUNDING = 1e-12
_CLEAR_LOG_P = np.log(1e-3)


class Thresholds(NamedTuple):
    """With `either_end`, once a move is sure at one end, a gain need only be clear by itself."""

    alpha: float
    min_shift: float
    either_end: bool = False

    def passed(self, found: Scan) -> NDArray[np.bool_]:
        large = np.abs(found.change) >= self.min_shift - _ROUNDING
        passed = large & (found.p_value < self.alpha)
        if self.either_end:
            is_clear = large & (found.change > 0) & (found.own_log_p < _CLEAR_LOG_P)
            passed |= is_clear & np.isin(found.pair, found.pair[passed])
        return passed


@dataclass(frozen=True)
class Verdict:
    """`shift` is the largest change of share among the significant zones, or 0 with none."""

    reason: Reason
    p_value: float
    shift: float
    zones: tuple[int, ...] = ()  # where it moved most surely
    frames: Pair | None = None  # as they were tested, after any correction
    shared: bool = False  # by most topics, as in an outage

    @property
    def moved(self) -> bool:
        return self.reason == "moved"


def judge(
    geography: Geography,
    before: Counts,
    after: Counts,
    thresholds: Thresholds,
    stream_factor: Floats | None = None,
    checks: Sequence[Check] = (),
) -> Verdict:
    """Decide on two frames. `stream_factor` [leaves] is a shift of the stream to take out."""
    frames = before, after
    found = scan_pair(geography, *frames)
    if not (bare := read(found, thresholds)).moved:
        return bare
    corrections: list[tuple[Reason, Callable[[Pair], Any]]] = []
    if (before + after)[geography.tree.exact_count :].any():
        blur = partial(equally_precise, geography.tree)
        corrections.append(("precision", lambda pair: tuple(map(rounded, blur(*pair)))))
    if stream_factor is not None:
        corrections.append(("stream_shift", lambda pair: net_of(*pair, stream_factor)))
    for reason, correct in corrections:
        frames = correct(frames)
        found = scan_pair(geography, *frames)
        if not thresholds.passed(found).any():
            return Verdict(reason, bare.p_value, bare.shift)
    return conclude(frames, found, thresholds, checks)


def conclude(frames: Pair, found: Scan, thresholds: Thresholds, checks: Sequence[Check]) -> Verdict:
    """It moved if some zone passes the thresholds, and then every check."""
    if not (verdict := read(found, thresholds)).moved:
        return verdict
    passed = found.take(thresholds.passed(found))
    for reason, check in checks:
        passed = passed.take(check(frames, passed))
        if not len(passed.zone):
            return Verdict(reason, verdict.p_value, verdict.shift)
    return replace(verdict, zones=(int(passed.zone[passed.own_log_p.argmin()]),), frames=frames)


def read(found: Scan, thresholds: Thresholds) -> Verdict:
    """What one pair's scan says by itself."""
    p_value = float(found.p_value.min(initial=1))
    if p_value >= thresholds.alpha:
        return Verdict("not_significant", p_value, 0.0)
    shift = float(np.abs(found.change[found.p_value < thresholds.alpha]).max())
    return Verdict("moved" if thresholds.passed(found).any() else "small_shift", p_value, shift)
