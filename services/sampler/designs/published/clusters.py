"""Cluster sampling with replacement: `twcs` (Gao et al.; appendix D.2 of Qi et al.) and `weighted` (appendix D.3)."""

from abc import ABC, abstractmethod

from ....domain.draws import Draw, DrawKey, Unit
from ....domain.inference_graphs import InferenceGraph, Outcome
from ....domain.plans import Plan
from ...graph import Graph
from ..auto.blocks import Joins, Tie, partition
from ..building import Builder
from ..design import DrawRandomness


class ClusterDesign(ABC):
    def __init__(self, graph: Graph, plan: Plan) -> None:
        self._graph = graph
        self._plan = plan
        self._random = DrawRandomness(plan.seed, "triples")
        self._builder = Builder(graph, plan)
        self._number = 0
        self._drawn: set[int] = set()
        self._labels = self._correct = 0

    def propose(self) -> Draw | None:
        return None if len(self._drawn) == self._graph.population.triples else self._choose()

    def record(self, draw: Draw) -> None:
        self._number += 1
        self._drawn.update(unit.triple for unit in draw.units)

    def learn(self, draw: Draw, outcome: Outcome | None) -> None:
        """As in the paper, the search takes the accuracy so far as every triple's chance of being correct."""
        if outcome:
            self._labels += len(outcome.triples)
            self._correct += sum(label.verdict == "correct" for label in outcome.triples.values())

    @abstractmethod
    def _choose(self) -> Draw: ...

    def _any_triple(self) -> int:
        """Drawing a triple uniformly draws its cluster in proportion to size."""
        return int(self._random.uniforms(self._number)[0] * self._graph.population.triples)

    def _draw(self, triples: list[int], weight: float = 1.0, prediction: float = 0.0) -> Draw:
        """By default the term is the cluster's mean: the estimator of Hansen and Hurwitz."""
        chance = (self._correct + 1) / (self._labels + 2)
        return Draw(
            DrawKey("triples", self._number),
            self._builder.build((triple, chance) for triple in triples),
            last=len(self._drawn) + len(set(triples) - self._drawn) == self._graph.population.triples,
            units=tuple(Unit(triple, weight / len(triples), prediction) for triple in triples),
            reach=(0.0, 1.0),
            replacing=True,
        )


class TwoStage(ClusterDesign):
    """A subject in proportion to its triples, then a few of them. As published, it uses no rules."""

    def _choose(self) -> Draw:
        starts, members = self._graph.by_subject
        subject, most = self._graph.subject[self._any_triple()], self._plan.spec.design_options.cluster_size
        triples = members[starts[subject] : starts[subject + 1]]
        if len(triples) > most:
            triples = triples[self._random.generator(self._number).choice(len(triples), most, replace=False)]
        draw = self._draw(triples.tolist())
        draw.ig = InferenceGraph(draw.ig.triples)
        return draw


class Weighted(ClusterDesign):
    """A whole inference graph of a fixed partition, in proportion to its triples."""

    def __init__(self, graph: Graph, plan: Plan) -> None:
        super().__init__(graph, plan)
        self._tie: Tie = "source" if graph.population.has_sources else "subject"
        self._joins: Joins = "all" if plan.trust_all_rules else "certain"
        self._blocks = partition(graph, self._tie, self._joins)

    def _choose(self) -> Draw:
        return self._draw(self._blocks.around(self._any_triple()))
