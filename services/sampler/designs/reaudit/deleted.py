"""The triples that a version has lost, numbered after its own so that a re-audit can ask about them."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ....domain.baselines import DeletedTriple
from ....domain.inference_graphs import NONE, TripleNode
from ...graph import Graph, Rows
from .joint import Group

MOST_IDS_COMPARED = 1_000_000
"""Reading this many ids takes about a second."""


class DeletedTriples:
    def __init__(self, graph: Graph, old: Graph, rows: Rows) -> None:
        """`rows` gives each old triple's row in the graph, or NONE."""
        self._graph, self._old, self._size = graph, old, graph.population.triples
        self._subjects = len(graph.by_subject.starts) + np.arange(len(old.by_subject.starts))
        """For each old subject, its number in the graph, or one after the graph's own if it has no triple left."""
        self._subjects[old.subject[rows != NONE]] = graph.subject[rows[rows != NONE]]

    def group(self, old_rows: NDArray[np.integer]) -> Group:
        return Group(self._size + old_rows, self._subjects[self._old.subject[old_rows]])

    def node(self, triple: int) -> TripleNode:
        """Of a triple of the graph, or a deleted one."""
        graph, old, row = self._graph, self._old, triple - self._size
        if row < 0:
            return TripleNode(triple, graph.subject.item(triple), graph.source.item(triple), 0.5)
        source = NONE if old.source[row] == NONE else len(graph.by_source.starts) + old.source.item(row)
        return TripleNode(triple, self._subjects.item(old.subject.item(row)), source, 0.5)

    def in_words(self, triples: list[int]) -> tuple[DeletedTriple, ...]:
        """An id that the graph may now use for another triple is marked."""
        in_use = set(self._graph.triple_ids()) if triples and self._size <= MOST_IDS_COMPARED else None
        deleted = []
        for triple in triples:
            card = self._old.triple_card(triple - self._size)
            unique = in_use is not None and card.id not in in_use
            deleted.append(DeletedTriple(self.node(triple), card if unique else replace(card, id=f"deleted:{card.id}")))
        return tuple(deleted)
