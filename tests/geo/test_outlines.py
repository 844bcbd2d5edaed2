import json
from collections import Counter

import numpy as np
import pytest
import shapely

from tagdrift.geo import outline, topology, tree


def rings_of(geometry):
    return [geometry["arcs"]] if geometry["type"] == "Polygon" else geometry["arcs"]


@pytest.fixture(scope="module")
def topo():
    return json.loads(topology())


def test_the_map_is_small_and_holds_every_county_and_state(topo):
    assert len(topology()) < 700_000
    for layer, level in (("counties", "county"), ("states", "state")):
        ids = [geometry["id"] for geometry in topo["objects"][layer]["geometries"]]
        assert ids == [region.id for region in tree().regions if region.level == level]


@pytest.mark.parametrize("layer", ["counties", "states"])
def test_rings_close_wind_clockwise_and_use_each_side_of_an_arc_once(topo, layer):
    arcs = [np.cumsum(arc, 0) for arc in topo["arcs"]]
    sides = Counter()
    for geometry in topo["objects"][layer]["geometries"]:
        for polygon in rings_of(geometry):
            for is_hole, ring in enumerate(polygon):
                sides.update(ring)
                lines = [arcs[arc] if arc >= 0 else arcs[~arc][::-1] for arc in ring]
                starts, ends = [line[0] for line in lines], [line[-1] for line in lines]
                assert (np.roll(starts, -1, 0) == ends).all()
                assert shapely.LinearRing(np.concatenate(lines)).is_ccw == bool(is_hole)
    assert set(sides.values()) == {1}


def test_counties_fill_the_country_with_no_sliver_or_overlap(bundled_shapes):
    counties = [outline(node) for node in range(3142)]
    country = outline(len(tree().regions) - 1)
    assert shapely.is_valid(counties).all()
    holes = [shapely.Polygon(ring) for part in country.geoms for ring in part.interiors]
    for hole in holes:  # only a bay whose mouth has closed
        assert not shapely.intersects(bundled_shapes, hole.point_on_surface()).any()
    assert shapely.area(counties).sum() == pytest.approx(country.area, rel=1e-9)


def test_an_outline_is_close_to_the_true_shape_and_wound_for_geojson(bundled_shapes):
    node = tree().index["houston-tx"]
    exact = shapely.union_all(bundled_shapes[tree().leaves(node)])
    assert outline(node).symmetric_difference(exact).area < 0.03 * exact.area
    assert shapely.is_ccw(shapely.get_exterior_ring(shapely.get_parts(outline(node)))).all()
