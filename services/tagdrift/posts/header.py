"""Finds a CSV file's header, and from it the format and the column for each role."""

import csv
import re
from collections.abc import Iterator, Mapping

from msgspec import Struct

from tagdrift.errors import TagdriftError
from tagdrift.posts.formats.tables import TABLES, USUAL_NAMES

_TITLE_LINES = 30  # exports put titles and notes above the header
_LINE = re.compile(rb"([^\r\n]*+)(\r*\n|\r|\Z)")
_LOCATIONS = {"latitude", "lat_lon", "lon_lat", "place", "place_box", "profile", "country"}


class Header(Struct):
    """How to read the rows of one CSV file."""

    names: list[str]
    delimiter: str
    newline: bytes
    padded: bool  # a space follows each delimiter
    size: int  # bytes before the first row
    table: str
    roles: dict[str, int]  # the index of each role's column
    row_bytes: int = 0  # in the mean
    rounded_ids: bool = False

    @property
    def unidentified(self) -> bool:
        """Whether only the rest of its cells can tell one row from another."""
        named = self.roles.keys() & {"author", "author_name"}
        return not named and (self.rounded_ids or "id" not in self.roles)

    def lacks(self, *, located: bool) -> str | None:
        """What a reader cannot do without, and how to supply it."""
        roles = self.roles.keys()
        if "time" not in roles:
            what, fix = "time", "time=NAME"
        elif not roles & {"text", "hashtags"}:
            what, fix = "text", "text=NAME"
        elif located and len(half := {"latitude", "longitude"} - roles) == 1:
            what, fix = min(half), f"{min(half)}=NAME"
        elif located and not roles & _LOCATIONS:
            what, fix = "location", "ROLE=NAME for latitude and longitude, place or profile"
        else:
            return None
        return f"has no {what} column; name one with --column {fix} (it has {_list(self.names)})"


def checked_roles(column: Mapping[str, str]) -> dict[str, str]:
    """The `column` setting, in which any usual name of a role may stand for it."""
    known = {_plain(name): role for role, names in USUAL_NAMES.items() for name in names.split()}
    known |= {_plain(role): role for role in USUAL_NAMES}
    for role in column:
        if _plain(role) not in known:
            roles = ", ".join(USUAL_NAMES)
            raise TagdriftError(f"bad setting column: {role!r} is not one of {roles}")
    return {known[_plain(role)]: name for role, name in column.items()}


def find(head: bytes, chosen: Mapping[str, str]) -> Header | None:
    """The first line that names a time and a text; failing that, the one that names most."""
    best = None
    for header in _candidates(head, chosen):
        if not header.lacks(located=False):
            return header
        if best is None or (len(header.roles), header.size == best.size and len(header.names)) > (
            len(best.roles),
            len(best.names),
        ):
            best = header
    return best


def absent_column(header: Header, chosen: Mapping[str, str]) -> str | None:
    """Why `chosen` does not fit the header, if it does not."""
    for role, name in chosen.items():
        if name and role not in header.roles:
            return f"has no column {name!r} for {role} (it has {_list(header.names)})"
    return None


def _candidates(head: bytes, chosen: Mapping[str, str]) -> Iterator[Header]:
    for _, line in zip(range(_TITLE_LINES), _LINE.finditer(head), strict=False):
        text = line[1].decode("utf-8-sig", "replace")
        for delimiter in sorted(",;\t|", key=text.count, reverse=True):
            try:
                names = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
            except csv.Error:
                continue
            if len(names) > 1:
                padded = text.count(delimiter + " ") >= len(names) - 1
                table, roles = _roles(names, chosen)
                newline = line[2][-1:] or b"\n"
                yield Header(names, delimiter, newline, padded, line.end(), table, roles)


def _roles(names: list[str], chosen: Mapping[str, str]) -> tuple[str, dict[str, int]]:
    at = {_plain(name): index for index, name in reversed(list(enumerate(names)))}
    table = next(
        name
        for name, table in TABLES.items()
        if all(_plain(column) in at for column in table.signature.split())
    )
    roles = {}
    for role, name in chosen.items():
        if name and (name in names or (_plain(name) and _plain(name) in at)):
            roles[role] = names.index(name) if name in names else at[_plain(name)]
    for role, usual in (USUAL_NAMES | TABLES[table].names).items():
        found = [at[name] for name in map(_plain, usual.split()) if name in at]
        if role not in chosen and (free := [i for i in found if i not in roles.values()]):
            roles[role] = free[0]
    split_time = "time" in at and "date" in at and roles.get("time") == at["date"]
    if split_time and "time_of_day" not in chosen and at["time"] not in roles.values():
        roles["time_of_day"] = at["time"]
    return table, roles


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name)).casefold()


def _list(names: list[str]) -> str:
    return ", ".join(f"{name[:40]!r}" for name in names[:25]) + (", ..." if len(names) > 25 else "")
