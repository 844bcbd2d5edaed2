"""GeoJSON files for tests of a user's own geography."""

import json


def square(west, south, side=1.0):
    east, north = west + side, south + side
    return [[west, south], [east, south], [east, north], [west, north], [west, south]]


def feature(id, *rings, **properties):
    geometry = {"type": "Polygon", "coordinates": list(rings)} if rings else None
    return {"type": "Feature", "properties": {"id": id, **properties}, "geometry": geometry}


def write(path, features):
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return path


def wards(side=12, west=-0.25, south=51.4, degrees=0.02, boroughs=False):
    """A city of side by side squares, "Ward 0-0" in the south-west; a borough has 3 by 3."""
    return [
        feature(
            f"W{x}-{y}",
            [
                [round(west + i * degrees, 6), round(south + j * degrees, 6)]
                for i, j in square(x, y)
            ],
            name=f"Ward {x}-{y}",
            parent=f"Borough {x // 3}-{y // 3}" if boroughs else None,
        )
        for x in range(side)
        for y in range(side)
    ]
