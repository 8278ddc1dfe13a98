"""Follows the groups of one version of a graph into the next, so that earlier labels can serve its breakdowns.

An edit may have moved, deleted or spared a triple because of its label. So a label goes on speaking for the group that
it was drawn in, and the triples that have left or joined that group are counted.
"""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from ....domain.groups import GONE, UNLISTED, Membership, Turnover, Turnovers
from ....domain.inference_graphs import NONE
from ...graph import Graph, Rows
from ...groupings import Groupings


class Regrouping:
    """A group's successor is the one that holds most of what is left of it. Names may change, and bands may shift."""

    def __init__(self, earlier: Graph, graph: Graph, rows: Rows) -> None:
        """`rows` has each earlier triple's row in the graph."""
        before, after, kept = Groupings(earlier), Groupings(graph), rows != NONE
        self._successors: dict[str, dict[int, int]] = {}
        self._turnovers: Turnovers = {}
        for by in after.divisions:
            (old_codes, old), (codes, new) = before.ranks(by), after.ranks(by)
            cells = old[kept].astype(np.intp) * len(codes) + new[rows[kept]]
            moves = np.bincount(cells, minlength=len(old_codes) * len(codes)).reshape(-1, len(codes))
            heirs, stayed = moves.argmax(axis=1), moves.max(axis=1)
            leavers = (np.bincount(old, minlength=len(old_codes)) - stayed) * (stayed > 0)
            left = np.bincount(heirs, leavers, len(codes)) / len(rows)
            joined = (moves.sum(axis=0) - np.bincount(heirs, stayed, len(codes))) / len(rows)
            self._turnovers[by] = dict(zip(codes, map(Turnover, left.tolist(), joined.tolist()), strict=True))
            self._successors[by] = {
                code: codes[heir] if count else GONE for code, heir, count in zip(old_codes, heirs, stayed, strict=True)
            } | {GONE: GONE}

    def followed(self, groups: Membership) -> Membership:
        return {by: self._successor(by, groups.get(by, UNLISTED)) for by in self._successors}

    def turnovers(self, older: Mapping[str, Mapping[int, Turnover]], weight: float) -> Turnovers:
        """This edit's, together with the `older` ones, which have this weight in the earlier estimate."""
        sums = {by: defaultdict(Turnover, own) for by, own in self._turnovers.items()}
        for by, own in sums.items():
            # Without that grouping, the earlier version was one group, and all that left it may have been in any.
            lost = max((sum(left for left, _ in each.values()) for each in older.values()), default=0.0)
            for code, (left, joined) in older.get(by, {UNLISTED: Turnover(lost)}).items():
                heir = self._successor(by, code)
                own[heir] = Turnover(own[heir].left + weight * left, own[heir].joined + weight * joined)
        return {by: {code: each for code, each in own.items() if any(each)} for by, own in sums.items()}

    def _successor(self, by: str, code: int) -> int:
        successors = self._successors[by]
        return successors.get(code, successors[UNLISTED])
