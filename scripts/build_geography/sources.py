"""The Census and GeoNames files, read into records and placed in counties by polygon."""

import csv
import gzip
import io
import json
import lzma
import tarfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapefile
import shapely
from numpy.typing import NDArray

from tagdrift.geo.regions import NO_LEAF

# Gazetteer points of coastal towns lie off the generalised shoreline by up to this much.
OFFSHORE_DEGREES = 0.1


@dataclass
class County:
    fips: str
    name: str
    state: str
    state_name: str
    division: int
    region: int
    population: int
    metro: str | None
    shape: shapely.Geometry


@dataclass
class Place:
    """A named point. The Census files give no population, time zone or alternate names."""

    name: str
    lon: float
    lat: float
    admin: str  # in the US, the state's postal code
    country: str = "US"
    population: int = 0
    timezone: str = ""
    alternates: tuple[str, ...] = ()
    county: int = NO_LEAF


class Sources:
    """Everything in the geography folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.countries = json.loads(self.text("geonames_countries.json.gz"))
        provinces = json.loads(self.text("geonames_admin1.json.gz"))
        self.provinces: dict[str, str] = {row["code"]: row["name"] for row in provinces}
        self.counties = self._counties()
        self.shapes = np.array([county.shape for county in self.counties])
        shapely.prepare(self.shapes)
        world = [_geonames_place(row) for row in self._rows("geonames_cities500.csv.xz")]
        self.abroad = [place for place in world if place.country != "US"]
        self.cities = self._placed([place for place in world if place.country == "US"])
        self.census_places = self._census("gaz2022_place.csv.xz")
        self.townships = self._census("gaz2022_cousubs.csv.xz")
        self.zip_areas = self._census("gaz2022_zcta.csv.xz")

    def text(self, name: str) -> str:
        raw = (self._folder / name).read_bytes()
        if name.endswith(".xz"):
            raw = lzma.decompress(raw)
        elif name.endswith(".gz"):
            raw = gzip.decompress(raw)
        return raw.decode()

    def _rows(self, name: str) -> list[dict[str, str]]:
        return list(csv.DictReader(io.StringIO(self.text(name))))

    def _counties(self) -> list[County]:
        with tarfile.open(self._folder / "cb_2016_us_county_500k.tar.xz") as archive:
            parts = {member.name[-3:]: archive.extractfile(member) for member in archive}
            shapes = {
                entry.record["GEOID"]: shapely.geometry.shape(entry.shape)
                for entry in shapefile.Reader(**parts)
            }
        postal = {name: code[3:] for code, name in self.provinces.items() if code[:2] == "US"}
        metros = {
            row["FIPS"]: row["NAME"]
            for row in self._rows("metros_2019.csv")
            if row["KIND"] == "Metropolitan Statistical Area"
        }
        return [
            County(
                row["FIPS"],
                row["CTYNAME"],
                postal[row["STNAME"]],
                row["STNAME"],
                int(row["DIVISION"]),
                int(row["REGION"]),
                int(row["POPESTIMATE2019"]),
                metros.get(row["FIPS"]),
                shapes[row["FIPS"]],
            )
            for row in sorted(self._rows("counties_2019.csv"), key=lambda row: row["FIPS"])
        ]

    def _census(self, name: str) -> list[Place]:
        return self._placed(
            [
                Place(
                    row.get("NAME", row["GEOID"]),
                    float(row["INTPTLONG"]),
                    float(row["INTPTLAT"]),
                    row.get("USPS", ""),
                )
                for row in self._rows(name)
            ]
        )

    def _placed(self, places: list[Place]) -> list[Place]:
        """Those in the 50 states and DC, each given the nearest county of its own state."""
        points = shapely.points(coordinates(places))
        counties, rows = shapely.STRtree(points).query(self.shapes, "intersects")
        for county, row in zip(counties.tolist(), rows.tolist(), strict=True):
            if places[row].admin in ("", self.counties[county].state):
                places[row].county = county
        index = shapely.STRtree(self.shapes)
        for place, point in zip(places, points, strict=True):
            if place.county == NO_LEAF:
                near = index.query(point, "dwithin", OFFSHORE_DEGREES).tolist()
                own = [
                    county for county in near if place.admin in ("", self.counties[county].state)
                ]
                if own:
                    place.county = min(own, key=lambda county: point.distance(self.shapes[county]))
        return [place for place in places if place.county != NO_LEAF]


def coordinates(places: list[Place]) -> NDArray[np.float64]:
    return np.array([(place.lon, place.lat) for place in places]).reshape(-1, 2)


def _geonames_place(row: dict[str, str]) -> Place:
    return Place(
        row["name"],
        float(row["longitude"]),
        float(row["latitude"]),
        row["admin1code"],
        row["countrycode"],
        int(row["population"]),
        row["timezone"],
        tuple(filter(None, row["alternatenames"].split("|"))),
    )
