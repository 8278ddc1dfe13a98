"""For each measure, how the simulated annotator answers its questions, and its true value."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ..domain.inference_graphs import TripleNode, Verdict
from ..domain.plans import Measure, Plan
from ..domain.questions import NEW_ENTITY, MentionQuestion, Reply
from ..sampler.graph import Graph
from .duplicates import read_duplicates
from .facts import read_facts

VERDICTS = (Verdict.INCORRECT, Verdict.CORRECT, Verdict.UNSURE)


class AnswerKey(Protocol):
    """It is sent to worker processes, so it holds no graph."""

    def answer(self, question: Any) -> Reply: ...

    def truth(self, graph: Graph, plan: Plan) -> float | None: ...


class TripleKey(NamedTuple):
    verdicts: NDArray[np.int8]

    def answer(self, question: TripleNode) -> Verdict:
        return VERDICTS[self.verdicts[question.triple]]

    def truth(self, graph: Graph, plan: Plan) -> float | None:
        wrong, right, _ = np.bincount(self.verdicts, minlength=3).tolist()
        return right / (right + wrong) if right + wrong else None


class MentionKey(NamedTuple):
    things: NDArray[np.int64]

    def answer(self, question: MentionQuestion) -> int:
        thing = self.things[question.node.mention]
        return next((other.mention for other in question.candidates if self.things[other.mention] == thing), NEW_ENTITY)

    def truth(self, graph: Graph, plan: Plan) -> float:
        entity = graph.mention_entity.astype(np.int64)
        _, group, sizes = np.unique(entity * len(entity) + self.things, return_inverse=True, return_counts=True)
        alike = sizes[group]
        if plan.spec.linking_unit == "mentions":
            return float(np.mean(alike / np.bincount(entity)[entity]))
        return float((alike - 1).sum() / 2 / graph.population.pairs)


READERS: dict[Measure, Callable[[Path, Graph], AnswerKey]] = {
    "duplicates": read_duplicates,
    "completeness": read_facts,
}
"""For the measures that ask standalone questions. `Gold` reads triples and mentions, since rules tie those together."""
