"""Each region's middle, size and box, and the points that other tools give as its centre."""

import csv
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import shapely

from scripts.build_geography.gazetteer.places import Entry
from tagdrift.geo.regions import KM_PER_DEGREE

PUBLISHED = Path(__file__).with_name("centres.csv")
LEAST_RADIUS_KM = 15  # the centre of a smaller region is as good as a point
WIDEST_BOX_DEGREES = 100  # beyond it a region has far-off parts, or crosses the 180th meridian

Box = tuple[float, float, float, float]


def measure(region: Entry) -> tuple[Box, list[tuple[float, float]]]:
    """Sets a region's point and radius; gives its box, and the centres of its shape."""
    if region.shapes:
        whole = shapely.geometrycollections(region.shapes)
        parts = shapely.get_parts(shapely.union_all(shapely.make_valid(region.shapes)))
        mainland = parts[shapely.area(parts).argmax()]
    else:
        points = shapely.multipoints([(town.lon, town.lat) for town in region.towns])
        whole = mainland = points.convex_hull
    west, _, east, _ = whole.bounds
    compact = whole if east - west < WIDEST_BOX_DEGREES else mainland
    # Most of an archipelago is not on its largest island.
    middle = (mainland if mainland.area > whole.area / 2 else compact).centroid
    region.lon, region.lat = middle.x, middle.y
    area_km2 = compact.area * math.cos(math.radians(middle.y)) * KM_PER_DEGREE**2
    region.radius_km = math.sqrt(area_km2 / math.pi)
    centres = []
    if region.shapes and region.radius_km >= LEAST_RADIUS_KM:
        for shape in whole, mainland:
            centres += [shape.centroid.coords[0], shape.envelope.centroid.coords[0]]
    return compact.bounds, list(dict.fromkeys(centres))


def published(regions: list[Entry]) -> Iterator[tuple[Entry, tuple[float, float]]]:
    """Leaves out a "centre" that is a city's own point, as Mexico's is in one geocoder."""
    by_code = {region.code: region for region in regions}
    with PUBLISHED.open(newline="") as file:
        for row in csv.DictReader(file):
            region, lon, lat = by_code[row["region"]], float(row["lon"]), float(row["lat"])
            if region.radius_km >= LEAST_RADIUS_KM and not _is_downtown(region, lon, lat):
                yield region, (lon, lat)


def _is_downtown(region: Entry, lon: float, lat: float) -> bool:
    points = np.array([(town.lon, town.lat) for town in region.towns if town.radius_km > 3])
    return bool(len(points)) and bool((abs(points - (lon, lat)).max(1) < 0.01).any())
