"""The design of a re-audit: draw from what was added, and from the whole graph once that is the better buy."""

import math
from collections.abc import Callable
from dataclasses import replace

from ....domain.baselines import ADDED, WHOLE, Inheritance, blend
from ....domain.draws import Draw, DrawKey
from ....domain.inference_graphs import InferenceGraph, Outcome, Verdict
from ....domain.plans import Plan
from ...graph import Graph
from ..design import Design
from ..tags import reseeded
from .baseline import births
from .subgraph import Subgraph

PRIOR_LABELS = 6
"""The added triples are expected to be as accurate as the kept ones, as if this many labels had shown it."""


class Renewal:
    """Runs the audit's own design twice, once on each part, and numbers their draws as one series."""

    def __init__(
        self, graph: Graph, plan: Plan, inheritance: Inheritance, make: Callable[[Graph, Plan], Design]
    ) -> None:
        age = len(inheritance.generations)
        self._designs = {WHOLE: make(graph, replace(plan, seed=reseeded(plan.seed, age, WHOLE)))}
        self._share = inheritance.added_share(graph.population.triples)
        if self._share:
            self._added = Subgraph(graph, births(graph, inheritance) == age, inheritance.births)
            part = replace(plan, seed=reseeded(plan.seed, age, ADDED), population=self._added.graph.population)
            self._designs[ADDED] = make(self._added.graph, part)
        self._inherited = inheritance.weights()[1]
        verdicts = [verdict for _, verdict in inheritance.labels]
        self._kept_accuracy = (verdicts.count(Verdict.CORRECT) + 1) / (len(verdicts) + 2)
        self._number = 0
        self._own: dict[int, Draw] = {}
        """Each draw as its part's design knows it."""
        self._counts = dict.fromkeys((WHOLE, ADDED), 0)
        self._added_evidence = 0.0
        self._verdicts: dict[int, list[Verdict]] = {}
        self._labelled = self._right = 0

    def propose(self) -> Draw | None:
        key = DrawKey("triples", self._number)
        if not self._share and not self._number:
            return Draw(key, InferenceGraph(), last=False)  # settles itself, and so lets the audit end unasked
        if self._share and self._prefers_added() and (draw := self._designs[ADDED].propose()):
            return replace(self._added.outward(draw), key=key, last=False, part=ADDED)
        draw = self._designs[WHOLE].propose()
        return draw and replace(draw, key=key)

    def record(self, draw: Draw) -> None:
        self._number += 1
        if not draw.units:
            return
        own = self._added.inward(draw) if draw.part == ADDED else draw
        own = self._own[draw.key.number] = replace(own, key=DrawKey("triples", self._counts[draw.part]))
        self._designs[draw.part].record(own)
        self._counts[draw.part] += 1
        self._added_evidence += draw.weight * (draw.part == ADDED)

    def learn(self, draw: Draw, outcome: Outcome | None) -> None:
        if not draw.units:
            return
        if draw.part == ADDED:
            before = self._verdicts.pop(draw.key.number, [])
            after = self._verdicts[draw.key.number] = (
                [label.verdict for label in outcome.triples.values()] if outcome else []
            )
            self._labelled += len(after) - len(before)
            self._right += after.count(Verdict.CORRECT) - before.count(Verdict.CORRECT)
            outcome = outcome and self._added.inward_outcome(outcome)
        self._designs[draw.part].learn(self._own[draw.key.number], outcome)

    def _prefers_added(self) -> bool:
        """Neyman allocation, but never less than in proportion: a part must not be starved for its lucky start."""
        if not self._added_evidence:
            return True
        kept = self._kept_accuracy
        added = (self._right + PRIOR_LABELS * kept) / (self._labelled + PRIOR_LABELS)
        noisier = max(1.0, added * (1 - added) / (kept * (1 - kept)))
        strata = blend(self._share, self._inherited, self._added_evidence / noisier, 0.0).evidence
        return strata * self._share * math.sqrt(noisier) >= self._added_evidence
