"""The read-only JSON API: each path, and the document that answers it."""

from collections.abc import Callable, Mapping
from datetime import date
from typing import Annotated, TypeVar

import msgspec

from tagdrift.export.geojson import feature_collection
from tagdrift.pipeline.alert import Alert
from tagdrift.pipeline.topic import KINDS, Topic
from tagdrift.settings.rules import Span
from tagdrift.spelling import fold
from tagdrift.web.cards import AlertCard, stories_of
from tagdrift.web.places import geography_document
from tagdrift.web.ranking import TopicFilter
from tagdrift.web.read_model import Document, ReadModel

Value = TypeVar("Value")
Path = Mapping[str, str]  # the named parts of a request's path


class BadQueryError(Exception):
    pass


class NotFoundError(Exception):
    pass


class Query(msgspec.Struct, forbid_unknown_fields=True):
    """The options of a list, which docs/dashboard.md explains."""

    search: str = ""
    prefix: str = ""
    name: str = ""
    kind: str = ",".join(KINDS)
    hashtag: str = ""
    day: date | None = None
    span: Span | None = None
    region: str | None = None
    offset: Annotated[int, msgspec.Meta(ge=0)] = 0
    limit: Annotated[int, msgspec.Meta(ge=1, le=100_000)] = 100
    version: str = ""  # unread: it makes the page ask again for a geography that has changed

    def __post_init__(self) -> None:
        if not set(self.kind.split(",")) <= set(KINDS):
            raise ValueError(f"kind is one or more of {', '.join(KINDS)}")

    def topics(self) -> TopicFilter:
        return TopicFilter(
            fold(self.search), fold(self.prefix), fold(self.name), self.kind.split(",")
        )

    def page(self, name: str, rows: list[Value]) -> Document:
        return {"total": len(rows), name: rows[self.offset :][: self.limit]}


def parse_query(options: Mapping[str, str]) -> Query:
    return _checked({name: value for name, value in options.items() if value}, Query)


def _checked(given: object, kind: type[Value]) -> Value:
    try:
        return msgspec.convert(given, kind, strict=False)
    except msgspec.ValidationError as error:
        raise BadQueryError(f"bad query: {error}") from None


def _found(value: Value | None, what: str) -> Value:
    if value is None:
        raise NotFoundError(f"no stored {what} has this id")
    return value


def _alert_filter(model: ReadModel, query: Query) -> Callable[[AlertCard], bool]:
    tree, wanted, hashtag = model.archive.geography.tree, query.topics(), fold(query.hashtag)
    if query.region and query.region not in tree.index:
        raise BadQueryError(f"bad query: no region has the id {query.region!r}")
    return lambda card: (
        any(map(wanted.keeps, [card.topic, *card.related]))
        and hashtag in ("", card.hashtag)
        and query.day in (None, card.day)
        and query.span in (None, card.span)
        and (not query.region or card.touches(tree, query.region))
    )


def _alerts(model: ReadModel, path: Path, query: Query) -> Document:
    return query.page("alerts", list(filter(_alert_filter(model, query), model.cards())))


def _stories(model: ReadModel, path: Path, query: Query) -> Document:
    keeps = _alert_filter(model, query)
    return query.page(
        "stories", [s for s in stories_of(model.cards()) if any(map(keeps, s.alerts))]
    )


def _story(model: ReadModel, path: Path, query: Query) -> object:
    return _found(next((s for s in stories_of(model.cards()) if s.id == path["id"]), None), "story")


def _alert(model: ReadModel, path: Path, query: Query) -> Alert:
    return _found(model.alert(path["id"]), "alert")


def _pair(model: ReadModel, path: Path, query: Query) -> Document:
    alert = _alert(model, path, query)
    return model.pair_documents(model.archive.pairs(alert.day)[alert.id])[path["view"]]


def _geojson(model: ReadModel, path: Path, query: Query) -> Document:
    return feature_collection([_alert(model, path, query)], model.archive.geography)


def _topics(model: ReadModel, path: Path, query: Query) -> Document:
    found = model.topics(query.topics(), query.offset + query.limit)
    return found | {"topics": found["topics"][query.offset :]}


def _hashtags(model: ReadModel, path: Path, query: Query) -> Document:
    found = _topics(model, path, msgspec.structs.replace(query, kind="hashtag,group"))
    found["hashtags"] = found.pop("topics")
    return found


def _topic_in(path: Path) -> Topic:
    return _checked({"kind": path["kind"], "name": fold(path.get("name", ""))}, Topic)


def _hashtag(model: ReadModel, path: Path, query: Query) -> Document:
    name = fold(path["name"])
    return model.history(Topic("group" if name in model.rules().groups else "hashtag", name))


def _hours(model: ReadModel, path: Path, query: Query) -> Document:
    return model.hours(_topic_in(path), _checked(path["day"], date))


def _history(model: ReadModel, path: Path, query: Query) -> Document:
    return model.history(_topic_in(path))


Answer = Callable[[ReadModel, Path, Query], object]

PATHS: dict[str, Answer] = {
    "/api/overview": lambda model, path, query: model.overview(),
    "/api/geography": lambda model, path, query: geography_document(model.archive.geography),
    "/api/stories": _stories,
    "/api/stories/{id}": _story,
    "/api/alerts": _alerts,
    "/api/alerts/{id}": _alert,
    "/api/alerts/{id}/{view:frames|places}": _pair,
    "/api/alerts/{id}/geojson": _geojson,
    "/api/topics": _topics,
    "/api/topics/{kind:stream}": _history,
    "/api/topics/{kind}/{name:.+}": _history,
    "/api/hours/{day}/{kind:stream}": _hours,
    "/api/hours/{day}/{kind}/{name:.+}": _hours,
    "/api/hashtags": _hashtags,
    "/api/hashtags/{name:.+}": _hashtag,
}
