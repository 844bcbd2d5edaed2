"""The areas that the scan tests: every region of the tree, then square windows across borders.

A storm does not respect state lines, and split three ways it may be significant nowhere. Windows
are blocks of a grid over the contiguous states, so one summed-area table gives all their totals.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tagdrift.geo import tree
from tagdrift.movement.counts import Counts

CELL_KM = 80
_SIDES_AND_STRIDES = ((3, 1), (5, 2), (8, 2), (12, 3))  # in cells
_ONE_STATE = 0.8  # the share of a window's authors that makes it that state's
_KM_PER_DEGREE = np.array([87.6, 111.2])  # of longitude and latitude, at 38 degrees north


class Zones:
    """Zones are numbered: the first `region_count` are the nodes of the tree."""

    def __init__(self) -> None:
        regions = tree()
        self.region_count = len(regions.regions)
        counties = regions.regions[: regions.county_count]
        self._on_grid = np.flatnonzero([county.state not in ("AK", "HI") for county in counties])
        self._state = np.array([int(counties[county].id[:2]) for county in self._on_grid])
        km = regions.lonlat[self._on_grid] * _KM_PER_DEGREE
        # Row and column 0 stay empty, as a summed-area table needs.
        self._x, self._y = ((km - km.min(axis=0)) // CELL_KM + 1).astype(np.intp).T
        self._shape = (int(self._x.max()) + 1, int(self._y.max()) + 1)
        self._cell = self._x * self._shape[1] + self._y

        self._set_windows(np.concatenate([self._blocks(*size) for size in _SIDES_AND_STRIDES]))
        # Along coasts and in deserts, many windows hold the same people: test them once.
        people = self.totals(regions.population[: regions.county_count])[self.region_count :]
        distinct = np.sort(np.unique(people, return_index=True)[1])
        self._set_windows(self._windows[distinct[people[distinct] > 0]])

    def totals(self, frame: NDArray[Any]) -> NDArray[np.float64]:
        """Sum [counties] to [zones]."""
        width, height = self._shape
        grid = np.bincount(self._cell, frame[self._on_grid], width * height).reshape(self._shape)
        corner = grid.cumsum(axis=0).cumsum(axis=1).ravel()[self._corners]
        return np.concatenate([tree().totals(frame), corner[0] - corner[1] - corner[2] + corner[3]])

    def counties(self, zone: int) -> NDArray[np.intp]:
        """The counties within a zone, ascending."""
        if zone < self.region_count:
            return tree().counties(zone)
        return self._on_grid[self._holds(np.array([zone]), slice(None))[0]]

    def straddles(self, windows: NDArray[np.intp], frame: Counts) -> NDArray[np.bool_]:
        """Whether each window's authors are on both sides of a state line, in earnest."""
        authors = frame[self._on_grid]
        occupied = np.flatnonzero(authors)
        # Counties are in FIPS order, so each state's are together.
        first_of_state = np.flatnonzero(np.diff(self._state[occupied], prepend=-1))
        held = self._holds(windows, occupied) * authors[occupied]
        by_state = np.add.reduceat(held, first_of_state, axis=1)
        return by_state.max(axis=1) < _ONE_STATE * by_state.sum(axis=1)

    def _holds(
        self, windows: NDArray[np.intp], counties: NDArray[np.intp] | slice
    ) -> NDArray[np.bool_]:
        """[windows, counties of the grid]."""
        west, south, east, north = self._windows[windows - self.region_count].T[..., None]
        x, y = self._x[counties], self._y[counties]
        return (west < x) & (x <= east) & (south < y) & (y <= north)

    def _blocks(self, side: int, stride: int) -> NDArray[np.intp]:
        """[windows, (west, south, east, north)]; they overhang the edges to cover the coasts."""
        width, height = self._shape
        x, y = np.mgrid[-(side // 2) : width : stride, -(side // 2) : height : stride]
        edges = np.stack([x, y, x + side, y + side], axis=-1).reshape(-1, 4)
        return edges.clip(0, [width - 1, height - 1] * 2)

    def _set_windows(self, windows: NDArray[np.intp]) -> None:
        self._windows = windows
        west, south, east, north = windows.T
        corners = [(east, north), (west, north), (east, south), (west, south)]
        self._corners = np.stack([x * self._shape[1] + y for x, y in corners])


@cache
def zones() -> Zones:
    return Zones()
