"""Centroid distance (Ruiz et al. 2013, section 3.1), on the sphere."""

import functools
import math

import numpy as np

from tagdrift.geo.regions import EARTH_RADIUS_KM, Tree
from tagdrift.movement.counts import Floats


def centroid_shift(tree: Tree, before: Floats, after: Floats) -> tuple[float, float]:
    """Great-circle km between the centroids, and the bearing in degrees clockwise from north."""
    (lon1, lat1), (lon2, lat2) = _centroid_radians(tree, before), _centroid_radians(tree, after)
    turn = lon2 - lon1
    # The second centroid, in the east-north-up axes of the first.
    east = math.cos(lat2) * math.sin(turn)
    north = math.cos(lat1) * math.sin(lat2) - math.sin(lat1) * math.cos(lat2) * math.cos(turn)
    up = math.sin(lat1) * math.sin(lat2) + math.cos(lat1) * math.cos(lat2) * math.cos(turn)
    km = EARTH_RADIUS_KM * math.atan2(math.hypot(east, north), up)
    return km, (math.degrees(math.atan2(east, north)) + 360) % 360


def _centroid_radians(tree: Tree, frame: Floats) -> tuple[float, float]:
    # Not `@`: BLAS splits a sum of this length by its number of threads, changing the last bit.
    x, y, z = np.einsum("ac,c->a", _leaf_vectors(tree), frame[: tree.exact_count] / frame.sum())
    return math.atan2(y, x), math.atan2(z, math.hypot(x, y))


@functools.lru_cache(8)
def _leaf_vectors(tree: Tree) -> Floats:
    return tree.vectors[: tree.exact_count].T.copy()
