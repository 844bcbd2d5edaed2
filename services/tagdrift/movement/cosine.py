"""Cosine similarity of two frames (Ruiz et al. 2013, section 3.3)."""

import math

from tagdrift.movement.counts import Floats


def cosine(before: Floats, after: Floats) -> float:
    """f·g / (|f| |g|): 1 for the same shares, 0 when no leaf is in both frames."""
    return min(1.0, float(before @ after) / math.sqrt((before @ before) * (after @ after)))
