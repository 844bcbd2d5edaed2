"""An alert's flows and regions as GeoJSON (RFC 7946), for other people's maps."""

from collections.abc import Iterator
from typing import Any

import msgspec
import shapely

from tagdrift.geo import Region, outline, tree
from tagdrift.movement import Flow
from tagdrift.pipeline import Alert

Feature = dict[str, Any]


def feature_collection(alert: Alert) -> dict[str, Any]:
    """Each feature's `role` says what it is; its other properties are flat, as GIS tools prefer."""
    flows = alert.flows
    features = [
        *map(_flow, flows),
        *_regions("from", [flow.from_ for flow in flows]),
        *_regions("to", [flow.to for flow in flows]),
        *_regions("base", list(alert.summary.base)),
        *_regions("delta", list(alert.summary.delta)),
    ]
    about = {"alert": alert.id, "hashtag": alert.hashtag, "day": alert.day}
    for feature in features:
        feature["properties"] |= about
    return {"type": "FeatureCollection", "features": features}


def _flow(flow: Flow) -> Feature:
    """A line between the regions' centres, or a point where one end is "elsewhere"."""
    nodes = [tree().index[end.id] for end in (flow.from_, flow.to) if end.id in tree().index]
    centres = tree().lonlat[nodes]
    geometry = shapely.LineString(centres) if len(nodes) == 2 else shapely.Point(*centres)
    ends = {
        "from": flow.from_.name,
        "from_id": flow.from_.id,
        "to": flow.to.name,
        "to_id": flow.to.id,
    }
    return _feature(geometry, {"role": "flow", **ends, "share": flow.share, "km": flow.km})


def _regions(role: str, regions: list[Region]) -> Iterator[Feature]:
    for region in dict.fromkeys(regions):
        if region.level not in ("country", "elsewhere"):
            shape = outline(tree().index[region.id])
            yield _feature(shape, {"role": role, **msgspec.structs.asdict(region)})


def _feature(geometry: shapely.Geometry, properties: dict[str, Any]) -> Feature:
    encoded = msgspec.Raw(shapely.to_geojson(geometry))
    return {"type": "Feature", "geometry": encoded, "properties": properties}
