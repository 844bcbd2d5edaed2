"""Makes a user's polygons into a map: each valid, within ±180°, and none over another."""

from collections import defaultdict

import numpy as np
import shapely
from numpy.typing import NDArray

from tagdrift.errors import TagdriftError
from tagdrift.geo.features import Feature

Shapes = NDArray[np.object_]

MAX_NEIGHBOURS = 200  # on average, of features whose boxes meet; more is a pile and no map
_SLIVER = 0.001  # of a feature's area; a smaller overlap is a careless border, and not worth a word
_STEP_OVER_180 = 270  # degrees of longitude; so long an edge is meant to go the short way
_NAMED = 3


def repaired(features: list[Feature]) -> tuple[Shapes, list[str]]:
    """The features' shapes, and a sentence for each kind of repair that they needed."""
    shapes = np.array([feature.shape for feature in features], object)
    west, _, east, _ = shapely.bounds(shapes).T
    for leaf in np.flatnonzero((east - west > _STEP_OVER_180) | (west < -180) | (east > 180)):
        shapes[leaf] = _cut_at_180(shapes[leaf])
    broken = np.flatnonzero(~shapely.is_valid(shapes))
    shapes[broken] = _valid(shapes[broken])
    for leaf in np.flatnonzero(shapely.area(shapes) == 0)[:1]:
        raise TagdriftError(f"feature {features[leaf]} has no area")
    overlaps = _remove_overlaps(shapes, features)
    return shapes, [
        *_sentence("Mended rings that cross in", [str(features[leaf]) for leaf in broken]),
        *_sentence("Gave each overlap to the smaller feature:", overlaps),
    ]


def _valid(shapes: Shapes) -> Shapes:
    return shapely.make_valid(shapes, method="structure", keep_collapsed=False)


def _cut_at_180(shape: shapely.Geometry) -> shapely.Geometry:
    """A ring that steps from 179 to -179 crosses the 180th meridian, and does not go round."""
    pieces = []
    for polygon in shapely.get_parts(shape):
        shell, *holes = map(_unwrapped, shapely.get_rings(polygon))
        for hole in holes:
            hole[:, 0] += 360 * round((shell[:, 0].mean() - hole[0, 0]) / 360) * _wraps(shell)
        whole = _valid(shapely.Polygon(shell, holes))
        for turn in (-360, 0, 360):
            turned = shapely.transform(whole, lambda lonlat, by=(turn, 0): lonlat + by)
            pieces.append(shapely.intersection(turned, shapely.box(-180, -90, 180, 90)))
    return shapely.union_all(_polygons_of(np.array(pieces)))


def _wraps(ring: NDArray[np.float64]) -> bool:
    return bool(np.abs(ring[:, 0]).max() > 180)


def _unwrapped(ring: shapely.Geometry) -> NDArray[np.float64]:
    lonlat = shapely.get_coordinates(ring)
    steps = np.diff(lonlat[:, 0], prepend=lonlat[0, 0])
    # An edge from -180 to 180 is meant as it is written: the side of a band, or of Antarctica.
    turns = np.where((np.abs(steps) > _STEP_OVER_180) & (np.abs(steps) < 360), -np.sign(steps), 0)
    if not turns.sum():
        lonlat[:, 0] += 360 * turns.cumsum()
    return lonlat


def _polygons_of(shapes: Shapes) -> Shapes:
    parts = shapely.get_parts(shapely.get_parts(shapes))
    return parts[shapely.area(parts) > 0]


def _remove_overlaps(shapes: Shapes, features: list[Feature]) -> list[str]:
    """Cut each shape out of the larger ones that it overlaps, and name the pairs."""
    original, area = shapes.copy(), shapely.area(shapes)
    rank = area.argsort(kind="stable").argsort()
    first, second = _neighbours(shapes)
    small, large = first[rank[first] < rank[second]], second[rank[first] < rank[second]]
    overlap = shapely.relate_pattern(shapes[small], shapes[large], "T********")
    over = defaultdict(list)
    for above, below in zip(small[overlap].tolist(), large[overlap].tolist(), strict=True):
        over[below].append(above)
    named = []
    for below, above in sorted(over.items()):
        shared = shapely.area(shapely.intersection(original[above], original[below]))
        widest = above[shared.argmax()]
        shapes[below] = shapely.difference(original[below], shapely.union_all(original[above]))
        if shapes[below].area <= _SLIVER * area[below]:
            raise TagdriftError(
                f"feature {features[below]} lies wholly under {features[widest]}"
                f"{' and others' * (len(above) > 1)}: remove it, or make it their `parent`"
            )
        if shared.max() > _SLIVER * area[widest]:
            named.append(f"{features[widest]} over {features[below]}")
    return named


def _neighbours(shapes: Shapes) -> NDArray[np.intp]:
    """[2, pairs] of shapes whose boxes overlap. Cells of a grid, which only touch, are not."""
    index, boxes = shapely.STRtree(shapes), shapely.bounds(shapes)
    found, room = [], MAX_NEIGHBOURS * len(shapes)
    for start in range(0, len(shapes), 100):  # in steps, so that a pile is refused early
        pairs = index.query(shapes[start : start + 100]) + np.array([[start], [0]])
        if (room := room - pairs.shape[1]) < 0:
            raise TagdriftError(f"the features overlap over {MAX_NEIGHBOURS} others each")
        found.append(pairs)
    pairs = np.hstack(found)
    low, high = boxes[pairs, :2].max(axis=0), boxes[pairs, 2:].min(axis=0)
    return pairs[:, (low < high).all(axis=1)]


def _sentence(start: str, names: list[str]) -> list[str]:
    more = f", and {len(names) - _NAMED:,} more" * (len(names) > _NAMED)
    return [f"{start} {', '.join(names[:_NAMED])}{more}."] if names else []
