"""Centroid distance (Ruiz et al. 2013, section 3.1), on the sphere."""

import functools
import math

import numpy as np

from tagdrift.geo import tree
from tagdrift.movement.counts import Counts, Floats

EARTH_RADIUS_KM = 6371.0088


@functools.cache
def _unit_vectors() -> Floats:
    lon, lat = np.radians(tree().lonlat[: tree().county_count].T)
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])


def _centroid_radians(frame: Counts) -> tuple[float, float]:
    x, y, z = _unit_vectors() @ (frame / frame.sum())
    return math.atan2(y, x), math.atan2(z, math.hypot(x, y))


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
