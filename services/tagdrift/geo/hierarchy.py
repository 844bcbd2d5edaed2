"""Builds a region tree from leaves and the regions above them."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagdrift.geo.regions import Region, Role, TreeFile, lonlat_of


class Leaves(NamedTuple):
    """The exact leaves, as columns."""

    regions: list[Region]
    parent_ids: list[str]
    centres: NDArray[np.float64]  # [leaves, 3], on the unit sphere
    population: list[int]
    utc_offset_hours: list[float]


class Branch(NamedTuple):
    """A region above the leaves. With `coarse`, authors can be placed "somewhere in" it."""

    region: Region
    role: Role
    parent_id: str | None
    coarse: bool = False


def assemble(leaves: Leaves, branches: list[Branch], decimals: int = 4) -> TreeFile:
    """`branches` has children before parents. Each one's centre is that of its people."""
    vague = [branch.region for branch in branches if branch.coarse]
    regions = [*leaves.regions, *map(_somewhere_in, vague), *(each.region for each in branches)]
    node_of: dict[str | None, int] = {region.id: node for node, region in enumerate(regions)}
    parent_ids = [*leaves.parent_ids, *(r.id for r in vague), *(b.parent_id for b in branches)]
    parent = [node_of[id] for id in parent_ids[:-1]] + [-1]
    exact_count = len(leaves.regions)
    coarse = slice(exact_count, exact_count + len(vague))

    population = leaves.population + [0] * (len(regions) - exact_count)
    vectors = np.zeros((len(regions), 3))
    vectors[:exact_count] = leaves.centres * np.maximum(leaves.population, 1)[:, None]
    people_by_offset: dict[int, Counter[float]] = defaultdict(Counter)
    for leaf, offset in enumerate(leaves.utc_offset_hours):
        people_by_offset[parent[leaf]][offset] += population[leaf]
    for node, above in enumerate(parent[:-1]):
        population[above] += population[node]
        vectors[above] += vectors[node]
        if node in people_by_offset:
            people_by_offset[above].update(people_by_offset[node])
    vectors[coarse] = vectors[parent[coarse]]

    roles: list[Role] = ["leaf"] * exact_count
    roles += ["coarse"] * len(vague)
    roles += [branch.role for branch in branches]
    lon, lat = lonlat_of(vectors).round(decimals).T.tolist()
    usual_offsets = [people_by_offset[node].most_common(1)[0][0] for node in parent[coarse]]
    offsets = leaves.utc_offset_hours + usual_offsets
    return TreeFile(regions, roles, parent, lon, lat, population, offsets)


def with_roles(groups: list[tuple[Region, str]]) -> list[Branch]:
    """Named regions and their parents' ids, as branches. The lowest serve as the areas."""
    parents = {parent_id for _, parent_id in groups}
    return [
        Branch(region, "wide" if region.id in parents else "area", parent_id, coarse=True)
        for region, parent_id in groups
    ]


def _somewhere_in(region: Region) -> Region:
    name = f"somewhere in {region.name}"
    return Region(f"{region.id}:somewhere", name, "somewhere", region.state, region.country)
