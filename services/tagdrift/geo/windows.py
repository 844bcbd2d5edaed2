"""Round windows for the scan, sized to the map, and alike everywhere on the sphere."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from tagdrift.geo.regions import EARTH_RADIUS_KM, Tree

# As in `us`: the scale against the map's radius, and at most against the gap between leaves.
_SCALES_PER_RADIUS = 17.5
_SCALE_IN_GAPS = (0.6, 2.3)
_FIRST_RADIUS_IN_SCALES = 1.7  # a disc as large as a square three scales wide
_GROWTH = 1.6
_LEAST_KM = 0.001


def scale_km(tree: Tree) -> float:
    """A short move on this map: small beside the whole, yet one that its leaves can show."""
    points = _points_km(tree)
    if len(points) == 1:
        return 1.0
    gaps = KDTree(points).query(points, 2)[0][:, 1]
    gap = max(tree.quantile_of_people(gaps, 0.5), _LEAST_KM)
    scale = np.clip(_radius_km(tree) / _SCALES_PER_RADIUS, *np.multiply(gap, _SCALE_IN_GAPS))
    return float(f"{scale:.2g}")


def discs(tree: Tree, scale_km: float) -> Iterator[NDArray[np.intp]]:
    """The leaves of overlapping discs, from three scales wide to about a quarter of the map."""
    points = _points_km(tree)
    index, radius = KDTree(points), _FIRST_RADIUS_IN_SCALES * scale_km
    widest = max(_radius_km(tree) / 2, radius * _GROWTH)
    while radius <= widest:
        # One disc for each cube of space that holds a leaf, centred on those leaves.
        cube = np.unique(points // radius, axis=0, return_inverse=True)[1].ravel()
        centres = np.array([np.bincount(cube, axis) for axis in points.T]) / np.bincount(cube)
        for leaves in index.query_ball_point(centres.T, radius, return_sorted=True):
            if 1 < len(leaves) < len(points):
                yield np.array(leaves, np.intp)
        radius *= _GROWTH


def _points_km(tree: Tree) -> NDArray[np.float64]:
    return tree.vectors[: tree.exact_count] * EARTH_RADIUS_KM


def _radius_km(tree: Tree) -> float:
    """How far from the centre two in three people live, which far islands cannot stretch."""
    km = np.linalg.norm(_points_km(tree) - tree.vectors[-1] * EARTH_RADIUS_KM, axis=1)
    return tree.quantile_of_people(km, 2 / 3)
