"""Tells exact points from those that only stand for a region, as a geocoder's "Texas" does."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from tagdrift.geo.places.gazetteer import NOWHERE, Flags, Indices, Kind, gazetteer, nearby_km
from tagdrift.geo.places.groups import ranges

# How near to a listed centre a point must be: about 25 m, or as near as three decimals allow.
SAME_POINT_DEGREES = 0.00025
THREE_DECIMALS_DEGREES = 0.0006
# An unlisted centre is within this share of its region's radius of the middle, and out of town.
MIDDLE_SHARE = 0.3
LEAST_REGION_RADIUS_KM = 25
OUTSKIRTS_KM = 3
LEAST_PEOPLE_PER_KM2 = 500


def listed_centres(lonlat: NDArray[np.float64]) -> Indices:
    """The region that each point is a known centre of, or NOWHERE."""
    known, (lon, lat) = gazetteer(), lonlat.T
    first = known.centre_lat.searchsorted(lat - THREE_DECIMALS_DEGREES)
    near = np.flatnonzero(known.centre_lat.take(first, mode="clip") <= lat + THREE_DECIMALS_DEGREES)
    stop = known.centre_lat.searchsorted(lat[near] + THREE_DECIMALS_DEGREES)
    group, centre = ranges(first[near], stop - first[near])
    close = abs(known.centre_lon[centre] - lon[near[group]]) <= THREE_DECIMALS_DEGREES
    rows, centre = near[group[close]], centre[close]

    points = lonlat[rows]
    gap = abs(points - np.stack([known.centre_lon[centre], known.centre_lat[centre]], 1)).max(1)
    # Real points are often rounded to two decimals; they match only a centre published that way.
    allowed = np.select(
        [_on_grid(points, 0.01), _on_grid(points, 0.001)],
        [1e-6, THREE_DECIMALS_DEGREES],
        SAME_POINT_DEGREES,
    )
    regions = np.full(len(lonlat), NOWHERE)
    regions[rows[gap <= allowed]] = known.centre_of[centre[gap <= allowed]]
    return regions


def restates(lonlat: NDArray[np.float64], places: Indices) -> Flags:
    """Whether each point is what some geocoder would give for the region that its post names.

    A real point in the countryside there cannot be told from one, and so counts for the region.
    """
    known = gazetteer()
    rows = np.flatnonzero(known.is_region(places))
    points, regions = lonlat[rows], places[rows]
    radius_km = known.radius_km[regions]
    km = nearby_km(points[:, 0], points[:, 1], known.lon[regions], known.lat[regions])
    central = (km <= MIDDLE_SHARE * radius_km) & (radius_km >= LEAST_REGION_RADIUS_KM)
    rows = rows[central & (~_on_grid(points, 0.01) | _on_grid(points, 0.5))]
    restated = np.zeros(len(places), bool)
    restated[rows] = [
        not _in_town(region, lon, lat)
        for region, (lon, lat) in zip(places[rows].tolist(), lonlat[rows].tolist(), strict=True)
    ]
    return restated


def _on_grid(lonlat: NDArray[np.float64], step: float) -> Flags:
    # The margin lets through what was once stored in 32 bits.
    on_grid = abs(lonlat - (lonlat / step).round() * step) < 8e-6
    return on_grid[:, 0] & on_grid[:, 1]


@lru_cache(10_000)
def _in_town(region: int, lon: float, lat: float) -> bool:
    town_lon, town_lat, radius_km = _central_towns(region)
    km = nearby_km(town_lon, town_lat, np.array(lon), np.array(lat))
    return bool((km <= radius_km + OUTSKIRTS_KM).any())


@lru_cache(1_000)
def _central_towns(region: int) -> NDArray[np.float32]:
    known = gazetteer()
    towns = np.flatnonzero(
        (known.regions[known.kind[region]] == region) & (known.kind == Kind.TOWN)
    )
    km = known.km_between(towns, np.array(region)) - known.radius_km[towns] - OUTSKIRTS_KM
    area_km2 = np.pi * known.radius_km[towns].astype(float) ** 2
    built_up = known.population[towns] >= LEAST_PEOPLE_PER_KM2 * area_km2  # most counties are not
    towns = towns[built_up & (km <= MIDDLE_SHARE * known.radius_km[region])]
    return np.stack([known.lon[towns], known.lat[towns], known.radius_km[towns]])
