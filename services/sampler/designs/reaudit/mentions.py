"""What people said of one version's mentions, carried over to the next."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from ....domain.baselines import Placed
from ....domain.inference_graphs import NONE, MentionNode, Outcome
from ...graph import Graph, Rows
from ..tags import runs

Groups = dict[int, int]
"""For each placed mention of the old version, a number for the thing that it is; NONE if people were unsure."""


class Relinking:
    def __init__(self, old: Graph, new: Graph, rows: Rows) -> None:
        self._old, self._new = old, new
        self.rows = rows
        """For each old mention, its row in the new version, or NONE."""

    def groups(self, inherited: Iterable[Placed], outcomes: Iterable[Outcome | None]) -> Groups:
        """An outcome names a group by one of its mentions, which may be an inherited one that no draw scored."""
        groups = {node.mention: group for node, group in inherited}
        for outcome in filter(None, outcomes):
            for mention, leader in outcome.groups.items():
                groups[mention] = NONE if leader == NONE else groups.setdefault(leader, leader)
        return groups

    def carry(self, groups: Groups) -> tuple[Placed, ...]:
        """Mentions of different old entities were never compared, so a new entity takes those of just one."""
        origins: defaultdict[int, defaultdict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        for mention in sorted(groups):
            if (row := self.rows.item(mention)) != NONE:
                origins[self._new.mention_entity.item(row)][self._old.mention_entity.item(mention)].append(mention)
        placed = []
        for entity, by_origin in sorted(origins.items()):
            mentions = max(by_origin.values(), key=len)
            if sum(groups[mention] != NONE for mention in mentions) < 2:
                continue
            names = {NONE: NONE}
            for mention in mentions:
                row = self.rows.item(mention)
                node = MentionNode(row, entity, self._new.mention_source.item(row))
                placed.append(Placed(node, names.setdefault(groups[mention], row)))
        return tuple(placed)

    def mended(self, groups: Groups) -> tuple[int, int, float]:
        """Of the mentions found to be strays: how many were moved, how many there are, and any mention's chance.

        A stray is outside its entity's one largest group. A moved mention was deleted, or parted from most of its
        entity's other mentions.
        """
        entity_of = self._old.mention_entity
        sizes: defaultdict[int, Counter[int]] = defaultdict(Counter)
        for mention, group in groups.items():
            if group != NONE:
                sizes[entity_of.item(mention)][group] += 1
        main = {entity: _majority(counts) for entity, counts in sizes.items()}
        strays = [m for m, group in groups.items() if group not in (NONE, main.get(entity_of.item(m)))]
        if not strays:
            return 0, 0, 0.0
        moved = self._moved()
        linked = np.diff(self._old.by_entity.starts)[entity_of] > 1
        return int(moved[strays].sum()), len(strays), float(moved[linked].mean())

    def _moved(self) -> np.ndarray:
        kept = np.flatnonzero(self.rows != NONE)
        old, new = self._old.mention_entity[kept], self._new.mention_entity[self.rows[kept]]
        routes = np.sort(old.astype(np.int64) << 32 | new)
        firsts, counts = runs(routes)
        busiest = np.zeros(len(self._old.by_entity.starts), np.int64)
        np.maximum.at(busiest, routes[firsts] >> 32, counts << 32 | routes[firsts] & 0xFFFFFFFF)
        moved = np.ones(len(self.rows), bool)
        moved[kept] = new != busiest[old] & 0xFFFFFFFF
        return moved


def _majority(sizes: Counter[int]) -> int:
    (group, size), *runner_up = sizes.most_common(2)
    return NONE if runner_up and runner_up[0][1] == size else group
