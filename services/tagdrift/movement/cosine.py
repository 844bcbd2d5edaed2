"""Cosine similarity of two frames (Ruiz et al. 2013, section 3.3)."""

import math

from tagdrift.movement.counts import Counts


def cosine(before: Counts, after: Counts) -> float:
    """f·g / (|f| |g|): 1 for the same shares, 0 when no county is in both frames."""
    f, g = before.astype(float), after.astype(float)
    return min(1.0, float(f @ g) / math.sqrt((f @ f) * (g @ g)))
