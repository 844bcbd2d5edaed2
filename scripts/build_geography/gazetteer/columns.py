"""Lays places, names and centres out as the gazetteer's columns."""

import io
from dataclasses import fields
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from scripts.build_geography.gazetteer import centres
from scripts.build_geography.gazetteer.places import Entry
from scripts.build_geography.gazetteer.readings import Reading, build_readings, grammar, role_of
from scripts.build_geography.gazetteer.regions import build_regions
from scripts.build_geography.gazetteer.spellings import letter_tables
from scripts.build_geography.gazetteer.towns import build_towns
from scripts.build_geography.sources import Sources
from tagdrift.geo.places.gazetteer import Gazetteer, Kind, Role, Standing
from tagdrift.geo.places.words import split, whole_keys

SAMPLE_SIZE = 24
STEP_ABROAD_DEGREES = 1 / 1024  # round numbers pack smaller

Columns = dict[str, NDArray[Any]]


def build_gazetteer(sources: Sources) -> dict[str, bytes]:
    """The files of data/gazetteer/."""
    towns = build_towns(sources)
    regions = build_regions(sources, towns)
    nowhere = Entry(Kind.COUNTRY, "", [])
    boxes, own_centres = zip(*map(centres.measure, regions), strict=True)
    stand_ins = [_stand_in(region) for region in regions if not region.towns]
    places = [nowhere, *regions, *(town for town, _ in towns), *stand_ins]
    index = {place: at for at, place in enumerate(places)}
    listed = [
        (r, point) for r, points in zip(regions, own_centres, strict=True) for point in points
    ]
    listed = sorted([*listed, *centres.published(regions)], key=lambda centre: centre[1][::-1])

    columns = _place_columns(places, index) | _name_columns(build_readings(places), nowhere, index)
    columns["country_code"] = np.array(["", *(region.country for region in regions)])
    columns["box"] = np.array([(0, 0, 0, 0), *boxes], np.float32)
    samples = [[index[town] for town in _sample(region)] for region in regions]
    columns["sample"] = np.array([[0] * SAMPLE_SIZE, *samples], np.uint32)
    columns["letter"], columns["letter_class"] = letter_tables()
    columns["centre_lon"], columns["centre_lat"] = np.array([at for _, at in listed]).round(6).T
    columns["centre_of"] = np.array([index[region] for region, _ in listed], np.uint16)
    return {f"gazetteer/{c.name}.npy": _saved(columns[c.name]) for c in fields(Gazetteer)}


def _stand_in(region: Entry) -> Entry:
    """A nameless town, for a region that has none."""
    point = shapely.make_valid(region.shapes[0]).representative_point()
    town = Entry(Kind.TOWN, region.country, [], 1, point.x, point.y, 0, dict(region.regions))
    region.towns.append(town)
    return town


def _sample(region: Entry) -> list[Entry]:
    """Towns by the root of their size, so that no one city stands for a whole region."""
    towns = sorted(region.towns, key=lambda town: town.lon)
    weights = np.sqrt([town.population for town in towns]).cumsum()
    steps = (np.arange(SAMPLE_SIZE) + 0.5) / SAMPLE_SIZE * weights[-1]
    return [towns[at] for at in weights.searchsorted(steps)]


def _place_columns(places: list[Entry], index: dict[Entry, int]) -> Columns:
    points = np.array([(place.lon, place.lat) for place in places])
    abroad = np.array([place.country != "US" for place in places])
    points[abroad] = (points[abroad] / STEP_ABROAD_DEGREES).round() * STEP_ABROAD_DEGREES
    kinds = [kind for kind in Kind if kind < Kind.TOWN]
    holders = [
        [index.get(place.regions.get(kind, places[0]), 0) for place in places] for kind in kinds
    ]
    return {
        "kind": np.array([place.kind for place in places], np.uint8),
        "lon": points[:, 0].astype(np.float32),
        "lat": points[:, 1].astype(np.float32),
        "radius_km": np.array([round(place.radius_km, 1) for place in places], np.float16),
        "population": np.array([float(f"{place.population:.3g}") for place in places], np.float32),
        "regions": np.array(holders, np.uint16),
    }


def _name_columns(
    names: dict[str, list[Reading]], nowhere: Entry, index: dict[Entry, int]
) -> Columns:
    roles = grammar()
    texts = sorted({*names, *roles})
    keys = whole_keys(split(texts, *letter_tables()))
    if len(np.unique(keys)) < len(keys):
        raise ValueError("two names have one key: change a constant of geo/places/words.py")
    none = Reading(nowhere, 0, Standing.QUALIFIED, official=False, own=False)
    rows = [(0, none, 0, 0, 0, Role.NAME, 0)]
    for at in keys.argsort().tolist():
        readings = names.get(texts[at], [])
        role, recency = roles.get(texts[at]) or (role_of(texts[at], readings), 0)
        first, *others = readings or [none]
        qualifiers = sum(reading.qualifies for reading in readings)
        standing = max((reading.standing for reading in readings), default=0)
        rows.append((keys[at], first, len(readings), qualifiers, standing, role, recency))
        rows += [(keys[at], other, 0, 0, 0, Role.NAME, 0) for other in others]
    key, reading, count, qualifier_count, best_standing, role_column, recencies = zip(
        *rows, strict=True
    )
    return {
        "key": np.array(key, np.uint64),
        "place": np.array([index[each.place] for each in reading], np.uint32),
        "fit": np.array([each.fit for each in reading], np.float16),
        "standing": np.array([each.standing for each in reading], np.uint8),
        "official": np.array([each.official for each in reading]),
        "readings": np.array(count, np.uint16),
        "qualifiers": np.array(qualifier_count, np.uint8),
        "best_standing": np.array(best_standing, np.uint8),
        "role": np.array(role_column, np.uint8),
        "recency": np.array(recencies, np.int8),
    }


def _saved(column: NDArray[Any]) -> bytes:
    file = io.BytesIO()
    np.save(file, np.ascontiguousarray(column))
    return file.getvalue()
