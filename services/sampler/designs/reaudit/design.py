"""The design of a re-audit: draw from what was added and deleted, and from the whole graph once that tells more."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from typing import Any

from ....domain.baselines import ADDED, DELETED, JOINT, WHOLE, Baseline, TripleBaseline
from ....domain.draws import Draw, DrawKey, LinkingDraw, Unit
from ....domain.inference_graphs import InferenceGraph, Outcome, Verdict
from ....domain.plans import Measure, Plan
from ....domain.ratio_baselines import RatioBaseline, blend
from ...graph import Graph
from ..design import Design, JudgedDesign, depletion_weight
from ..tags import reseeded
from .subgraph import Subgraph, SubgraphDesign, stored_array

PRIOR_LABELS = 6
"""A part is expected to be as accurate as the earlier labels, as if this many of its own had shown it.

So one error among a part's first labels does not double its draws.
"""

MakeDesign = Callable[[Graph, Plan], Design[Any]]
Preference = Callable[[Mapping[int, float], Mapping[int, float]], list[int]]
"""From each part's evidence and relative variance to the changed parts that are better than the whole, best first."""


def triple_reaudit(graph: Graph, plan: Plan, baseline: Baseline, make: MakeDesign) -> Design[Any]:
    """`make` is the audit's own design. It draws from the whole graph, and from the added triples as a graph."""
    if isinstance(baseline, RatioBaseline):
        return _ratio_reaudit(graph, plan, baseline, make) if baseline.serves(plan) else make(graph, plan)
    triples, plan = baseline.triples, replace(plan, seed=baseline.seed)
    if triples is None:
        return make(graph, plan)
    designs, sizes = {WHOLE: make(graph, replace(plan, seed=reseeded(plan.seed, WHOLE)))}, triples.sizes()
    if ADDED in sizes:
        added = Subgraph(graph, stored_array(graph, triples.added_array, "added"), triples.added_array)
        designs[ADDED] = SubgraphDesign(added, replace(plan, seed=reseeded(plan.seed, ADDED)), make)
    if DELETED in sizes:
        designs[DELETED] = FixedDraws(_deleted_draws(triples))
    if triples.joint:
        designs[JOINT] = FixedDraws(triples.joint.draws)
    return PartsDesign("triples", designs, _neyman(triples), _accuracy(baseline))


def linking_reaudit(graph: Graph, plan: Plan, baseline: Baseline, make: MakeDesign) -> Design[Any]:
    if isinstance(baseline, RatioBaseline):
        return make(graph, replace(plan, seed=baseline.linking_seed))
    design = make(graph, replace(plan, seed=baseline.seed))
    return PartsDesign("linking", {WHOLE: design}) if baseline.links else design


class PartsDesign:
    """Runs a design on each part of a graph, and numbers their draws as one series.

    If the whole is the only part, the first draw is empty. It settles itself, so the audit may end with nothing asked.
    """

    def __init__(
        self, measure: Measure, designs: dict[int, Design[Any]], prefer: Preference | None = None, accuracy: float = 0.5
    ) -> None:
        self.designs = designs
        self._judged = {part: design for part, design in designs.items() if isinstance(design, JudgedDesign)}
        self._measure, self._prefer, self._accuracy = measure, prefer, accuracy
        self._number = 0
        self._own: dict[int, Draw | LinkingDraw] = {}
        """Each draw as its part's design numbered it."""
        self._counts = dict.fromkeys(designs, 0)
        self._evidence = dict.fromkeys(designs, 0.0)
        self._verdicts: dict[int, list[Verdict]] = {}
        self._labelled: defaultdict[int, int] = defaultdict(int)
        self._right: defaultdict[int, int] = defaultdict(int)

    def propose(self) -> Any:
        """A draw of the kind that its parts' designs make, or None."""
        key = DrawKey(self._measure, self._number)
        if len(self.designs) == 1 and not self._number:
            return Draw(key, InferenceGraph(), last=False)
        for part in self._prefer(self._evidence, self._variances()) if self._prefer else ():
            if draw := self.designs[part].propose():
                return replace(draw, key=key, last=False, part=part)
        draw = self.designs[WHOLE].propose()
        return draw and replace(draw, key=key)

    def record(self, draw: Draw | LinkingDraw) -> None:
        self._number += 1
        if isinstance(draw, LinkingDraw) or draw.units:
            own = self._own[draw.key.number] = replace(draw, key=DrawKey(self._measure, self._counts[draw.part]))
            self.designs[draw.part].record(own)
            self._counts[draw.part] += 1
            self._evidence[draw.part] += draw.weight if isinstance(draw, Draw) else 1.0

    def learn(self, draw: Draw | LinkingDraw, outcome: Outcome | None) -> None:
        if draw.key.number not in self._own:
            return
        before = self._verdicts.get(draw.key.number, [])
        after = self._verdicts[draw.key.number] = (
            [label.verdict for label in outcome.triples.values()] if outcome else []
        )
        self._labelled[draw.part] += len(after) - len(before)
        self._right[draw.part] += after.count(Verdict.CORRECT) - before.count(Verdict.CORRECT)
        self.designs[draw.part].learn(self._own[draw.key.number], outcome)

    def unjudged(self, demand: int) -> Iterator[list[int]]:
        """The parts take turns, and share the demand as they have shared the draws."""
        made = max(1, self._number)
        queues = [
            design.unjudged(math.ceil(demand * self._counts[part] / made)) for part, design in self._judged.items()
        ]
        return filter(None, chain.from_iterable(zip_longest(*queues)))

    def replan(self, plan: Plan) -> None:
        for design in self._judged.values():
            design.replan(plan)

    def predict(self, triple: int, probability: float | None) -> None:
        for design in self._judged.values():
            design.predict(triple, probability)

    def _variances(self) -> dict[int, float]:
        """Of a label in each part, over that of an earlier label. Never under 1: a lucky start must not starve it."""
        usual, variances = self._accuracy, {}
        for part in self.designs:
            accuracy = (self._right[part] + PRIOR_LABELS * usual) / (self._labelled[part] + PRIOR_LABELS)
            variances[part] = max(1.0, accuracy * (1 - accuracy) / (usual * (1 - usual)))
        return variances


class FixedDraws:
    """Draws that were fixed when the baseline was made, since the text of their deleted triples had to be kept."""

    def __init__(self, draws: Sequence[Draw]) -> None:
        self._draws = draws
        self._number = 0

    def propose(self) -> Draw | None:
        return self._draws[self._number] if self._number < len(self._draws) else None

    def record(self, draw: Draw) -> None:
        self._number += 1

    def learn(self, draw: Draw, outcome: Outcome | None) -> None:
        """Labels change nothing."""


def _deleted_draws(baseline: TripleBaseline) -> list[Draw]:
    """Simple random ones, without replacement."""
    draws, step = [], 1 / baseline.unlabelled_deleted
    for number, (node, _) in enumerate(baseline.deleted_sample):
        left, key = 1 - number * step, DrawKey("triples", number)
        units = (Unit(node.triple, left, 0.0),)
        draws.append(Draw(key, InferenceGraph((node,)), False, units, weight=depletion_weight(left, step)))
    return draws


def _neyman(baseline: TripleBaseline) -> Preference:
    """A label from the whole graph adds 1 to the evidence. A changed part comes first while its own add more."""
    shares, thrift = baseline.shares(), baseline.joint.thrift if baseline.joint else 1.0

    def prefer(evidence: Mapping[int, float], variances: Mapping[int, float]) -> list[int]:
        if unseen := [part for part in shares if not evidence[part]]:
            return unseen
        updated = baseline.updated_evidence({part: evidence[part] / variances[part] for part in shares})
        gains = {
            part: thrift * (updated * share) ** 2 * variances[part] / (evidence[part] * (evidence[part] + 1))
            for part, share in shares.items()
        }
        return sorted((part for part in gains if gains[part] > 1), key=gains.__getitem__, reverse=True)

    return prefer


def _ratio_reaudit(graph: Graph, plan: Plan, baseline: RatioBaseline, make: MakeDesign) -> Design[Any]:
    """As release 0.1.0 drew: from the added triples until they have their share of the evidence."""
    version, name = len(baseline.audits), baseline.versions_array
    designs = {WHOLE: make(graph, replace(plan, seed=reseeded(plan.seed, version, WHOLE)))}
    share, kept = baseline.added_share(graph.population.triples), baseline.weights()[1]
    if not share:
        return PartsDesign("triples", designs)
    added = Subgraph(graph, stored_array(graph, name, "births") == version, name)
    designs[ADDED] = SubgraphDesign(added, replace(plan, seed=reseeded(plan.seed, version, ADDED)), make)

    def prefer(evidence: Mapping[int, float], variances: Mapping[int, float]) -> list[int]:
        strata = blend(share, kept, evidence[ADDED] / variances[ADDED], 0.0).evidence
        return [ADDED] if strata * share * math.sqrt(variances[ADDED]) >= evidence[ADDED] else []

    return PartsDesign("triples", designs, prefer, _accuracy(baseline))


def _accuracy(baseline: Baseline) -> float:
    """Of the earlier labels, deleted ones included, by Laplace's rule."""
    verdicts = [verdict for _, verdict in baseline.labels]
    if not isinstance(baseline, RatioBaseline) and baseline.triples:
        verdicts += baseline.triples.labelled_deleted.values()
    return (verdicts.count(Verdict.CORRECT) + 1) / (len(verdicts) + 2)
