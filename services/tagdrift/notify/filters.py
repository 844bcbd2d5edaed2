"""Which alerts a destination asked for."""

import difflib
import logging
from collections import defaultdict

from tagdrift.errors import TagdriftError
from tagdrift.geo import Tree
from tagdrift.notify.notice import Notice
from tagdrift.pipeline.topic import Topic
from tagdrift.settings.notifying import Notifying
from tagdrift.spelling import fold

log = logging.getLogger(__name__)


class Filters:
    """An alert must pass each filter that is set, by matching any of its entries."""

    def __init__(self, settings: Notifying, tree: Tree) -> None:
        self._settings, self._tree = settings, tree
        self._regions = _find_regions(settings.notify_region, tree)

    def passes(self, notice: Notice) -> bool:
        wanted = self._settings
        return (
            max(notice.count.before, notice.count.after) >= wanted.notify_min_size
            and (not wanted.notify_span or notice.span in wanted.notify_span)
            and (
                not wanted.notify_topic
                or any(map(self._is_wanted, (notice.topic, *notice.related)))
            )
            and (not self._regions or any(self._overlaps(place.id) for place in notice.touched()))
        )

    def _is_wanted(self, topic: Topic) -> bool:
        return any(
            fold(entry) == (topic.name or "stream")
            and (topic.kind == "hashtag" or not entry.startswith("#"))
            for entry in self._settings.notify_topic
        )

    def _overlaps(self, region_id: str) -> bool:
        if region_id not in self._tree.index:
            log.warning("region %r is not of this --geography, so it passes --region", region_id)
            return True
        around = lineage(self._tree, region_id)
        return any(
            wanted in around or region_id in lineage(self._tree, wanted) for wanted in self._regions
        )


def lineage(tree: Tree, region_id: str) -> list[str]:
    """The ids of a region and of all that hold it, smallest first."""
    ids, node = [region_id], tree.index.get(region_id)
    while node is not None and (node := int(tree.parent[node])) >= 0:
        ids.append(tree.regions[node].id)
    return ids


def _find_regions(names: list[str], tree: Tree) -> list[str]:
    """The ids of every region that goes by one of these names."""
    called = defaultdict(list)
    for region in tree.regions if names else []:
        code = {"state": region.state, "country": region.country}.get(region.level)
        cities = region.name.split("-") if region.level == "metro" else []
        for name in {region.id, region.name, code or region.id, *cities}:
            called[fold(name.partition(",")[0])].append(region.id)
    for name in names:
        if fold(name) not in called:
            near = difflib.get_close_matches(fold(name), called, 1)
            hint = f"did you mean {near[0]!r}?" if near else "check --geography"
            raise TagdriftError(f"bad setting notify_region: no region is called {name!r}; {hint}")
    return [region_id for name in names for region_id in called[fold(name)]]
