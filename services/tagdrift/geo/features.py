"""Reads the features of a user's GeoJSON file, and refuses what cannot be a map, by name."""

import json
from collections import Counter
from typing import Any, NamedTuple

import msgspec
import numpy as np
import shapely

from tagdrift.errors import TagdriftError
from tagdrift.geo.regions import MAX_LEAVES

MAX_LABEL_CHARACTERS = 200
MAX_POPULATION = 10**10


class Feature(NamedTuple):
    """One with no shape can only be another's parent."""

    id: str
    name: str
    parent: str | None
    population: int | None
    shape: shapely.Geometry | None

    def __str__(self) -> str:
        return quoted(self.id) + (f" ({quoted(self.name)})" if self.name != self.id else "")


class _Feature(msgspec.Struct, gc=False):
    id: Any = None
    properties: dict[str, Any] | None = None
    geometry: msgspec.Raw = msgspec.Raw(b"null")


class _Collection(msgspec.Struct):
    features: list[_Feature]


def read_features(geojson: bytes) -> list[Feature]:
    try:
        listed = msgspec.json.decode(geojson.decode("utf-8-sig"), type=_Collection).features
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise TagdriftError(f"not a GeoJSON FeatureCollection in UTF-8: {error}") from None
    if len(listed) > MAX_LEAVES:
        raise TagdriftError(f"{len(listed):,} features are more than the limit of {MAX_LEAVES:,}")
    features = [_feature(number, feature) for number, feature in enumerate(listed, 1)]
    for id, count in Counter(feature.id for feature in features).most_common(1):
        if count > 1:
            first, second, *_ = (n for n, feature in enumerate(features, 1) if feature.id == id)
            raise TagdriftError(
                f"features {first} and {second} both have the id {quoted(id)}:"
                " give each its own, or join them into one MultiPolygon"
            )
    return features


def quoted(text: str) -> str:
    """For a message: on one line, whatever the text holds."""
    return json.dumps(text, ensure_ascii=False)


def _feature(number: int, feature: _Feature) -> Feature:
    given = feature.properties or {}
    # Shapefiles give their columns in capitals.
    properties = {key.lower(): value for key, value in given.items()} | given
    where = f"feature {number}"
    name = _label(properties.get("name"), f"{where}: its name")
    # GIS tools often put a row number in the feature's own `id`, so the property comes first.
    ids = (_label(id, f"{where}: its id") for id in (properties.get("id"), feature.id))
    id = next(filter(None, ids), name)
    if id is None:
        keys = ", ".join(map(quoted, list(given)[:8])) or "none"
        raise TagdriftError(f"{where} needs the property `id` or `name`; it has {keys}")
    where = f"feature {quoted(id)}"
    parent = _label(properties.get("parent"), f"{where}: its parent")
    population = _population(properties.get("population"), where)
    return Feature(id, name or id, parent, population, _shape(feature.geometry, where))


def _label(value: Any, what: str) -> str | None:
    if value is None:
        return None
    if isinstance(value, list | dict | bool):
        raise TagdriftError(f"{what} must be text or a number")
    # A column of whole numbers with a gap in it is often written as 7.0.
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    if len(text) > MAX_LABEL_CHARACTERS:
        raise TagdriftError(f"{what} is longer than {MAX_LABEL_CHARACTERS} characters")
    return " ".join("".join(c if c >= " " else " " for c in text).split()) or None


def _population(value: Any, where: str) -> int | None:
    if value in (None, ""):
        return None
    try:
        people = msgspec.convert(value, float, strict=False)
    except msgspec.ValidationError:
        people = -1
    if not 0 <= people <= MAX_POPULATION:
        raise TagdriftError(f"{where}: its population is no number from 0 to {MAX_POPULATION:,}")
    return round(people)


def _shape(geometry: msgspec.Raw, where: str) -> shapely.Geometry | None:
    try:
        polygons = [_polygon(rings, where) for rings in _rings_of_polygons(geometry, where)]
    except (msgspec.ValidationError, RecursionError) as error:
        raise TagdriftError(f"{where}: its geometry is malformed: {error}") from None
    polygons = [polygon for polygon in polygons if polygon is not None]
    return polygons[0] if len(polygons) == 1 else shapely.MultiPolygon(polygons) or None


class _Geometry(msgspec.Struct, gc=False):
    type: str
    coordinates: msgspec.Raw = msgspec.Raw(b"[]")
    geometries: list["_Geometry"] = []


_Rings = list[list[tuple[float, ...]]]


def _rings_of_polygons(raw: msgspec.Raw, where: str) -> list[_Rings]:
    geometry = msgspec.json.decode(raw, type=_Geometry | None)
    if geometry is None:
        return []
    polygons = []
    for part in geometry.geometries or [geometry]:
        if part.type == "Polygon":
            polygons.append(msgspec.json.decode(part.coordinates, type=_Rings))
        elif part.type == "MultiPolygon":
            polygons += msgspec.json.decode(part.coordinates, type=list[_Rings])
    if not polygons:
        raise TagdriftError(f"{where} is a {quoted(geometry.type[:30])}, and has no polygon")
    return polygons


def _polygon(rings: _Rings, where: str) -> shapely.Polygon | None:
    """Open rings are closed, and heights dropped. A ring of under three points holds nothing."""
    if not rings or len(rings[0]) < 3:
        return None
    points = [position[:2] for ring in rings for position in ring]
    for point in points:
        if len(point) < 2:
            raise TagdriftError(f"{where}: a position needs a longitude and a latitude")
        # Some maps of the Pacific go on past 180.
        if abs(point[0]) > 360 or abs(point[1]) > 90 + 1e-6:
            raise TagdriftError(
                f"{where}: ({point[0]:.10g}, {point[1]:.10g}) is not a longitude and a latitude."
                " If the file is projected, convert it: ogr2ogr -t_srs EPSG:4326 OUT.geojson FILE"
            )
    shell, *holes = (np.array([at[:2] for at in ring]) for ring in rings if len(ring) >= 3)
    return shapely.polygons(shell, [shapely.linearrings(hole) for hole in holes] or None)
