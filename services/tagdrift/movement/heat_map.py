"""Kernel-smoothed heat maps of a frame: the pictures that CK compresses."""

import functools

import numpy as np
from numpy.typing import NDArray

from tagdrift.geo import tree
from tagdrift.movement.counts import Counts, Floats, Nodes

WIDTH, HEIGHT = 128, 80  # whole 16-pixel macroblocks; a pixel is about 40 km
BANDWIDTH_PIXELS = 2.0

# Degrees (west, east, north, south) and the pixels they fill (left, right, top, bottom).
_MAINLAND = (-125, -66.5, 49.5, 24.5), (3, 125, 3, 72)
_INSETS = {
    "AK": ((-170, -130, 70, 53), (3, 23, 62, 77)),
    "HI": ((-160, -155, 22.5, 19), (30, 41, 68, 77)),
}


@functools.cache
def _county_pixels() -> Nodes:
    counties = tree().regions[: tree().county_count]
    panels = np.array([_INSETS.get(county.state or "", _MAINLAND) for county in counties])
    degrees, pixels = panels.reshape(-1, 2, 2, 2).transpose(1, 3, 0, 2)
    along = (tree().lonlat[: len(counties)] - degrees[0]) / (degrees[1] - degrees[0])
    x, y = np.rint(pixels[0] + along.clip(0, 1) * (pixels[1] - pixels[0])).astype(np.intp).T
    return y * WIDTH + x


@functools.cache
def _kernel(length: int) -> Floats:
    offsets = np.arange(length) - np.arange(length)[:, None]
    return np.rint(1024 * np.exp(-0.5 * (offsets / BANDWIDTH_PIXELS) ** 2))


def heat_map(frame: Counts) -> NDArray[np.uint8]:
    """A grey picture [HEIGHT, WIDTH]: white where nobody posts, black where most do."""
    histogram = np.bincount(_county_pixels(), frame, HEIGHT * WIDTH).reshape(HEIGHT, WIDTH)
    density = _kernel(HEIGHT) @ histogram @ _kernel(WIDTH)
    return (255.5 - density / density.max() * 255).astype(np.uint8)
