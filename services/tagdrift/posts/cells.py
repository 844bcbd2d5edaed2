"""Reads the cells of CSV rows as posts, whatever the format."""

import functools
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from itertools import chain, compress, count
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from tagdrift.posts import identity, limits, rows
from tagdrift.posts.batch import Batch, Reject, merge, pick
from tagdrift.posts.draft import STEP_POSTS, Box, Draft, Floats, Listed, Pair, Tagged, finish
from tagdrift.posts.escapes import without_r_escapes
from tagdrift.posts.formats.tables import TABLES, Cells
from tagdrift.posts.header import Header
from tagdrift.posts.times import Clock

_MISSING = frozenset({"", "NA", "N/A", "n/a", "#N/A", "nan", "NaN", "null", "NULL", "None", "\\N"})
_NAN = dict.fromkeys(_MISSING, "nan")
_TRUE = frozenset({"true", "t", "1", "1.0", "yes", "y"})
_NUMBER = re.compile(r"-?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?", re.ASCII)
_ENTITY = re.compile(r"""["'](?:tag|text)["']: ?u?["']([^"']*)""")
_WORD = re.compile(r"""[^\s,;|#"'\[\]{}()]+""")
_UNREADABLE = np.inf  # out of range, so that it is reported, where NaN is merely absent


def read(data: bytes, header: Header, clock: Clock) -> Batch:
    """The posts in whole rows of a CSV file. Lines count from 0."""
    step = max(header.row_bytes * STEP_POSTS * 2, 1 << 16)
    parts: list[Batch] = []
    start = line = rejects = 0
    while not parts or (start < len(data) and rejects <= limits.REJECTS_PER_BLOCK):
        size, some = step, data[start : start + step]
        while start + size < len(data) and not (some := some[: rows.last_cut(some, header)]):
            size *= 2
            some = data[start : start + size]
        found = rows.split(some, header, _wanted(header), line)
        parts.append(_read_rows(found, some, header, clock))
        start, line = start + len(some), line + rows.count_lines(some, header.newline)
        rejects += len(parts[-1].rejects)
    return merge(parts)


def _wanted(header: Header) -> list[int]:
    wanted = list(header.roles.values())
    if header.unidentified:  # an unnamed column is a row number, which a copy would not share
        wanted += [index for index, name in enumerate(header.names) if name and index not in wanted]
    return wanted


def _read_rows(found: rows.Rows, data: bytes, header: Header, clock: Clock) -> Batch:
    columns, lines = found.columns, found.lines
    cells = dict(zip(header.roles, columns, strict=False))

    name = header.names[header.roles["time"]]
    if name in cells["time"] or not all(cells["time"]):
        # Files joined end to end repeat their header, and spreadsheets pad with empty rows.
        filled = [any(map(str.strip, row)) for row in zip(*columns, strict=True)]
        kept = np.flatnonzero([time != name for time in cells["time"]] & np.array(filled))
        columns, lines = [pick(column, kept) for column in columns], lines[kept]
        cells = dict(zip(header.roles, columns, strict=False))
    if b"<" in data and (b"<U+" in data or b"<ed><" in data or b"<f0><" in data):
        for role in cells.keys() & {"text", "original_text", "hashtags", "place", "profile"}:
            cells[role] = without_r_escapes(cells[role])
    if mend := TABLES[header.table].mend:
        mend(cells)

    draft = _draft(cells, len(lines))
    draft.escaped = b"&" in data
    if header.unidentified:
        draft.identity = [str(identity.hashed(*row)) for row in zip(*columns, strict=True)]
    elif header.rounded_ids:
        draft.identity = [""] * len(lines)
    batch = finish(draft, lines, clock)
    rejects: list[Reject] = sorted(found.rejects + batch.rejects, key=lambda reject: reject.line)
    return replace(batch, rejects=rejects, warnings=found.warnings + batch.warnings)


def _draft(cells: Cells, size: int) -> Draft:
    blank = [""] * size
    time, text = cells["time"], cells.get("text", blank)
    if "time_of_day" in cells:
        pairs = zip(time, cells["time_of_day"], strict=True)
        time = [day if ":" in day else f"{day} {clock}" for day, clock in pairs]
    if "retweet" in cells:
        true = {cell for cell in set(cells["retweet"]) if cell.strip().lower() in _TRUE}
        retweet = list(map(true.__contains__, cells["retweet"]))
    elif "original_id" in cells:
        retweet = [cell not in _MISSING if cell else False for cell in cells["original_id"]]
    else:
        retweet = ["@" in cell and cell.startswith("RT @") for cell in text]
    lists = _decoded(cells["hashtags"], tuple[str, ...], _hashtags) if "hashtags" in cells else None
    if "original_text" in cells:
        originals = _present(cells["original_text"])
        text = [original or own for original, own in zip(originals, text, strict=True)]
        if lists:  # these were found in the text that was cut short
            lists = [None if full else tags for full, tags in zip(originals, lists, strict=True)]
    ids = cells.get("id", blank)
    if not "".join(ids).encode().isdigit():
        ids = list(map(identity.tidy, _present(ids))) if any(ids) else ids
    histories = enumerate(cells.get("edit_history", ()))
    edits = {row: found[0] for row, h in histories if "," in h and (found := _WORD.search(h))}
    return Draft(
        id=[edits.get(row, own) for row, own in enumerate(ids)] if edits else ids,
        edits=[row for row, first in edits.items() if first != ids[row]],
        time=time,
        author=_authors(cells),
        text=text,
        retweet=retweet,
        hashtags=_listed(lists) if lists else None,
        point=_points(cells, size),
        places=_places(cells, blank),
        profile=_present(cells["profile"]) if "profile" in cells else blank,
        country=_present(cells["country"]) if "country" in cells else None,
    )


def _listed(lists: list[Any]) -> Listed:
    names = list(chain.from_iterable(filter(None, lists)))
    return Listed(names, [-1 if tags is None else len(tags) for tags in lists])


def _present(column: list[str]) -> list[str]:
    """With "" for each of the ways in which exporters write that there is no value."""
    if _MISSING.intersection(column) <= {""}:
        return column
    return ["" if cell in _MISSING else cell for cell in column]


def _authors(cells: Cells) -> list[str] | None:
    """An author's id where it is sound, and otherwise their name."""
    ids = cells.get("author")
    if ids and all(ids) and "".join(ids).encode().isdigit():
        return ids
    if "author_name" not in cells:
        return ids and _present(ids)
    names = list(map(str.lower, _present(cells["author_name"])))
    if not ids:
        return names
    pairs = zip(_present(ids), names, strict=True)
    return [name if name and (not own or identity.is_rounded(own)) else own for own, name in pairs]


def _decoded(column: list[str], kind: Any, read_cell: Callable[[str], Any]) -> list[Any]:
    """Cells that are all JSON are decoded in one call; any others one at a time."""
    try:
        values = _decoder(kind)(f"[{','.join([cell or 'null' for cell in column])}]")
        if len(values) == len(column):
            return values
    except (msgspec.DecodeError, RecursionError):
        pass
    known = {cell: None if cell.strip() in _MISSING else read_cell(cell) for cell in set(column)}
    return list(map(known.__getitem__, column))


@functools.cache
def _decoder(kind: Any) -> Callable[[str], list[Any]]:
    return msgspec.json.Decoder(list[kind | None]).decode


def _hashtags(cell: str) -> list[str]:
    """From a list as JSON, Python or R writes one, or from words with any separator."""
    if "\\u" in cell:
        with suppress(msgspec.DecodeError, RecursionError):
            cell = msgspec.json.encode(msgspec.json.decode(cell)).decode()
    return _ENTITY.findall(cell) if ":" in cell else _WORD.findall(cell.removeprefix("c("))


def _points(cells: Cells, size: int) -> Floats:
    """From the first of the ways of giving a point that each row uses."""
    ways = []
    if "latitude" in cells and "longitude" in cells:
        ways.append(np.column_stack([_degrees(cells["longitude"]), _degrees(cells["latitude"])]))
    for role, order in (("lon_lat", [0, 1]), ("lat_lon", [1, 0])):
        if filled := list(compress(count(), cells.get(role, ()))):
            ways.append(np.full((size, 2), np.nan))
            pairs = _decoded(list(filter(None, cells[role])), Pair, _pair)
            ways[-1][filled] = _floats(pairs, 2)[:, order]
    point = ways.pop() if ways else np.full((size, 2), np.nan)
    for better in reversed(ways):
        point = np.where(np.isnan(better).any(axis=1, keepdims=True), point, better)
    return point


def _floats(given: list[Any], width: int) -> Floats:
    none = (np.nan,) * width
    numbers = chain.from_iterable([each or none for each in given])
    return np.fromiter(numbers, float, len(given) * width).reshape(-1, width)


def _degrees(column: list[str]) -> Floats:
    for spelled in (column, map(_NAN.get, column, column)):
        try:
            return np.fromiter(map(float, spelled), float, len(column))
        except ValueError:
            continue
    return np.array(list(map(_typed_degrees, column)))


def _typed_degrees(cell: str) -> float:
    """A number as people type one: with a decimal comma, or another way of writing the minus."""
    plain = _plain(cell).replace(",", ".").replace("°", "").strip()
    if plain in _MISSING:
        return np.nan
    sign = -1 if plain[-1] in ")-SW" else 1
    try:
        number = float(plain.removeprefix("(").rstrip(")-NSEW"))
    except ValueError:
        return _UNREADABLE
    return -abs(number) if sign < 0 else number


def _plain(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).replace("\u2212", "-").replace("\u2013", "-")


def _numbers(cell: str) -> list[float]:
    return list(map(float, _NUMBER.findall(_plain(cell))))


def _pair(cell: str) -> Pair | None:
    numbers = _numbers(cell)
    if len(numbers) == 2:
        return numbers[0], numbers[1]
    return (_UNREADABLE, _UNREADABLE) if numbers else None


def _box(cell: str) -> Box | None:
    """West, south, east, north; or as rtweet has it, four longitudes and four latitudes."""
    numbers = _numbers(cell)
    if len(numbers) == 4:
        return numbers[0], numbers[1], numbers[2], numbers[3]
    if len(numbers) != 8:
        return None
    lon, lat = (numbers[::2], numbers[1::2]) if "[[" in cell else (numbers[:4], numbers[4:])
    return min(lon), min(lat), max(lon), max(lat)


def _places(cells: Cells, blank: list[str]) -> Tagged | None:
    if not cells.keys() & {"place", "place_box"}:
        return None
    names, box = cells.get("place", blank), cells.get("place_box", blank)
    tagged = [row for row, name in enumerate(names) if name or box[row]]
    kinds = cells.get("place_type", blank)
    return Tagged(
        tagged,
        _present([kinds[row] for row in tagged]),
        _present([names[row] for row in tagged]),
        _floats(_decoded([box[row] for row in tagged], Box, _box), 4),
    )
