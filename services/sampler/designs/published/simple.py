"""Simple random sampling without replacement."""

from ....domain.draws import Draw, DrawKey, Unit
from ....domain.inference_graphs import Outcome
from ....domain.plans import Plan
from ...graph import Graph
from ..building import Builder
from ..design import DrawRandomness, depletion_weight


class SimpleRandom:
    def __init__(self, graph: Graph, plan: Plan) -> None:
        self._graph = graph
        self._random = DrawRandomness(plan.seed, "triples")
        self._builder = Builder(graph, plan)
        self._number = 0
        self._swapped: dict[int, int] = {}
        """A Fisher-Yates shuffle of all the triples that stores only the places that differ."""

    def propose(self) -> Draw | None:
        size = self._graph.population.triples
        if self._number == size:
            return None
        place = self._place()
        triple = self._swapped.get(place, place)
        left = (size - self._number) / size
        return Draw(
            DrawKey("triples", self._number),
            self._builder.build([(triple, 0.5)]),
            last=self._number == size - 1,
            units=(Unit(triple, left, 0.0),),
            weight=depletion_weight(left, 1 / size),
            reach=(0.0, left),
        )

    def record(self, draw: Draw) -> None:
        self._swapped[self._place()] = self._swapped.get(self._number, self._number)
        self._number += 1

    def learn(self, draw: Draw, outcome: Outcome | None) -> None:
        """Labels change nothing."""

    def _place(self) -> int:
        left = self._graph.population.triples - self._number
        return self._number + int(self._random.uniforms(self._number)[0] * left)
