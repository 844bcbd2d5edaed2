"""Which column plays which role, going by a sample of its values, where its name does not tell."""

import itertools
import re
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from tagdrift.posts import arrays, times
from tagdrift.posts.arrays import Floats, Strings
from tagdrift.posts.normalise import clock_ms
from tagdrift.posts.tables import coordinates
from tagdrift.posts.tables.roles import LOCATIONS, plain
from tagdrift.posts.tables.values import present

_MOST = 0.8
_PLAUSIBLE_MS = 1_136_073_600_000, 2_524_608_000_000  # for a bare number: 2006 to 2050
_PEOPLED_LATITUDES = -56, 72
_AUTHOR = re.compile(
    r"user|aut[eh]?[ou]+r|screen|handle|account|poster|sender|usuario|nutzer|^uid$|^by$"
)
_LOCATION = re.compile(
    r"locat|lugar|coord|latit|longit|address|county|region|place|home|zip|postal|^(lat|lon|lng|loc|geo)|(lat|lon|lng|loc)$|^[xy]$"
)
# Words in the name of a column that is about something other than the post itself.
_OTHER = re.compile(
    r"reply|quote|retweet|mention|conversation|thread|parent|collect|retriev|scrap|join|descr|bio|url|link|count$|follow|friend|verif|lang|zone|image|source|type$|^to"
)


def fill(
    roles: dict[str, int], names: Sequence[str], sample: Sequence[Strings], barred: Collection[str]
) -> None:
    """Add to `roles` what the values tell, but for the `barred` roles."""
    words = list(map(plain, names))
    sample = list(map(present, sample))

    def free(*, of_author: bool = False) -> dict[int, Strings]:
        return {
            index: column
            for index, column in enumerate(sample)
            if index not in roles.values()
            and arrays.content(column)
            and not _OTHER.search(words[index])
            and (of_author or not _AUTHOR.search(words[index]))
        }

    def offer(role: str, candidates: Iterator[int]) -> None:
        if (
            role not in roles
            and role not in barred
            and (best := next(candidates, None)) is not None
        ):
            roles[role] = best

    offer("time", _times(free()))
    if "time" not in roles:
        return
    offer("id", _ids(free(), sample[roles["time"]]))
    if "hashtags" not in roles:
        offer("text", _texts(free()))
    if not roles.keys() & {"latitude", "longitude", "lat_lon", "lon_lat"}:
        located = roles.keys() & LOCATIONS
        found = _point(
            {i: c for i, c in free().items() if not located or _LOCATION.search(words[i])}
        )
        roles |= {} if found.keys() & set(barred) else found
    if not roles.keys() & {"author", "author_name"} and "author_name" not in barred:
        offer(
            "author",
            (
                i
                for i, c in free(of_author=True).items()
                if (
                    _AUTHOR.search(words[i])
                    and _share(c, r"^@?[^:/]{1,64}$") >= _MOST
                    and not _are_times(c)
                    and not _LOCATION.search(words[i])
                )
                or (not words[i] and _are_authors(c) and not any(words))
            ),
        )
    if not roles.keys() & LOCATIONS or not any(words):
        offer("profile", (i for i, c in free(of_author=True).items() if _are_places(c)))


def overlooked(
    roles: dict[str, int], names: Sequence[str], sample: Sequence[Strings]
) -> Iterator[tuple[str, int]]:
    """Columns with no role that look like the author or a location, and the role that would fit."""
    for index, column in enumerate(map(present, sample)):
        word = plain(names[index])
        if index in roles.values() or _OTHER.search(word) or not arrays.content(column):
            continue
        if _LOCATION.search(word) or _are_places(column):
            if "profile" not in roles and _share(column, r"^{letter}.*{letter}") >= _MOST:
                yield "profile", index
            elif (
                not roles.keys() & {"latitude", "lat_lon", "lon_lat"}
                and _share(column, r"\d\.\d") >= _MOST
            ):
                yield ("longitude" if re.search("lon|lng", word) else "latitude"), index
        elif not roles.keys() & {"author", "author_name"} and (
            _AUTHOR.search(word) or (_are_authors(column) and not word.endswith("id"))
        ):
            yield "author", index


def latitude_first(pair: Floats) -> bool | None:
    """None if people could live at these pairs of numbers read either way, or neither."""
    south, north = _PEOPLED_LATITUDES
    pair = pair[np.isfinite(pair).all(axis=1)]
    first, second = ((pair >= south) & (pair <= north)).sum(axis=0) >= 0.95 * len(pair)
    return None if first == second else bool(first)


def _share(column: Strings, pattern: str) -> float:
    """Of the cells that hold anything."""
    cells = list(filter(None, column[:100].to_pylist())) or list(filter(None, column.to_pylist()))
    found = re.compile(pattern.replace("{letter}", r"[^\W\d_]")).search
    return sum(bool(found(cell[:300])) for cell in cells) / max(len(cells), 1)


def _are_times(column: Strings) -> bool:
    return _share(column, r"\d[-/.:]\d\d?[-/.:]\d|\d:\d\d") >= _MOST


def _times(columns: dict[int, Strings]) -> Iterator[int]:
    """Written times before bare numbers; then by span, as accounts are older than their posts."""
    ranks = {}
    for index, column in columns.items():
        ms = np.maximum(times.read(column, True).ms, times.read(column, False).ms)
        bare = _share(column, r"^[\d.]+$") == 1 and not _are_times(column)
        read = (ms >= _PLAUSIBLE_MS[0]) & (ms < _PLAUSIBLE_MS[1]) if bare else ms >= 0
        if read.mean() >= _MOST and not _share(column, r"^\d{15}"):  # so long a number is an id
            span = np.ptp(ms[read])
            ranks[index] = bare, span == 0, span
    return iter(sorted(ranks, key=ranks.__getitem__))


def _ids(columns: dict[int, Strings], time: Strings) -> Iterator[int]:
    """Long numbers that hardly repeat, those first whose clock agrees with the posts' times."""
    time_ms, ranks = times.read(time, None).ms, {}
    for index, column in columns.items():
        fits = (abs(clock_ms(column) - time_ms) < 2 * times.DAY_MS).mean()
        unique = len(column.unique()) / len(column)
        early = time_ms.max() < 1_289_000_000_000  # when X's ids were short
        if fits >= _MOST or (
            unique > 0.98 and _share(column, r"^\d{9,11}$" if early else r"^\d{17,19}(\.0)?$") == 1
        ):
            ranks[index] = -fits, -unique
    return iter(sorted(ranks, key=ranks.__getitem__))


def _texts(columns: dict[int, Strings]) -> Iterator[int]:
    ranks = {
        index: (-_share(column, r"[#@]{letter}"), -arrays.sizes(column).mean())
        for index, column in columns.items()
        if _share(column, r"#{letter}|{letter}\S* .*{letter}|[^\x00-\x7f]{4}") > 0.5
        and not _are_times(column)
        and not _are_places(column)
    }
    return iter(sorted(ranks, key=ranks.__getitem__))


def _point(columns: dict[int, Strings]) -> dict[str, int]:
    """Two neighbouring columns of degrees, or one column of pairs; latitude first if in doubt."""
    decimal = [index for index, column in columns.items() if _share(column, r"\d[.,]\d") >= _MOST]
    for left, right in itertools.pairwise(decimal):
        pair = np.column_stack([coordinates.degrees(columns[at]) for at in (left, right)])
        if right == left + 1 and _are_degrees(pair):
            order = 1 if latitude_first(pair) is not False else -1
            return dict(zip(("latitude", "longitude")[::order], (left, right), strict=True))
    for index in decimal:
        if _are_degrees(pair := coordinates.pairs(columns[index])):
            return {"lat_lon" if latitude_first(pair) is not False else "lon_lat": index}
    return {}


def _are_degrees(pair: Floats) -> bool:
    """Scores and shares come in pairs too, but they are small."""
    size = abs(pair[~np.isnan(pair).any(axis=1)])
    fit = (size.max(axis=1) <= 180) & (size.min(axis=1) <= 90)
    return len(size) > 0 and fit.mean() >= _MOST and size.max() > 5 and (size.max(axis=0) > 1).all()


def _are_authors(column: Strings) -> bool:
    """Handles or account numbers: more varied than languages or labels are."""
    varied = len(column.unique()) > max(len(column) / 10, 1)
    handles = _share(column, r"^(?:@?[A-Za-z_]\w{2,19}|\d{4,19})$") >= 0.9
    return varied and handles and _share(column, r"(?i)^(?:true|false)$") < _MOST


def _are_places(column: Strings) -> bool:
    return (
        _share(column, r"^[A-ZÀ-Þ][\w .'-]{1,30}, ?[A-ZÀ-Þ][^\W\d]+(?:[ .]{1,2}\w+){0,2}$") >= 0.2
    )


def is_other(name: str) -> bool:
    """Whether a column is about the author, the collection or another post."""
    return bool(_OTHER.search(plain(name)) or _AUTHOR.search(plain(name)))
