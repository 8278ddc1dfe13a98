"""The design of a comparison: each part is sampled by its weight in the difference (Neyman)."""

import math
from collections.abc import Iterator
from dataclasses import replace

from ....domain.comparisons import FEWEST_DRAWS, ONLY_NEW, ONLY_OLD, PAIRED, SHARED
from ....domain.draws import Draw, DrawKey
from ....domain.inference_graphs import Outcome
from ....domain.plans import Plan
from ...graph import Graph, Rows
from ..published.simple import SimpleRandom
from ..reaudit.design import MakeDesign, PartsDesign
from ..reaudit.subgraph import Subgraph, SubgraphDesign
from ..tags import reseeded
from .paired import PairedDraws

LEAST_SHARED = 0.08
"""Of all the weight. Shared claims may have none in the difference, but each graph's own accuracy needs some."""
MINOR = 0.15
"""A part with under this share of the weight gets too few labels for a design to learn from, and is drawn at random."""
LEAST_OVERLAP = 0.25
"""Sources that would be paired less often save less than the `auto` design's predictions do."""
IN_STEP = 0.5
"""The other graph joins a paired draw if its label would be worth this part of the first graph's."""


class ComparisonDesign:
    """Sources are paired unless a judge steers the draws, whose verdicts already say which sources are hard."""

    def __init__(self, graph: Graph, plan: Plan, make: MakeDesign) -> None:
        """`make` is the audit's own design, which draws from one part as if that were a graph."""
        assert plan.population.pair
        assert graph.origins
        parts, self._sizes = graph.origins.parts(), plan.population.pair.sizes()
        self._weights = {part: abs(weight) for part, weight in plan.population.pair.weights().items()}
        if SHARED in self._weights:
            self._weights[SHARED] = max(self._weights[SHARED], LEAST_SHARED * sum(self._weights.values())) or 1.0
        self._paired = None
        if plan.spec.design == "auto" and not plan.spec.judge and {ONLY_NEW, ONLY_OLD} <= self._sizes.keys():
            paired = PairedDraws(graph, plan, parts)
            self._paired = paired if paired.overlap >= LEAST_OVERLAP else None
        self._designs = {
            part: SubgraphDesign(
                _subgraph(graph, parts, part),
                self._plan_of(part, plan),
                make if self._weights[part] >= MINOR * sum(self._weights.values()) else SimpleRandom,
            )
            for part in self._sizes
            if part == SHARED or not self._paired
        }
        self._apart = PartsDesign("triples", dict(self._designs))
        self._number = 0
        self._open = dict(self._sizes)
        self._draws = dict.fromkeys(self._sizes, 0)
        self._evidence = dict.fromkeys(self._sizes, 0.0)

    def propose(self) -> Draw | None:
        gains = {part: self._gain(part) for part, left in self._open.items() if left}
        if not gains:
            return None
        key, best = DrawKey("triples", self._number), max(gains, key=gains.__getitem__)
        if self._paired and best != SHARED:
            least = IN_STEP * gains[best]
            draw = self._paired.propose(key, [part for part in gains if part != SHARED and gains[part] >= least])
        elif own := self._designs[best].propose():
            draw = replace(own, key=key, part=best)
        else:
            return None
        return replace(draw, last=len(draw.units) == sum(self._open.values()))

    def record(self, draw: Draw) -> None:
        self._number += 1
        for portion in draw.by_part():
            self._open[portion.part] -= len(portion.units)
            self._draws[portion.part] += portion.weight > 0
            self._evidence[portion.part] += portion.weight
            if self._paired and draw.part == PAIRED:
                self._paired.record(portion)
        if draw.part != PAIRED:
            self._apart.record(draw)

    def learn(self, draw: Draw, outcome: Outcome | None) -> None:
        if self._paired and draw.part == PAIRED:
            for portion in draw.by_part():
                self._paired.learn(portion, outcome)
        else:
            self._apart.learn(draw, outcome)

    def unjudged(self, demand: int) -> Iterator[list[int]]:
        return self._apart.unjudged(demand)

    def replan(self, plan: Plan) -> None:
        for part, design in self._designs.items():
            design.replan(self._plan_of(part, plan))

    def predict(self, triple: int, probability: float | None) -> None:
        self._apart.predict(triple, probability)

    def _gain(self, part: int) -> float:
        """By how much one more label lowers the variance. Parts that lack their fewest draws take turns first."""
        if self._draws[part] < FEWEST_DRAWS:
            return 1e6 / (1 + self._draws[part])
        return self._weights[part] ** 2 / (self._evidence[part] * (self._evidence[part] + 1))

    def _plan_of(self, part: int, plan: Plan) -> Plan:
        """Its margin gives the part its share of the verdicts that the audit may have."""
        weight, total = self._weights[part], sum(self._weights.values())
        margin = plan.spec.margin * math.sqrt(total / weight)
        spec = plan.spec.model_copy(update={"margin": margin})
        return replace(plan, spec=spec, seed=reseeded(plan.seed, part))


def _subgraph(graph: Graph, parts: Rows, part: int) -> Subgraph:
    name = f"part-1-{part}"
    return Subgraph(graph, graph.derived(name, lambda: {"chosen": parts == part})["chosen"], name)
