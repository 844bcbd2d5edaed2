"""The record that the gazetteer's builders fill in for each place."""

from dataclasses import dataclass, field
from typing import NamedTuple

import shapely

from tagdrift.geo.places.gazetteer import Kind


class Name(NamedTuple):
    text: str
    fit: float = 1  # the share of the place's people who might write it
    alone: bool = True  # false if it means the place only with a qualifier
    official: bool = True


@dataclass(eq=False)
class Entry:
    """A place of the gazetteer."""

    kind: Kind
    country: str
    names: list[Name]  # the first is its own
    population: float = 0
    lon: float = 0
    lat: float = 0
    radius_km: float = 0
    regions: dict[Kind, "Entry"] = field(default_factory=dict)  # that hold it, itself included
    # Of regions only.
    code: str = ""
    towns: list["Entry"] = field(default_factory=list)
    shapes: list[shapely.Geometry] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.kind < Kind.TOWN:
            self.regions[self.kind] = self

    def holds(self, other: "Entry") -> bool:
        return other.regions.get(self.kind) is self

    def add(self, town: "Entry") -> None:
        town.regions[self.kind] = self
        self.towns.append(town)
