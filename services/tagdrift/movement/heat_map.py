"""Kernel-smoothed heat maps of a frame: the pictures that CK compresses."""

import functools

import numpy as np
from numpy.typing import NDArray

from tagdrift.geo import Geography
from tagdrift.movement.counts import Floats, Nodes

WIDTH, HEIGHT = 96, 64  # whole 16-pixel macroblocks; a mainland pixel is about 55 km
BANDWIDTH_PIXELS = 3.0  # narrower, and CK mostly measures sampling noise

# Each panel's degrees (west, east, north, south) and pixels (left, right, top, bottom).
_MAINLAND = (-125, -66.5, 49.5, 24.5), (2, 93, 2, 53)
_INSETS = {
    "AK": ((-170, -130, 70, 53), (2, 16, 52, 62)),
    "HI": ((-160, -155, 22.5, 19), (30, 36, 58, 62)),
}


def heat_map(geography: Geography, frame: Floats) -> NDArray[np.uint8]:
    """A grey picture [HEIGHT, WIDTH]: white where nobody posts, black where most do."""
    occupied = np.flatnonzero(frame > 0)
    y, x = np.divmod(leaf_pixels(geography)[occupied], WIDTH)
    density = (_kernel(HEIGHT).take(y, axis=0).T * frame[occupied]) @ _kernel(WIDTH).take(x, axis=0)
    density *= 255 / density.max()
    return ~np.rint(density, out=density).astype(np.uint8)


@functools.lru_cache(8)
def leaf_pixels(geography: Geography) -> Nodes:
    """Where each county's centre falls in the flattened picture."""
    counties = geography.tree.regions[: geography.tree.exact_count]
    states = np.array([county.state for county in counties])
    panels = np.tile(np.array(_MAINLAND), (len(counties), 1, 1))
    for state, inset in _INSETS.items():
        panels[states == state] = inset
    degrees, pixels = panels.reshape(-1, 2, 2, 2).transpose(1, 3, 0, 2)
    along = (geography.tree.lonlat[: len(counties)] - degrees[0]) / (degrees[1] - degrees[0])
    x, y = np.rint(pixels[0] + along.clip(0, 1) * (pixels[1] - pixels[0])).astype(np.intp).T
    return y * WIDTH + x


@functools.cache
def _kernel(length: int) -> Floats:
    """A Gaussian blur along one axis. Whole weights make the sums exact, in any order."""
    offsets = np.arange(length) - np.arange(length)[:, None]
    return np.rint(1024 * np.exp(-0.5 * (offsets / BANDWIDTH_PIXELS) ** 2))
