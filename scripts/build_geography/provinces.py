"""Natural Earth's provinces, each with the GeoNames towns that lie in it."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import shapely

from scripts.build_geography.sources import Place, Sources, coordinates

OFFSHORE_DEGREES = 0.2  # towns lie off Natural Earth's shoreline by up to this much


@dataclass
class Country:
    id: str  # its ISO code, or Natural Earth's three letters where it has none
    name: str
    population: int
    subregion: str | None  # None for one in the open ocean, or that Natural Earth does not list
    continent: str | None


@dataclass
class Province:
    id: str
    name: str | None
    group: str | None  # Natural Earth's `region`
    postal: str | None
    country: str
    shape: shapely.Geometry
    towns: list[Place] = field(default_factory=list)


def read_world(sources: Sources) -> tuple[dict[str, Country], list[Province]]:
    """The countries by id, and the provinces in the order of their leaves."""
    countries: dict[str, Country] = {}
    id_of = {}
    listed = json.loads(sources.text("ne_10m_countries.json.xz"))
    for row in sorted(listed, key=lambda row: -row["population"]):  # outposts share a code
        id = id_of[row["adm0_a3"]] = row["iso_a2"] if row["iso_a2"].isalpha() else row["adm0_a3"]
        known = sources.countries.get(id, row)
        name = min(_name(row), _name(known), key=len)  # China, and the United States
        lands = [None if "seas" in row[key] else row[key] for key in ("subregion", "continent")]
        countries.setdefault(id, Country(id, name, int(known["population"]), *lands))

    provinces = [
        Province(
            (row := feature["properties"])["adm1_code"],
            row.get("name"),
            row.get("region"),
            row.get("postal"),
            id_of[row["adm0_a3"]],
            shapely.geometry.shape(feature["geometry"]),
        )
        for feature in json.loads(sources.text("ne_10m_admin1.geojson.xz"))["features"]
    ]
    _place_towns(provinces, sources.abroad + sources.cities)
    for province in provinces:
        # Réunion and its like are provinces to Natural Earth, but X gives them their own code.
        code = most_people((town.country, town) for town in province.towns)
        if code and code not in id_of.values():
            known, province.country = sources.countries[code], code
            countries[code] = Country(code, _name(known), known["population"], None, None)
    return countries, sorted(provinces, key=lambda province: (province.country, province.id))


def most_people(labelled: Iterable[tuple[str, Place]]) -> str | None:
    """The label whose towns have the most people."""
    people: Counter[str] = Counter()
    for label, town in labelled:
        people[label] += town.population + 1
    return people.most_common(1)[0][0] if people else None


def _name(row: dict[str, str]) -> str:
    return row["name"].strip().removeprefix("The ")


def _place_towns(provinces: list[Province], towns: list[Place]) -> None:
    shapes = np.array([province.shape for province in provinces])
    points = shapely.points(coordinates(towns))
    home = np.full(len(towns), -1)
    holders, held = shapely.STRtree(points).query(shapes, "intersects")
    home[held] = holders
    afloat = np.flatnonzero(home < 0)
    rows, nearest = shapely.STRtree(shapes).query_nearest(points[afloat], OFFSHORE_DEGREES)
    home[afloat[rows]] = nearest
    for town, province in zip(towns, home.tolist(), strict=True):
        if province >= 0:
            provinces[province].towns.append(town)
