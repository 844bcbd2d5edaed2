"""Centroid distance (Ruiz et al. 2013, section 3.1), on the sphere."""

import functools
import math

import numpy as np

from tagdrift.geo.regions import EARTH_RADIUS_KM, tree
from tagdrift.movement.counts import Counts, Floats


def centroid_shift(before: Counts, after: Counts) -> tuple[float, float]:
    """Great-circle km between the centroids, and the bearing in degrees clockwise from north."""
    (lon1, lat1), (lon2, lat2) = _centroid_radians(before), _centroid_radians(after)
    turn = lon2 - lon1
    # The second centroid, in the east-north-up axes of the first.
    east = math.cos(lat2) * math.sin(turn)
    north = math.cos(lat1) * math.sin(lat2) - math.sin(lat1) * math.cos(lat2) * math.cos(turn)
    up = math.sin(lat1) * math.sin(lat2) + math.cos(lat1) * math.cos(lat2) * math.cos(turn)
    km = EARTH_RADIUS_KM * math.atan2(math.hypot(east, north), up)
    return km, (math.degrees(math.atan2(east, north)) + 360) % 360


def _centroid_radians(frame: Counts) -> tuple[float, float]:
    # Not `@`: BLAS splits a sum of this length by its number of threads, changing the last bit.
    x, y, z = np.einsum("ac,c->a", _county_vectors(), frame / frame.sum())
    return math.atan2(y, x), math.atan2(z, math.hypot(x, y))


@functools.cache
def _county_vectors() -> Floats:
    return tree().vectors[: tree().county_count].T.copy()
