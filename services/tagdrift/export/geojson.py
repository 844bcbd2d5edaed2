"""Alerts' flows and regions as GeoJSON (RFC 7946), for other people's maps."""

import functools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import msgspec
import numpy as np
import shapely

from tagdrift.geo import Geography
from tagdrift.movement import Flow
from tagdrift.pipeline.alert import Alert


def feature_collection(alerts: Iterable[Alert], geography: Geography) -> dict[str, Any]:
    """For msgspec to encode. Properties are flat, as GIS tools prefer; `role` says what each is."""
    outline = functools.cache(lambda node: _encoded(geography.outline(node)))
    features = [
        {"type": "Feature", "geometry": geometry, "properties": properties | _about(alert)}
        for alert in alerts
        for geometry, properties in _parts(alert, geography, outline)
    ]
    return {"type": "FeatureCollection", "features": features}


def _about(alert: Alert) -> dict[str, Any]:
    names = ("story", "kind", "hashtag", "span", "day", "text")
    topic = {"topic": alert.topic.name, "topic_kind": alert.topic.kind}
    window = msgspec.structs.asdict(alert.window.after)
    return {"alert": alert.id, **topic, **{name: getattr(alert, name) for name in names}, **window}


def _parts(
    alert: Alert, geography: Geography, outline: Callable[[int], msgspec.Raw]
) -> Iterator[tuple[msgspec.Raw, dict[str, Any]]]:
    tree = geography.tree
    for flow in alert.flows:
        ends = {
            "from": flow.from_.name,
            "from_id": flow.from_.id,
            "to": flow.to.name,
            "to_id": flow.to.id,
        }
        yield (
            _encoded(_path(flow, geography)),
            {"role": "flow", **ends, "share": flow.share, "km": flow.km},
        )
    by_role: dict[str, Iterable[Any]] = {
        "from": [flow.from_ for flow in alert.flows],
        "to": [flow.to for flow in alert.flows],
        "base": alert.summary.base,
        "delta": alert.summary.delta,
    }
    for role, regions in by_role.items():
        for region in dict.fromkeys(regions):
            if (node := tree.index.get(region.id)) is not None and tree.role[node] != "root":
                shaped = int(tree.parent[node]) if tree.role[node] == "coarse" else node
                yield outline(shaped), {"role": role, **msgspec.structs.asdict(region)}


def _path(flow: Flow, geography: Geography) -> shapely.Geometry:
    """A line between the regions' centres, or a point where one end is "elsewhere"."""
    tree = geography.tree
    centres = tree.lonlat[
        [tree.index[end.id] for end in (flow.from_, flow.to) if end.id in tree.index]
    ]
    if len(centres) < 2:
        return shapely.Point(*centres)
    start, end = centres
    if abs(end[0] - start[0]) <= 180:
        return shapely.LineString(centres)
    # The short way crosses the antimeridian, where GeoJSON asks for a cut.
    edge = np.copysign(180, start[0])
    lat = start[1] + (end[1] - start[1]) * (edge - start[0]) / (end[0] + 2 * edge - start[0])
    return shapely.MultiLineString([[start, (edge, lat)], [(-edge, lat), end]])


def _encoded(geometry: shapely.Geometry) -> msgspec.Raw:
    return msgspec.Raw(shapely.to_geojson(geometry))
