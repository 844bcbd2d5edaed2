"""Puts posts in counties: by exact point, else by place, else by the author's profile."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tagdrift.geo import names
from tagdrift.geo.gazetteer import ABROAD, TOO_LARGE
from tagdrift.geo.grid import US, grid
from tagdrift.geo.regions import KM_PER_DEGREE, NO_COUNTY

if TYPE_CHECKING:
    from tagdrift.posts import Places, Posts

METHODS = ("none", "point", "place", "profile")
_NONE, _POINT, _PLACE, _PROFILE = range(len(METHODS))

# The longer side of a place's box. Up to a venue's size its centre is exact, whatever its name.
VENUE_KM = 2
# Above this it may be a state: Rhode Island is 100 km, Houston 85 km and Juneau 140 km.
SMALLEST_STATE_KM = 50
LARGEST_CITY_KM = 150


class Geotagger:
    """Counties are nodes of `tree()`, or -1. Each index loads at first use. One to a thread.

    `strict` places only profiles of the form "City, State", as Ruiz et al. (2013) do.
    """

    def __init__(self, strict: bool = False) -> None:
        self._profiles = names.NameCache(names.strict_profiles if strict else names.profiles)
        self._place_names = names.NameCache(names.place_names)

    def locate(self, posts: "Posts") -> tuple[NDArray[np.int16], NDArray[np.uint8]]:
        """Each post's county, and the index in METHODS of what gave it.

        A point or city outside every county is an answer: the profile does not overrule it.
        """
        county = np.full(len(posts), NO_COUNTY, np.int16)
        method = np.full(len(posts), _PROFILE, np.uint8)
        if len(posts.places.rows):
            county[posts.places.rows], answered = self._places(posts.places)
            method[posts.places.rows[answered]] = _PLACE
        rows = np.flatnonzero(~np.isnan(posts.point[:, 0]))
        if len(rows):
            county[rows], method[rows] = self.points(posts.point.take(rows, axis=0)), _POINT
        rows = np.flatnonzero(method == _PROFILE)
        if len(rows) == len(posts):
            county = self.profiles(posts.profile.to_pylist())
        else:
            county[rows] = self.profiles(posts.profile.take(rows).to_pylist())
        method *= county != NO_COUNTY
        return county, method

    def points(self, lonlat: ArrayLike) -> NDArray[np.int16]:
        """The county of each of [n, 2] points; one just off a US shore gets the nearest."""
        lon, lat = np.asarray(lonlat, np.float64).reshape(-1, 2).T
        return grid(US).leaves_at(lon, lat)

    def profiles(self, profiles: Sequence[str]) -> NDArray[np.int16]:
        """The county that each profile string names."""
        return np.maximum(self._profiles.counties(profiles), NO_COUNTY)

    def _places(self, places: "Places") -> tuple[NDArray[np.int16], NDArray[np.bool_]]:
        """Each place's county, and whether it says where the post was, be that abroad."""
        named = self._place_names.counties(places.name)
        county = np.maximum(named, NO_COUNTY)
        answered = (named >= 0) | (named == ABROAD)
        rows = np.flatnonzero(np.isfinite(places.box).all(1))
        if len(rows):
            county[rows], answered[rows] = self._boxes(places.box.take(rows, axis=0), named[rows])
        county[places.coarse] = NO_COUNTY
        return county, answered & ~places.coarse

    def _boxes(
        self, boxes: NDArray[np.float64], named: NDArray[np.int16]
    ) -> tuple[NDArray[np.int16], NDArray[np.bool_]]:
        west, south, east, north = boxes.T
        width, lat = (east - west) % 360, (south + north) / 2
        km = np.maximum(width * np.cos(np.radians(lat)), abs(north - south)) * KM_PER_DEGREE
        city_sized = km <= np.where(named == TOO_LARGE, SMALLEST_STATE_KM, LARGEST_CITY_KM)
        # A name beats the centre of its box, which may be at sea or over a county line.
        left, bottom, right, top = grid(US).leaf_boxes.take(named, axis=0).T
        overlaps = (west <= right) & (east >= left) & (south <= top) & (north >= bottom)
        by_name = (named >= 0) & overlaps & (km > VENUE_KM) & city_sized
        county = np.where(by_name, named, np.int16(NO_COUNTY))
        rows = np.flatnonzero(city_sized & ~by_name)
        if len(rows):
            county[rows] = grid(US).leaves_at(west[rows] + width[rows] / 2, lat[rows])
        return county, city_sized
