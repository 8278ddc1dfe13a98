"""The simulated annotator of duplicates, who sees only the candidates and never searches."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..domain.duplicates import DuplicateQuestion
from ..domain.errors import UserError
from ..domain.plans import Plan
from ..domain.standalone import Selection
from ..sampler.graph import Graph
from .gold_files import gold_things


class DuplicateKey(NamedTuple):
    things: NDArray[np.int64]
    """For each entity, the thing that most of its mentions are. One with no mention is a thing of its own."""

    def answer(self, question: DuplicateQuestion) -> Selection:
        own = self.things[question.entity]
        return Selection(tuple(sorted(other for other in question.candidates if self.things[other] == own)))

    def truth(self, graph: Graph, plan: Plan) -> float:
        _, thing, entities = np.unique(self.things, return_inverse=True, return_counts=True)
        return float(np.mean(entities[thing] > 1))


def read_duplicates(folder: Path, graph: Graph) -> DuplicateKey:
    """Between things with equally many mentions, the one that is mentioned first wins."""
    if not graph.population.mentions:
        raise UserError("A simulation of duplicates answers from gold_mentions.tsv, and the graph has no mentions.")
    pairs = np.column_stack([graph.mention_entity, gold_things(folder, graph)])
    pairs, firsts, counts = np.unique(pairs, axis=0, return_index=True, return_counts=True)
    ranked = pairs[np.lexsort((firsts, -counts))]
    entities, best = np.unique(ranked[:, 0], return_index=True)
    things = -1 - np.arange(graph.population.entities)
    things[entities] = ranked[best, 1]
    return DuplicateKey(things)
