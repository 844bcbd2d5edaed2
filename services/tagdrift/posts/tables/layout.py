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
from tagdrift.posts.tables.roles import EXPORTERS, LOCATIONS, USUAL_NAMES, Cells, by_name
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
        if self.roles.keys() & {"author", "author_name"} or (
            "id" in self.roles and not self.vague_ids
        ):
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
    names = [_UNNAMED.sub("", name) for name in names]
    layout = Layout(names, exporter, roles, clock)
    if "text" in roles and (
        texts := [text for text in sample[roles["text"]][:50].to_pylist() if text]
    ):
        layout.json_strings = all(escapes.from_json(text) != text for text in texts)
    if len(sample[0]):
        _weigh_names(layout, sample, chosen)
    if "time" not in roles:
        return layout
    cells = layout.cells([sample[index] for index in roles.values()])
    if "id" in roles:
        # A spreadsheet leaves 5.57854E+17, or 557854123456789000.
        rounded = arrays.matching(cells["id"], rf"{ids.ROUNDED}|^\d{{15}}0+$")
        layout.vague_ids = len(rounded) > 1 and bool(rounded.all())
    others = [column for index, column in enumerate(sample) if index != roles.get("country")]
    layout.namibia = not any(pc.any(pc.equal(column, "NA")).as_py() for column in others)
    _settle_zone(layout, cells, sample)
    if not roles.keys() & {"author", "author_name"}:
        layout.remarks.append(NO_AUTHOR)
    unused = [
        f"--column {role}={layout.label(index)}"
        for role, index in guessing.overlooked(roles, names, sample)
        if role not in chosen
    ]
    if unused:
        layout.remarks.append(f"not used, unless you pass {' or '.join(unused[:4])}")
    return layout


def _weigh_names(layout: Layout, sample: Sequence[Strings], chosen: Mapping[str, str]) -> None:
    """Let the values overrule a misleading name, and fill the roles that no name does."""
    roles = layout.roles
    for role, other in (("lon_lat", "lat_lon"), ("lat_lon", "lon_lat")):
        open_to_doubt = role in roles and other not in roles and not chosen.keys() & {role, other}
        first = open_to_doubt and guessing.latitude_first(coordinates.pairs(sample[roles[role]]))
        if open_to_doubt and first == (other == "lat_lon"):
            roles[other] = roles.pop(role)
    if "id" in roles and "id" not in chosen:
        key = ids.keys(ids.tidy(sample[roles["id"]]))[0]
        layout.numbered = bool(key[0] <= 3 and (np.diff(key) == 1).all())
    row_numbers = roles.pop("id") if layout.numbered else None
    guessing.fill(roles, layout.names, sample, barred=chosen.keys())
    layout.numbered &= "id" not in roles
    if row_numbers is not None:
        roles.setdefault("id", row_numbers)


def _settle_zone(layout: Layout, cells: Cells, sample: Sequence[Strings]) -> None:
    """For times that state no zone, look to the other columns, the ids and the exporter."""
    roles, clock = layout.roles, layout.clock
    habit = EXPORTERS[layout.exporter].utc and not clock.stated
    in_utc = habit or re.search("(?i)utc|gmt", layout.names[roles["time"]])
    orders = (True, False) if clock.day_first is None else (clock.day_first,)
    walls = [times.read(cells["time"], day_first) for day_first in orders]
    if in_utc:
        layout.clock = replace(clock, timezone="UTC")
    if not any((wall.zoneless & (wall.ms >= 0)).any() for wall in walls):
        return

    def agreeing(true_ms: times.Numbers) -> list[bool]:
        return [
            order
            for order, wall in zip(orders, walls, strict=True)
            if times.settle(wall, true_ms)[1].mean() >= 0.8
        ]

    for index, column in enumerate(sample):
        spare = index not in roles.values() or index == roles.get("time_of_day")
        if (
            spare
            and 9 <= arrays.sizes(column).max() <= 40
            and b"1" in arrays.content(column)
            and not guessing.is_other(layout.names[index])
        ):
            other = times.read(column, None)
            if agreeing(np.where(other.zoneless, -1, other.ms)):
                roles["time"] = index
                roles.pop("time_of_day", None)
                return
    fitting = agreeing(clock_ms(cells["id"])) if "id" in roles else []
    day_first = fitting[0] if len(fitting) == 1 else clock.day_first
    layout.clock = replace(layout.clock, day_first=day_first, trust_ids=bool(fitting))
    if fitting:
        layout.remarks.append("times state no zone, so the ids settle it")
    elif not in_utc:
        layout.remarks.append(
            f"times state no zone, so they are taken as {clock.timezone} (--input-timezone)"
        )
