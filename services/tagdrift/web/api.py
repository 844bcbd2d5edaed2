"""The read-only JSON API: each path, and the document that answers it."""

from collections.abc import Callable, Mapping
from datetime import date
from typing import Annotated

import msgspec

from tagdrift.geo import tree
from tagdrift.pipeline import Alert
from tagdrift.posts import fold
from tagdrift.web.geojson import feature_collection
from tagdrift.web.read_model import Document, ReadModel, ranked_hashtags


class BadQueryError(Exception):
    pass


class NotFoundError(Exception):
    pass


class Query(msgspec.Struct, forbid_unknown_fields=True):
    """The options of a list. `prefix` is how a hashtag starts; `region` is a region's id."""

    hashtag: str = ""
    prefix: str = ""
    day: date | None = None
    region: str | None = None
    offset: Annotated[int, msgspec.Meta(ge=0)] = 0
    limit: Annotated[int, msgspec.Meta(ge=1, le=100_000)] = 100


def parse_query(options: Mapping[str, str]) -> Query:
    try:
        query = msgspec.convert({k: v for k, v in options.items() if v}, Query, strict=False)
    except msgspec.ValidationError as error:
        raise BadQueryError(f"bad query: {error}") from None
    if query.region and query.region not in tree().index:
        raise BadQueryError(f"bad query: no region has the id {query.region!r}")
    query.hashtag, query.prefix = _folded(query.hashtag), _folded(query.prefix)
    return query


def _overview(model: ReadModel, name: str, query: Query) -> Document:
    return model.overview()


def _alerts(model: ReadModel, name: str, query: Query) -> Document:
    cards = [
        card
        for card in model.cards()
        if (card.hashtag or "").startswith(query.prefix)
        and query.hashtag in ("", card.hashtag)
        and query.day in (None, card.day)
        and (not query.region or card.touches(tree().index[query.region]))
    ]
    return {"total": len(cards), "alerts": cards[query.offset :][: query.limit]}


def _alert(model: ReadModel, name: str, query: Query) -> Alert:
    if alert := model.alert(name):
        return alert
    raise NotFoundError("no stored alert has this id")


def _frames(model: ReadModel, name: str, query: Query) -> Document:
    return model.frames(_alert(model, name, query))


def _geojson(model: ReadModel, name: str, query: Query) -> Document:
    return feature_collection(_alert(model, name, query))


def _hashtags(model: ReadModel, name: str, query: Query) -> Document:
    since, volumes = model.volumes()
    total, first = ranked_hashtags(volumes, model.cards(), query.offset + query.limit, query.prefix)
    return {"total": total, "since": since, "hashtags": first[query.offset :]}


def _hashtag(model: ReadModel, name: str, query: Query) -> Document:
    return {"hashtag": _folded(name), "days": model.history(_folded(name))}


def _folded(typed: str) -> str:
    return fold(typed.strip()).removeprefix("#")


Answer = Callable[[ReadModel, str, Query], object]

PATHS: dict[str, Answer] = {
    "/api/overview": _overview,
    "/api/alerts": _alerts,
    "/api/alerts/{name}": _alert,
    "/api/alerts/{name}/frames": _frames,
    "/api/alerts/{name}/geojson": _geojson,
    "/api/hashtags": _hashtags,
    "/api/hashtags/{name:.+}": _hashtag,
}
