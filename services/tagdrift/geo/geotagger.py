"""Puts posts in the leaves of a geography: by exact point, else by place, else by profile."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tagdrift.geo.places.centres import SAME_POINT_DEGREES, listed_centres, restates
from tagdrift.geo.places.gazetteer import NOWHERE, Flags, Indices
from tagdrift.geo.places.leaves import ABROAD, Leaves, place_leaves
from tagdrift.geo.places.parser import parse, parse_countries, parse_strictly
from tagdrift.geo.places.tagged import VENUE_KM, Boxes, locate_tagged
from tagdrift.geo.places.texts import Located, TextLocator
from tagdrift.geo.regions import NO_LEAF
from tagdrift.geo.us import united_states

if TYPE_CHECKING:
    from tagdrift.geo.geography import Geography
    from tagdrift.posts import Posts

METHODS = ("none", "point", "place", "profile", "abroad")
_NONE, _POINT, _PLACE, _PROFILE, _ABROAD = range(len(METHODS))


class Geotagger:
    """Answers are leaves of the geography's tree, or -1. It has caches: keep one to a thread.

    `strict` places only profiles of the form "City, State", as Ruiz et al. (2013) do, and gives
    no coarse leaves. The geography is `us` unless another is given.
    """

    def __init__(self, strict: bool = False, geography: "Geography | None" = None) -> None:
        self._strict = strict
        self._geography = geography or united_states()
        self._leaves = place_leaves(self._geography)
        parser = parse_strictly if strict else parse
        self._profiles = TextLocator(self._leaves, parser, own_names=not strict)
        self._place_names = TextLocator(self._leaves, parse)
        self._countries = TextLocator(self._leaves, parse_countries)

    def locate(self, posts: "Posts") -> tuple[Leaves, NDArray[np.uint8]]:
        """Each post's leaf, and the index in METHODS of what gave it.

        Evidence is applied from the weakest to the strongest. One that is outside the geography
        is an answer too: a profile does not overrule it.
        """
        profile = self._profiles.locate(posts.profile)
        country = self._countries.locate(posts.country).place
        tagged = self._tagged(posts)
        with_point = np.flatnonzero(~np.isnan(posts.point[:, 0]))
        # Whatever the rule for profiles, a point that restates "Texas" is no exact point.
        said = self._place_names.locate(posts.profile) if self._strict else profile
        named = [regions[with_point] for regions in (said.place, country, tagged.place)]
        centre, exact = self._centres(posts, with_point, named)

        place, leaf = profile.place.copy(), profile.leaf
        method = np.full(len(posts), _PROFILE, np.uint8)

        def say_region(rows: Indices, regions: Indices) -> None:
            place[rows], leaf[rows], method[rows] = regions, self._leaves.of_places(regions), _PLACE

        if not self._strict:
            # A centre is often a geocoder's guess at the profile, so it can only narrow that.
            rows, regions = with_point[centre != NOWHERE], centre[centre != NOWHERE]
            silent = (place[rows] == NOWHERE) & (leaf[rows] == NO_LEAF)
            narrows = silent | self._is_within(regions, place[rows])
            say_region(rows[narrows], regions[narrows])
            for regions in (country, tagged.place):
                rows = np.flatnonzero(regions)
                has_only_leaf = (place[rows] == NOWHERE) & (leaf[rows] >= 0)
                rows = rows[~self._is_within(place[rows], regions[rows]) & ~has_only_leaf]
                say_region(rows, regions[rows])
        rows = np.flatnonzero((tagged.place == NOWHERE) & (tagged.leaf != NO_LEAF))
        leaf[rows], method[rows] = tagged.leaf[rows], _PLACE
        rows = with_point[exact]
        leaf[rows], method[rows] = self._leaves.of_points(*posts.point[rows].T), _POINT

        if self._strict:
            leaf[leaf >= self._geography.tree.exact_count] = NO_LEAF
        method[leaf == NO_LEAF], method[leaf == ABROAD] = _NONE, _ABROAD
        return np.maximum(leaf, NO_LEAF), method

    def points(self, lonlat: ArrayLike) -> Leaves:
        """The leaf of each of [n, 2] points, taken as exact; a pier gets the nearest."""
        lon, lat = np.asarray(lonlat, np.float64).reshape(-1, 2).T
        return self._geography.leaves_at(lon, lat)

    def profiles(self, profiles: Sequence[str], coarse: bool = False) -> Leaves:
        """The exact leaf that each string names; with `coarse`, "somewhere in Texas" too."""
        leaf, tree = self._profiles.locate(profiles).leaf, self._geography.tree
        limit = tree.leaf_count if coarse and not self._strict else tree.exact_count
        return np.where((leaf >= 0) & (leaf < limit), leaf, np.int32(NO_LEAF))

    def _tagged(self, posts: "Posts") -> Located:
        """By post: the leaf of its tagged place, and the region if the place is one."""
        by_post = Located(np.full(len(posts), NOWHERE), np.full(len(posts), NO_LEAF, np.int32))
        if len(rows := posts.places.rows):
            named = self._place_names.locate(posts.places.name)
            by_post.place[rows], by_post.leaf[rows] = locate_tagged(
                self._leaves, posts.places, named
            )
        return by_post

    def _centres(
        self, posts: "Posts", rows: Indices, named: list[Indices]
    ) -> tuple[Indices, Flags]:
        """For the points at `rows`: the region that each is the centre of, and which are exact."""
        if not len(rows):
            return rows, np.zeros(0, bool)
        points = posts.point.take(rows, axis=0)
        centre = listed_centres(points)
        for regions in named:
            centre = np.where((centre == NOWHERE) & restates(points, regions), regions, centre)
        # Tables often fill a missing point with the middle of the place's box.
        boxes, at = Boxes(posts.places.box), posts.places.rows
        gap = np.maximum(abs(posts.point[at, 0] - boxes.lon), abs(posts.point[at, 1] - boxes.lat))
        of_own_box = np.zeros(len(posts), bool)
        of_own_box[at] = (gap <= SAME_POINT_DEGREES) & (boxes.km > VENUE_KM)
        return centre, (centre == NOWHERE) & ~of_own_box[rows]

    def _is_within(self, places: Indices, regions: Indices) -> Flags:
        return self._leaves.gazetteer.holds(regions, places) & (places != regions)
