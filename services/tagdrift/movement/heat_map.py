"""Kernel-smoothed heat maps of a frame: the pictures that CK compresses."""

import functools

import numpy as np
from numpy.typing import NDArray

from tagdrift.geo import Geography
from tagdrift.geo.regions import flattened_km
from tagdrift.movement.counts import Floats, Nodes

WIDTH, HEIGHT = 96, 64  # whole 16-pixel macroblocks; a pixel of `us` is about 55 km
BANDWIDTH_PIXELS = 3.0  # narrower, and CK mostly measures sampling noise

# Edges on the map (west, east, north, south) and in pixels (left, right, top, bottom).
_Panel = tuple[tuple[float, ...], tuple[int, ...]]
_MAINLAND: _Panel = (-125, -66.5, 49.5, 24.5), (2, 93, 2, 53)
_INSETS: dict[str, _Panel] = {
    "AK": ((-170, -130, 70, 53), (2, 16, 52, 62)),
    "HI": ((-160, -155, 22.5, 19), (30, 36, 58, 62)),
}
_WORLD = (-180, 180, 75, -55), (0, WIDTH, 2, HEIGHT - 3)  # its right edge is its left
_MARGIN_PIXELS = 3


def heat_map(geography: Geography, frame: Floats) -> NDArray[np.uint8]:
    """A grey picture [HEIGHT, WIDTH]: white where nobody posts, black where most do."""
    pixels = leaf_pixels(geography)
    authors = np.bincount(pixels, frame[: len(pixels)], HEIGHT * WIDTH).reshape(HEIGHT, WIDTH)
    # Whole numbers make the sums exact, in any order. Coarse authors come in fractions.
    authors = np.rint(authors * 4096)
    wraps = geography.projection == "equal_earth"
    density = _kernel(HEIGHT, False) @ authors @ _kernel(WIDTH, wraps)
    density *= 255 / density.max()
    return ~np.rint(density, out=density).astype(np.uint8)


@functools.lru_cache(8)
def leaf_pixels(geography: Geography) -> Nodes:
    """Where each exact leaf's centre falls in the flattened picture."""
    tree, count = geography.tree, geography.tree.exact_count
    if geography.kind == "us":
        panels = [_INSETS.get(county.state or "", _MAINLAND) for county in tree.regions[:count]]
        positions = tree.lonlat[:count]
    elif geography.projection == "equal_earth":
        panels, positions = [_WORLD], tree.lonlat[:count]
    else:
        positions = flattened_km(tree.vectors[:count], tree.vectors[-1])
        panels = [_panel_around(positions[geography.in_view])]
    edges, pixels = np.array(panels).reshape(-1, 2, 2, 2).transpose(1, 3, 0, 2)
    along = (positions - edges[0]) / (edges[1] - edges[0])
    x, y = np.rint(pixels[0] + along.clip(0, 1) * (pixels[1] - pixels[0])).astype(np.intp).T
    return y * WIDTH + x % WIDTH


def _panel_around(km: Floats) -> _Panel:
    """The closest view of all the points that has square pixels."""
    room = np.array([WIDTH, HEIGHT]) - 1 - 2 * _MARGIN_PIXELS
    km_per_pixel = max((np.ptp(km, axis=0) / room).max(), 1e-6)
    middle = (km.min(axis=0) + km.max(axis=0)) / 2
    (west, south), (east, north) = middle + np.outer([-0.5, 0.5], room * km_per_pixel)
    right, bottom = room + _MARGIN_PIXELS
    return (west, east, north, south), (_MARGIN_PIXELS, right, _MARGIN_PIXELS, bottom)


@functools.cache
def _kernel(length: int, wraps: bool) -> Floats:
    """A Gaussian blur along one axis, in whole numbers."""
    offsets = np.abs(np.arange(length) - np.arange(length)[:, None])
    if wraps:
        offsets = np.minimum(offsets, length - offsets)
    return np.rint(1024 * np.exp(-0.5 * (offsets / BANDWIDTH_PIXELS) ** 2))
