"""Points to counties and to the world's provinces, beside shapely's STRtree."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import shapely

from benchmarks.harness import Row, timed
from tagdrift.geo import NO_LEAF, load_geography
from tagdrift.geo.grid import US, WORLD, Raster, grid

MANY = 200_000
# Beyond the polygons we place piers and harbours, and nothing further out than this.
FARTHEST_DEGREES = {US: 0.03, WORLD: 0.5}


def run() -> Iterator[Row]:
    yield from _points("us", US, "counties")
    yield from _points("world", WORLD, "provinces of the world")


def _points(name: str, raster: Raster, leaves_name: str) -> Iterator[Row]:
    geography = load_geography(name)
    tree = geography.tree
    shapes = grid(raster).boundaries.shapes(np.arange(tree.exact_count))
    index = shapely.STRtree(shapes)

    def by_strtree(lonlat: np.ndarray) -> np.ndarray:
        return index.query(shapely.points(lonlat), predicate="intersects")

    def by_prepared_polygons(lonlat: np.ndarray) -> np.ndarray:
        # `query` prepares the points, not the polygons; this form is shapely's quickest.
        pairs = index.query(shapely.points(lonlat))
        return pairs[:, shapely.intersects_xy(shapes[pairs[1]], lonlat[pairs[0]])]

    rng = np.random.default_rng(0)
    share = tree.population[: tree.exact_count] / tree.population[-1]
    for count, peer_name, peer, target in (
        (1_000, "STRtree.query", by_strtree, 10),
        (MANY, "STRtree.query", by_strtree, 10),
        (MANY, "STRtree.query, then prepared polygons", by_prepared_polygons, None),
    ):
        homes = tree.lonlat[rng.choice(len(share), count, p=share)]
        lonlat = homes + rng.normal(0, 0.1, (count, 2))
        ours_s, ours = timed(partial(geography.leaves_at, *lonlat.T), 5)
        peer_s, (rows, theirs) = timed(partial(peer, lonlat), 2)
        assert set(rows[ours[rows] == theirs]) == set(rows)  # a point may be in two polygons
        afloat = np.setdiff1d(np.flatnonzero(ours != NO_LEAF), rows)
        points = shapely.points(lonlat[afloat])
        assert shapely.dwithin(shapes[ours[afloat]], points, FARTHEST_DEGREES[raster]).all()
        yield Row(
            f"Points to {leaves_name}, {count:,}",
            f"{count / ours_s / 1e6:.1f}M/s",
            f"{peer_name} {count / peer_s / 1e6:.2g}M/s",
            peer_s / ours_s,
            at_least=target,
        )
