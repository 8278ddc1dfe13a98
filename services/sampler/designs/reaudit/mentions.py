"""What people said of one version's mentions, carried over to the next."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from ....domain.earlier_answers import Placed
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

    def groups(self, earlier: Iterable[Placed], outcomes: Iterable[Outcome | None]) -> Groups:
        """An outcome names a group by one of its mentions, which may be an earlier one that no draw scored."""
        groups = {node.mention: group for node, group in earlier}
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

    def changed(self, unit: str) -> float:
        """The share of the measure that the two versions do not have in common (their total variation distance).

        Both are weighted means over pairs of mentions, and share the pairs that are linked in both.
        """
        kept = np.flatnonzero(self.rows != NONE)
        old, new = self._old.mention_entity[kept], self._new.mention_entity[self.rows[kept]]
        routes = np.sort(old.astype(np.int64) << 32 | new)
        firsts, together = runs(routes)
        populations = (self._old.population, self._new.population)
        if unit == "pairs":
            return 1 - int(together @ (together - 1)) // 2 / max(population.pairs for population in populations)
        old_sizes = np.diff(self._old.by_entity.starts)[routes[firsts] >> 32] * float(populations[0].mentions)
        new_sizes = np.diff(self._new.by_entity.starts)[routes[firsts] & 0xFFFFFFFF] * float(populations[1].mentions)
        return max(0.0, round(1 - float((together**2.0 / np.maximum(old_sizes, new_sizes)).sum()), 12))
