"""Which column plays which role, going by a sample of its values, where no usual name tells."""

import itertools
import re
from collections.abc import Collection, Iterator

import numpy as np

from tagdrift.posts import arrays, times
from tagdrift.posts.arrays import Floats, Strings
from tagdrift.posts.normalise import clock_ms
from tagdrift.posts.tables import coordinates
from tagdrift.posts.tables.roles import AUTHORS, LOCATIONS, POINTS, plain
from tagdrift.posts.tables.values import present

_MOST = 0.8
_PLAUSIBLE_MS = 1_136_073_600_000, 2_524_608_000_000  # for a bare number: 2006 to 2050
_SHORT_IDS_UNTIL_MS = 1_289_000_000_000
_PEOPLED_LATITUDES = -56, 72

# What names suggest.
_PERSON = "user|aut[eh]?[ou]+r|auteur|screen|handle|account|poster|sender|usuario|nutzer|^uid|^by$"
_AUTHOR = rf"({_PERSON})(name|id|str|handle|hash|key|number)*$"
_HOME = "location$|loc$|hometown|ubicaci|standort"
_LATITUDE, _LONGITUDE = "latit|lat$", "longit|(lon|lng|long)$"
_LOCATION = rf"{_HOME}|{_LATITUDE}|{_LONGITUDE}|coord|address|county|region|place|^geo|^[xy]$"
_NOT_THE_POSTS = (
    "reply|quote|retweet|mention|conversation|thread|parent|collect|retriev|scrap|join|descr|bio"
    "|url|link|count$|follow|friend|verif|lang|zone|image|source|type$|^to(?!p)"
)
# What values look like.
_LETTER = r"[^\W\d_]"
_PROSE = rf"#{_LETTER}|{_LETTER}\S* .*{_LETTER}|[^\x00-\x7f]{{4}}"
_TOWN_AND_STATE = r"^[A-ZÀ-Þ][\w .'-]{1,30}, ?[A-ZÀ-Þ][^\W\d]+(?:[ .]{1,2}\w+){0,2}$"
_HANDLE = r"(?i)^(?!true$|false$)(?:@?[a-z_]\w{2,19}|\d{4,19})$"
_WRITTEN_TIME = r"\d[-/.:]\d\d?[-/.:]\d|\d:\d\d"


class Column:
    """A column's name and first values."""

    def __init__(self, index: int, name: str, values: Strings) -> None:
        self.index, self.name, self.values = index, plain(name), values
        self._filled = values.filter(arrays.sizes(present(values)) > 0)[:100].to_pylist()

    def named(self, pattern: str) -> bool:
        return re.search(pattern, self.name) is not None

    def share(self, pattern: str) -> float:
        """Of the cells that hold anything."""
        found = re.compile(pattern).search
        return sum(bool(found(cell[:300])) for cell in self._filled) / max(len(self._filled), 1)

    @property
    def variety(self) -> float:
        return len(self.values.unique()) / len(self.values)

    @property
    def holds_places(self) -> bool:
        return self.share(_TOWN_AND_STATE) >= 0.2

    @property
    def holds_authors(self) -> bool:
        """Handles or account numbers: more varied than languages or labels are."""
        varied = self.variety > max(0.1, 1 / len(self.values))
        return varied and self.share(_HANDLE) >= 0.9 and not self.named("id$")


def spare(columns: list[Column], roles: dict[str, int], *, of_author: bool = False) -> list[Column]:
    """Those with no role that are about the post itself, or else also those about its author."""
    others = _NOT_THE_POSTS if of_author else f"{_NOT_THE_POSTS}|{_PERSON}"
    return [each for each in columns if each.index not in roles.values() and not each.named(others)]


def fill(roles: dict[str, int], columns: list[Column], barred: Collection[str]) -> None:
    """Add to `roles` what the values tell, but for the `barred` roles."""

    def offer(role: str, best_first: list[Column]) -> None:
        if best_first and role not in barred:
            roles.setdefault(role, best_first[0].index)

    if "time" not in roles:
        offer("time", _times(spare(columns, roles)))
    if "time" in roles and "id" not in roles:
        offer("id", _ids(spare(columns, roles), columns[roles["time"]]))
    if not roles.keys() & {"text", "hashtags"}:
        offer("text", _texts(spare(columns, roles)))
    nameless, located = not any(each.name for each in columns), roles.keys() & LOCATIONS
    if not roles.keys() & POINTS:
        free = [each for each in spare(columns, roles) if not located or each.named(_LOCATION)]
        for role, column in _point(free).items():
            offer(role, [column])
    if not roles.keys() & AUTHORS and "author_name" not in barred:
        free = spare(columns, roles, of_author=True)
        offer("author", [c for c in free if (c.holds_authors if nameless else c.named(_AUTHOR))])
    free = spare(columns, roles, of_author=True)
    offer("profile", [each for each in free if each.named(_HOME) and each.share(_LETTER) > 0.5])
    if nameless or not roles.keys() & LOCATIONS:
        offer("profile", [each for each in free if each.holds_places])


def overlooked(roles: dict[str, int], columns: list[Column]) -> Iterator[tuple[str, int]]:
    """Columns with no role that look like the author or a location, and the role that would fit."""
    for column in spare(columns, roles, of_author=True):
        if not (column.named(_LOCATION) or column.holds_places):
            if not roles.keys() & AUTHORS and column.holds_authors:
                yield "author", column.index
        elif column.share(_LETTER) >= _MOST:
            if "profile" not in roles:
                yield "profile", column.index
        elif not roles.keys() & POINTS and column.share(r"\d\.\d") >= _MOST:
            yield "longitude" if column.named(_LONGITUDE) else "latitude", column.index


def latitude_first(pair: Floats) -> bool | None:
    """None if people could live at these pairs of numbers read either way, or neither."""
    south, north = _PEOPLED_LATITUDES
    pair = pair[np.isfinite(pair).all(axis=1)]
    first, second = ((pair >= south) & (pair <= north)).sum(axis=0) >= 0.95 * len(pair)
    return None if first == second else bool(first)


def _times(columns: list[Column]) -> list[Column]:
    """Written times before bare numbers; then by span, as accounts are older than their posts."""
    ranks = {}
    for column in columns:
        ms = np.maximum(times.read(column.values, True).ms, times.read(column.values, False).ms)
        bare = column.share(r"^\d+(\.\d+)?$") == 1 and not column.share(r"^20\d{6}$")
        read = (ms >= _PLAUSIBLE_MS[0]) & (ms < _PLAUSIBLE_MS[1]) if bare else ms >= 0
        if read.mean() >= _MOST and not column.share(r"^\d{15}"):  # so long a number is an id
            ranks[column] = bare, np.ptp(ms[read]) == 0, np.ptp(ms[read])
    return sorted(ranks, key=ranks.__getitem__)


def _ids(columns: list[Column], time: Column) -> list[Column]:
    """Long numbers that hardly repeat, those first whose clock agrees with the posts' times."""
    time_ms, ranks = times.read(time.values, None).ms, {}
    digits = r"^\d{9,11}$" if 0 <= time_ms.max() < _SHORT_IDS_UNTIL_MS else r"^\d{17,19}(\.0)?$"
    for column in columns:
        timely = (abs(clock_ms(column.values) - time_ms) < 2 * times.DAY_MS).mean()
        if timely >= _MOST or (column.variety > 0.98 and column.share(digits) == 1):
            ranks[column] = -timely, -column.variety
    return sorted(ranks, key=ranks.__getitem__)


def _texts(columns: list[Column]) -> list[Column]:
    ranks = {
        column: (-column.share(rf"[#@]{_LETTER}"), -arrays.sizes(column.values).mean())
        for column in columns
        if column.share(_PROSE) > 0.5
        and column.share(_WRITTEN_TIME) < _MOST
        and not column.holds_places
    }
    return sorted(ranks, key=ranks.__getitem__)


def _point(columns: list[Column]) -> dict[str, Column]:
    """Two columns of degrees, or one column of pairs; latitude first if in doubt."""
    lat, lon = ([each for each in columns if each.named(name)] for name in (_LATITUDE, _LONGITUDE))
    if lat and lon and lat[0] is not lon[0]:  # so few posts have a point that a sample may not
        return {"latitude": lat[0], "longitude": lon[0]}
    decimal = [column for column in columns if column.share(r"\d[.,]\d") >= _MOST]
    for both in itertools.pairwise(decimal):
        pair = np.column_stack([coordinates.degrees(present(each.values)) for each in both])
        if both[1].index == both[0].index + 1 and _are_degrees(pair):
            first = latitude_first(pair)
            in_order = both[0].name != "x" if first is None else first
            return dict(zip(("latitude", "longitude"), both[:: 1 if in_order else -1], strict=True))
    for column in decimal:
        if _are_degrees(pair := coordinates.pairs(column.values)):
            return {"lon_lat" if latitude_first(pair) is False else "lat_lon": column}
    return {}


def _are_degrees(pair: Floats) -> bool:
    """Scores and shares come in pairs too, but they are small."""
    size = abs(pair[~np.isnan(pair).any(axis=1)])
    fit = (size.max(axis=1) <= 180) & (size.min(axis=1) <= 90)
    return len(size) > 0 and fit.mean() >= _MOST and size.max() > 5 and (size.max(axis=0) > 1).all()
