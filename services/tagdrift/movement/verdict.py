"""Whether a topic moved: the scan, then each thing that can explain a change away."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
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


class Thresholds(NamedTuple):
    alpha: float
    min_shift: float

    def passed(self, found: Scan) -> NDArray[np.bool_]:
        return (found.p_value < self.alpha) & (np.abs(found.change) >= self.min_shift - _ROUNDING)


@dataclass(frozen=True)
class Verdict:
    """`shift` is the largest change of share among the significant zones, or 0 with none."""

    reason: Reason
    p_value: float
    shift: float
    zones: tuple[int, ...] = ()  # where it moved most surely
    frames: Pair | None = None  # as they were last tested, if that is not as they were given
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
    bare = verdict = read(found, thresholds)
    if not bare.moved:
        return bare
    corrections: list[tuple[Reason, Callable[[Pair], Any]]] = [
        ("precision", lambda pair: tuple(map(rounded, equally_precise(geography.tree, *pair))))
    ]
    if stream_factor is not None:
        corrections.append(("stream_shift", lambda pair: net_of(*pair, stream_factor)))
    for reason, correct in corrections:
        if not np.array_equal(corrected := correct(frames), frames):
            frames, found = corrected, scan_pair(geography, *corrected)
            verdict = replace(read(found, thresholds), frames=frames)
            if not verdict.moved:
                return Verdict(reason, bare.p_value, bare.shift)
    passed = found.take(thresholds.passed(found))
    for reason, check in checks:
        passed = passed.take(check(frames, passed))
        if not len(passed.zone):
            return Verdict(reason, verdict.p_value, verdict.shift)
    return replace(verdict, zones=(int(passed.zone[passed.own_log_p.argmin()]),))


def read(found: Scan, thresholds: Thresholds) -> Verdict:
    """What one pair's scan says by itself."""
    p_value = float(found.p_value.min(initial=1))
    if p_value >= thresholds.alpha:
        return Verdict("not_significant", p_value, 0.0)
    shift = float(np.abs(found.change[found.p_value < thresholds.alpha]).max())
    return Verdict("moved" if thresholds.passed(found).any() else "small_shift", p_value, shift)
