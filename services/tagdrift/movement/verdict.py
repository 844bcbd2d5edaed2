"""Whether a hashtag moved: the scan, then the two things that can explain a change away."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from tagdrift.movement.counts import Counts
from tagdrift.movement.scan import Scan, scan
from tagdrift.movement.thinning import Factors, net_of
from tagdrift.movement.wobble import usual_wobble

if TYPE_CHECKING:
    from tagdrift.movement.stream_shift import StreamShift

Reason = Literal["moved", "not_significant", "small_shift", "usual_wobble", "stream_shift"]
History = Callable[[], Sequence[tuple[Counts, Counts]]]

# A change of exactly `min_shift` alerts, however its two shares were rounded.
_ROUNDING = 1e-12


class Verdict(Struct, frozen=True):
    """`shift` is the largest change of share among the significant zones, or 0 with none."""

    moved: bool
    p_value: float
    shift: float
    reason: Reason
    zones: tuple[int, ...] = ()  # where it moved most surely
    stream_factors: Factors = ()  # the stream shift that was taken out before the test
    whole_stream: bool = False


def judge(
    before: Counts,
    after: Counts,
    *,
    alpha: float,
    min_shift: float,
    history: History = tuple,
    stream: "StreamShift | None" = None,
) -> Verdict:
    """Decide on two frames. `history` is called only if they would alert without it."""
    found = scan(before, after)
    verdict = _read(found, alpha, min_shift)
    if verdict.moved and stream:
        before, after = net_of(before, after, stream.factors)
        found = scan(before, after)
        bare, verdict = verdict, _read(found, alpha, min_shift, stream.factors)
        if not verdict.moved:
            return Verdict(False, bare.p_value, bare.shift, "stream_shift")
    if verdict.moved and (wobble := usual_wobble(history())):
        passed = np.flatnonzero((found.p_value < alpha) & _large(found, min_shift))
        strongest_first = passed[np.argsort(found.own_log_p[passed], kind="stable")]
        if not any(
            wobble.p_value(before, after, found.zone[row], found.own_log_p[row]) < alpha
            for row in strongest_first
        ):
            return Verdict(False, verdict.p_value, verdict.shift, "usual_wobble")
    return verdict


def _large(found: Scan, min_shift: float) -> NDArray[np.bool_]:
    return np.abs(found.change) >= min_shift - _ROUNDING


def _read(found: Scan, alpha: float, min_shift: float, stream_factors: Factors = ()) -> Verdict:
    p_value = float(found.p_value.min(initial=1))
    if p_value >= alpha:
        return Verdict(False, p_value, 0.0, "not_significant")
    significant = found.p_value < alpha
    shift = float(np.abs(found.change[significant]).max())
    passed = np.flatnonzero(significant & _large(found, min_shift))
    if not len(passed):
        return Verdict(False, p_value, shift, "small_shift")
    zone = int(found.zone[passed[found.own_log_p[passed].argmin()]])
    return Verdict(True, p_value, shift, "moved", (zone,), stream_factors)
