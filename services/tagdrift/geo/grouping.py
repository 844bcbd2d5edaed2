"""The regions above a file's features: the parents that it names, and groups of neighbours."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import shapely
from numpy.typing import NDArray

from tagdrift.errors import TagdriftError
from tagdrift.geo.features import Feature, quoted
from tagdrift.geo.hierarchy import Branch, Leaves, with_roles
from tagdrift.geo.regions import Region, Role, flattened_km

ROOT = Region(":map", "the whole map", "map", None)
AROUND = ":around:"  # in a group's id, after that of the leaf at its middle
MAX_DEPTH = 8
# More leaves than this under one region are put in groups, so that a wide move has a short name.
_MOST_UNGROUPED = 64
_MOST_IN_A_GROUP = 16
_AREA_DEPTH = 3  # quartered three times, a map has 64 groups: about as many as `us` has states
_LEAST_REST = 0.01  # of a parent's polygon; less is the gap between two drawings of one border


def split_parents(features: list[Feature]) -> tuple[list[Feature], list[Branch]]:
    """The leaves, each with its parent's id, and the named regions, children before parents.

    A `parent` is another feature's id, else a parent feature's name, else a new region's name.
    """
    by_id = {feature.id: feature for feature in features}
    by_name = defaultdict(list)
    for feature in features:
        by_name[feature.name].append(feature)
    parent_of = {feature.id: _parent_id(feature, by_id, by_name) for feature in features}
    parents = set(parent_of.values()) - {ROOT.id}
    for id in by_id.keys() | parents:
        if id == ROOT.id or id.endswith((":somewhere", ":rest")) or AROUND in id:
            raise TagdriftError(f"the id {quoted(id)} is of a form that tagdrift keeps for itself")
    depth = {id: len(list(_ancestors(id, parent_of))) for id in sorted(parents)}
    named = [
        (
            Region(id, by_id[id].name if id in by_id else id, "group", None),
            parent_of.get(id, ROOT.id),
        )
        for id in sorted(depth, key=lambda id: -depth[id])
    ]
    leaves = [f._replace(parent=parent_of[f.id]) for f in features if f.id not in parents]
    for feature in leaves:
        if feature.shape is None:
            raise TagdriftError(f"feature {feature} has no polygon, and is no feature's parent")
    if not leaves:
        raise TagdriftError("it has no features")
    drawn = [by_id[id] for id in depth if id in by_id and by_id[id].shape is not None]
    return leaves + list(_rests(drawn, features, parent_of)), with_roles(named)


def _parent_id(
    feature: Feature, by_id: dict[str, Feature], by_name: dict[str, list[Feature]]
) -> str:
    if feature.parent in (None, feature.id):
        return ROOT.id
    if feature.parent not in by_id:
        # The ward "Camden" in the borough "Camden" is not that borough.
        for namesake in by_name.get(feature.parent, []):
            if namesake.parent != feature.parent:
                return namesake.id
    return str(feature.parent)


def _ancestors(id: str, parent_of: dict[str, str]) -> Iterator[str]:
    above = id
    for _ in range(MAX_DEPTH):
        if (above := parent_of.get(above, ROOT.id)) == ROOT.id:
            return
        yield above
    raise TagdriftError(
        f"the parents of feature {quoted(id)} go in a circle, or over {MAX_DEPTH} deep"
    )


def _rests(
    parents: list[Feature], features: list[Feature], parent_of: dict[str, str]
) -> Iterator[Feature]:
    """A leaf for what each parent's polygon holds outside all the features under it."""
    under = defaultdict(list)
    for feature in features if parents else ():
        for id in _ancestors(feature.id, parent_of):
            under[id].append(feature.shape)
    for parent in parents:
        whole, *parts = shapely.make_valid(
            [parent.shape, *under[parent.id]], method="structure", keep_collapsed=False
        )
        rest = shapely.difference(whole, shapely.union_all(parts))
        if rest.area > _LEAST_REST * whole.area:
            yield Feature(f"{parent.id}:rest", f"the rest of {parent.name}", parent.id, None, rest)


def group_neighbours(leaves: Leaves) -> list[Branch]:
    """Quarter each crowded region again and again, and hang its leaves from the last groups."""
    branches = []

    def quarter(members: NDArray[np.intp], parent_id: str, depth: int, on_map: bool) -> None:
        for group in (part for half in _halves(leaves, members) for part in _halves(leaves, half)):
            vectors = leaves.centres[group]
            gaps = np.square(vectors - vectors.mean(axis=0)).sum(axis=1)
            middle = leaves.regions[group[gaps.argmin()]]
            name = f"the {len(group):,} regions around {middle.name}"
            region = Region(f"{middle.id}{AROUND}{len(group)}", name, "group", None)
            last = len(group) <= _MOST_IN_A_GROUP
            if last:
                for leaf in group.tolist():
                    leaves.parent_ids[leaf] = region.id
            else:
                quarter(group, region.id, depth + 1, on_map)
            role: Role = "locality"
            if on_map and depth <= _AREA_DEPTH:
                role = "area" if last or depth == _AREA_DEPTH else "wide"
            branches.append(Branch(region, role, parent_id))

    children = defaultdict(list)
    for leaf, parent_id in enumerate(leaves.parent_ids):
        children[parent_id].append(leaf)
    for parent_id, members in children.items():
        if len(members) > _MOST_UNGROUPED:
            quarter(np.array(members), parent_id, 1, parent_id == ROOT.id)
    return branches


def _halves(leaves: Leaves, members: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    """Cut across the longer side, east to west or north to south."""
    km = flattened_km(leaves.centres[members], leaves.centres[members].sum(axis=0))
    along = km[:, np.ptp(km, axis=0).argmax()]
    return np.array_split(members[along.argsort(kind="stable")], 2)
