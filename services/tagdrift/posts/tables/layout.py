"""Works out, from a table's names and first rows, how all its rows are to be read."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct
from msgspec.structs import replace

from tagdrift.posts import arrays, escapes, ids, times
from tagdrift.posts.arrays import Strings
from tagdrift.posts.normalise import clock_ms
from tagdrift.posts.tables import coordinates, guessing
from tagdrift.posts.tables.guessing import Column
from tagdrift.posts.tables.roles import AUTHORS, EXPORTERS, LOCATIONS, USUAL_NAMES, Cells, by_name
from tagdrift.posts.tables.values import present
from tagdrift.posts.times import Clock

_WORDS = {"text", "original_text", "hashtags", "author_name", "place", "profile", "city"}
# What pandas, polars, R and Arrow call an index, or the columns of a table that had no header.
_UNNAMED = re.compile(r"^(__index_level_\d+__|Unnamed: \d+|(column_?|V|X|f)?\d+)$")
NO_AUTHOR = "no author, so posts are counted in place of authors"


class Layout(Struct):
    """How to read the rows of one table."""

    names: Sequence[str]  # "" for a column that has none
    exporter: str
    roles: dict[str, int]  # the index of each role's column
    clock: Clock
    json_strings: bool = False  # cells hold their strings as JSON does
    vague_ids: bool = False  # they are rounded, or are row numbers that other files repeat
    numbered: bool = False  # the ids are row numbers
    namibia: bool = False  # NA is a country, and not R's word for no value
    remarks: list[str] = []

    @property
    def wanted(self) -> list[int]:
        """The roles' columns; and with no id or author, all others that may tell two rows apart."""
        wanted = list(self.roles.values())
        if self.roles.keys() & (AUTHORS if self.vague_ids else {"id", *AUTHORS}):
            return wanted
        # An unnamed column is a row number, which a copy would not share.
        return wanted + [at for at, name in enumerate(self.names) if name and at not in wanted]

    def cells(self, columns: Sequence[pa.Array]) -> Cells:
        """The wanted columns by role, without their exporter's marks and escapes."""
        cells = dict(zip(self.roles, columns, strict=False))
        for role, column in cells.items():
            if isinstance(column, pa.StringArray):
                column = escapes.without_json(column) if self.json_strings else column
                if role != "text" and not (role == "country" and self.namibia):
                    column = present(column)
                cells[role] = escapes.without_literals(column) if role in _WORDS else column
        if repair := EXPORTERS[self.exporter].repair:
            repair(cells)
        if isinstance(day := cells["time"], pa.StringArray) and "time_of_day" in cells:
            both = pc.binary_join_element_wise(day, cells["time_of_day"], " ")
            cells["time"] = pc.if_else(arrays.holding(day, b":"), day, both)
        return cells

    def lacks(self, chosen: Mapping[str, str], *, located: bool) -> str | None:
        """What a reader cannot do without, and how to supply it."""
        roles, name = self.roles.keys(), "NAME" if any(self.names) else "POSITION"
        listed = ", ".join(map(self.label, range(min(len(self.names), 25))))
        has = f"(it has {listed}{', ...' if len(self.names) > 25 else ''})"
        if absent := [role for role in chosen if chosen[role] and role not in roles]:
            return f"has no column {chosen[absent[0]]!r} for {absent[0]} {has}"
        if "time" not in roles:
            what, fix = "time", f"time={name}"
        elif not roles & {"text", "hashtags"}:
            what, fix = "text", f"text={name}"
        elif located and len(half := {"latitude", "longitude"} - roles) == 1:
            what, fix = min(half), f"{min(half)}={name}"
        elif located and not roles & LOCATIONS:
            what, fix = "location", f"ROLE={name} for latitude and longitude, place or profile"
        else:
            return None
        return f"has no {what} column; name one with --column {fix} {has}"

    def label(self, index: int) -> str:
        name = self.names[index][:60]
        return str(index + 1) if not name else name if re.fullmatch(r"[\w.]+", name) else repr(name)

    def __str__(self) -> str:
        taken = ", ".join(
            f"{role}={self.label(self.roles[role])}" for role in USUAL_NAMES if role in self.roles
        )
        return "; ".join([taken, *self.remarks])


def infer(
    names: Sequence[str], sample: Sequence[Strings], chosen: Mapping[str, str], clock: Clock
) -> Layout:
    """The layout of a table whose first rows are `sample`. It may yet lack roles."""
    exporter, roles = by_name(names, chosen)
    layout = Layout([_UNNAMED.sub("", name) for name in names], exporter, roles, clock)
    if not len(sample[0]):
        return layout
    columns = list(map(Column, range(len(names)), layout.names, sample))
    _weigh_names(layout, columns, chosen)
    if "time" not in roles:
        return layout
    texts = list(filter(None, sample[roles.get("text", roles["time"])][:50].to_pylist()))
    layout.json_strings = bool(texts) and all(escapes.from_json(text) != text for text in texts)
    others = [column for index, column in enumerate(sample) if index != roles.get("country")]
    layout.namibia = "country" in roles and not any("NA" in column.to_pylist() for column in others)

    cells = layout.cells([sample[index] for index in roles.values()])
    if "id" in roles:  # a spreadsheet leaves 5.57854E+17, or 557854123456789000
        rounded = arrays.matching(cells["id"], rf"{ids.ROUNDED}|^\d{{15}}0+$")
        layout.vague_ids = len(rounded) > 1 and bool(rounded.all())
    _settle_zone(layout, cells, columns)
    if not roles.keys() & AUTHORS:
        layout.remarks.append(NO_AUTHOR)
    unused = [(role, at) for role, at in guessing.overlooked(roles, columns) if role not in chosen]
    if flags := " or ".join(f"--column {role}={layout.label(at)}" for role, at in unused[:4]):
        layout.remarks.append(f"not used, unless you pass {flags}")
    return layout


def _weigh_names(layout: Layout, columns: list[Column], chosen: Mapping[str, str]) -> None:
    """Let the values overrule a misleading name, and fill the roles that no name does."""
    roles = layout.roles
    pairs = {role: columns[roles[role]] for role in roles.keys() & {"lat_lon", "lon_lat"}}
    if len(pairs) == 1 and not chosen.keys() & {"lat_lon", "lon_lat"}:
        [(role, column)] = pairs.items()
        first = guessing.latitude_first(coordinates.pairs(column.values))
        if first is not None and column.name in ("coordinates", "geo", "point"):
            roles["lat_lon" if first else "lon_lat"] = roles.pop(role)
    if "id" in roles and "id" not in chosen:
        key = ids.keys(ids.tidy(columns[roles["id"]].values))[0]
        layout.numbered = bool(key[0] <= 3 and (np.diff(key) == 1).all())
    row_numbers = roles.pop("id") if layout.numbered else None
    guessing.fill(roles, columns, barred=chosen.keys())
    if row_numbers is not None:
        layout.numbered = roles.setdefault("id", row_numbers) == row_numbers


def _settle_zone(layout: Layout, cells: Cells, columns: list[Column]) -> None:
    """For times that state no zone, look to the other columns, the ids and the exporter."""
    roles, clock = layout.roles, layout.clock
    by_habit = EXPORTERS[layout.exporter].utc and not clock.stated
    if in_utc := by_habit or columns[roles["time"]].named("utc|gmt"):
        layout.clock = replace(clock, timezone="UTC")
    orders = (True, False) if clock.day_first is None else (clock.day_first,)
    walls = {day_first: times.read(cells["time"], day_first) for day_first in orders}
    if not any((wall.zoneless & (wall.ms >= 0)).any() for wall in walls.values()):
        return

    def agreeing(true_ms: times.Numbers) -> list[bool]:
        return [order for order in orders if times.settle(walls[order], true_ms)[1].mean() >= 0.8]

    for column in guessing.spare(columns, {r: at for r, at in roles.items() if r != "time_of_day"}):
        if column.share(r"^\d{10}|\d:\d\d") > 0.5:
            other = times.read(column.values, None)
            if agreeing(np.where(other.zoneless, -1, other.ms)):
                roles["time"] = column.index
                roles.pop("time_of_day", None)
                return
    fitting = agreeing(clock_ms(cells["id"])) if "id" in roles else []
    day_first = fitting[0] if len(fitting) == 1 else clock.day_first
    layout.clock = replace(layout.clock, day_first=day_first, trust_ids=bool(fitting))
    if fitting or not in_utc:
        how = "the ids settle it" if fitting else f"{clock.timezone} is taken (--input-timezone)"
        layout.remarks.append(f"times state no zone, so {how}")
