"""How likely each place is to be the one meant, given the map that the user asked about."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from tagdrift.geo.places.gazetteer import Flags, Gazetteer, Indices
from tagdrift.geo.regions import KM_PER_DEGREE

if TYPE_CHECKING:
    from tagdrift.geo.geography import Geography

# A person's chance of being an author, against that in the countries where it is highest.
MOST_AUTHORS = ("US", "CA", "GB", "IE", "AU", "NZ")
FEWER_AUTHORS = 0.3
# A further factor for people off the map. `us` is the default, and so says less about the posts.
OFF_THE_US, OFF_A_CHOSEN_MAP = 0.5, 0.25
# A user's own map favours the places on it, and the more so the fewer people it has.
NEARBY_KM = 30
NATION_PEOPLE = 100_000_000
MOST_NEARBY_FACTOR = 30


class Prior:
    """Turns populations into numbers of likely authors."""

    def __init__(self, gazetteer: Gazetteer, geography: "Geography") -> None:
        self._gazetteer = gazetteer
        codes = gazetteer.country_code
        self._nearby: Flags | None = None
        self.touches_map = np.ones(len(codes), bool)  # by region
        if geography.country:
            self.touches_map = codes == geography.country
        elif geography.kind == "file":
            self._find_nearby(geography.leaf_boxes)
        anywhere = np.where(np.isin(codes, MOST_AUTHORS), 1, FEWER_AUTHORS)
        if self.touches_map.all():
            self._authors = self._weights = anywhere
        else:
            self._authors = np.where(self.touches_map, 1, anywhere)
            off_map = OFF_THE_US if geography.kind == "us" else OFF_A_CHOSEN_MAP
            self._weights = np.where(self.touches_map, 1, anywhere * off_map)

    def authors(self, readings: Indices) -> NDArray[np.floating]:
        """How many might write each reading's name for its place: what makes a name well known."""
        places = self._gazetteer.place[readings]
        return self._people(readings, places) * self._authors[self._gazetteer.country(places)]

    def weights(self, readings: Indices) -> NDArray[np.floating]:
        """The same, for choosing among namesakes, where those on the map are favoured."""
        places = self._gazetteer.place[readings]
        weights = self._weights[self._gazetteer.country(places)] * self._people(readings, places)
        if self._nearby is not None:
            weights[self._nearby[places]] *= self._nearby_factor
        return weights

    def _people(self, readings: Indices, places: NDArray[np.uint32]) -> NDArray[np.float32]:
        return self._gazetteer.population[places] * self._gazetteer.fit[readings]

    def _find_nearby(self, boxes: NDArray[np.float64]) -> None:
        gazetteer, margin = self._gazetteer, NEARBY_KM / KM_PER_DEGREE
        west, south = boxes[:, :2].min(0) - margin
        east, north = boxes[:, 2:].max(0) + margin
        if (boxes[:, 0] > boxes[:, 2]).any():  # over the 180th meridian
            west, east = -180, 180
        lon, lat = gazetteer.lon, gazetteer.lat
        self._nearby = (west <= lon) & (lon <= east) & (south <= lat) & (lat <= north)
        self._nearby[: len(gazetteer.box)] = False
        self.touches_map[:] = False
        self.touches_map[gazetteer.regions[:, self._nearby]] = True
        people = max(gazetteer.population[self._nearby].sum(), 1)
        self._nearby_factor = np.clip(NATION_PEOPLE / people, 1, MOST_NEARBY_FACTOR)
        self._nearby[: len(gazetteer.box)] = self.touches_map
