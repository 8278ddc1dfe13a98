"""Algorithm 1 of Ojha and Talukdar, as a design that issues one triple at a time."""

import numpy as np
from numpy.typing import NDArray

from ....domain.draws import DrawKey, Inferred, InferredDraw
from ....domain.errors import TooLarge
from ....domain.inference_graphs import InferenceGraph, Outcome, Verdict
from ....domain.plans import Plan
from ...graph import Graph
from ..building import Builder
from ..design import DrawRandomness
from .control import LazyGreedy
from .coupling import Coupling, couple
from .soft_logic import UNKNOWN, SoftLogic

MAX_TRIPLES = 100_000
MAX_INSTANCES = 2_000_000
"""Each choice looks at the whole graph, and an annotator waits for it. These bound that wait."""
INFERENCE_LABELS = 50
"""Against the seed set, the inferred share of correct triples counts for this many random labels.

That is the default size of the seed set, so the two weigh the same: one is biased and the other is noisy.
"""


class KGEval:
    """Asks a random seed set, then chooses greedily, until every triple has been asked or is inferable."""

    def __init__(self, graph: Graph, plan: Plan, coupling: Coupling | None = None) -> None:
        size, instances = graph.population.triples, len(graph.grounding.rule)
        if size > MAX_TRIPLES or instances > MAX_INSTANCES:
            raise TooLarge(
                f"The kgeval design works on the whole graph, and takes at most {MAX_TRIPLES:,} triples and"
                f" {MAX_INSTANCES:,} rule instances. This graph has {size:,} and {instances:,}: use the auto design."
            )
        self._graph, self._plan = graph, plan
        self._coupling = coupling or couple(
            graph.grounding, _within_one_source(graph) if plan.question == "supported" else None
        )
        self._seeds = (
            DrawRandomness(plan.seed, "triples").generator(0).permutation(size)[: plan.spec.design_options.seed_set]
        )
        self._asked: list[int] = []
        self._verdicts: dict[int, Verdict] = {}
        """By place in `_asked`."""
        self._places: dict[int, int] = {}
        """Of each draw's triple. A closing draw has none, and a correction after it brings more draws."""
        self._draws = 0
        self._closed = False
        self._start_over()

    def propose(self) -> InferredDraw | None:
        number = len(self._asked)
        if self._closed or len(self._verdicts) < number:
            return None
        self._catch_up()
        key, graph = DrawKey("triples", self._draws), self._graph
        unknown = ~self.logic.labelled
        unknown[self._asked] = False
        if not unknown.any():
            return InferredDraw(key, InferenceGraph(), last=True, inferred=self._inferred())
        triple = int(self._seeds[number]) if number < len(self._seeds) else self.choose(np.flatnonzero(unknown))
        node = Builder(graph, self._plan).node(triple, self._chance())
        return InferredDraw(key, InferenceGraph((node,)), last=False, inferred=self._inferred())

    def record(self, draw: InferredDraw) -> None:
        for node in draw.ig.triples:
            self._places[draw.key.number] = len(self._asked)
            self._asked.append(node.triple)
        self._draws += 1
        self._closed = draw.last

    def learn(self, draw: InferredDraw, outcome: Outcome | None) -> None:
        if draw.last:
            return
        number = self._places[draw.key.number]
        before = self._verdicts.pop(number, None)
        if outcome is not None:
            self._verdicts[number] = outcome.triples[draw.ig.triples[0].triple].verdict
        if before is not None and self._verdicts.get(number) != before:
            self._closed = False
            if number < self._taken:
                self._start_over()

    def observe(self, answers: dict[int, bool]) -> None:
        """The inference mechanism."""
        self.logic.observe(answers)

    def choose(self, candidates: NDArray[np.intp]) -> int:
        """The control mechanism."""
        subject, costs = self._graph.subject, self._plan.costs
        unpaid = ~np.isin(subject[candidates], subject[self._asked])
        return self._control.choose(candidates, costs.triple + costs.subject * unpaid, self._chance())

    def _start_over(self) -> None:
        self.logic = SoftLogic(self._coupling, self._plan.spec.design_options.inferable)
        self._control = LazyGreedy(self.logic)
        self._taken = 0
        """How many answers the soft logic has been given."""

    def _catch_up(self) -> None:
        """The seed set is observed as one, so that its answers weigh against each other; the rest in their order."""
        while (end := max(self._taken + 1, len(self._seeds))) <= len(self._asked):
            self.observe(self._answers(self._taken, end))
            self._taken = end

    def _answers(self, start: int, end: int) -> dict[int, bool]:
        """Of those draws, by triple. An unsure answer is no evidence, though its triple may yet be inferred."""
        return {
            self._asked[number]: self._verdicts[number] == Verdict.CORRECT
            for number in range(start, end)
            if self._verdicts[number] != Verdict.UNSURE
        }

    def _chance(self) -> float:
        verdicts = list(self._verdicts.values())
        correct, wrong = verdicts.count(Verdict.CORRECT), verdicts.count(Verdict.INCORRECT)
        return (correct + 1) / (correct + wrong + 2)

    def masses(self) -> tuple[NDArray[np.bool_], NDArray[np.float64]]:
        """Which triples have a label, and how much each counts as correct."""
        labelled, mass = self.logic.labelled.copy(), (self.logic.soft > UNKNOWN).astype(np.float64)
        inferred = labelled.copy()
        for triple, answer in self._answers(0, len(self._asked)).items():
            labelled[triple], inferred[triple], mass[triple] = True, False, answer
        if inferred.any():
            mass[inferred] = self.normalise(mass[inferred], float(mass[labelled].mean()))
        return labelled, mass

    def normalise(self, inferred: NDArray[np.float64], overall: float) -> NDArray[np.float64]:
        """Class mass normalisation (Zhu et al., 2003): inference favours the commoner label, and the seed set does not.

        The inferred labels' mean moves part of the way by which the seed set's differs from the `overall` one.
        """
        seeds = self._answers(0, min(len(self._seeds), len(self._asked))).values()
        share = float(inferred.mean())
        target = min(1.0, max(0.0, share + (sum(seeds) - len(seeds) * overall) / (len(seeds) + INFERENCE_LABELS)))
        if target > share:
            return 1 - (1 - inferred) * (1 - target) / (1 - share)
        return inferred * target / share if share else inferred

    def _inferred(self) -> Inferred | None:
        labelled, correct = self.masses()
        if not labelled.any():
            return None
        predicate, correct = self._graph.predicate[labelled], correct[labelled]
        sizes = np.bincount(predicate)
        macro = np.mean(np.bincount(predicate, correct)[sizes > 0] / sizes[sizes > 0])
        return Inferred(float(correct.mean()), float(macro), float(labelled.mean()))


def _within_one_source(graph: Graph) -> NDArray[np.bool_]:
    """`Graph.within_one_source` for every instance at once."""
    grounding, numbers = graph.grounding, {frozenset[int](): 0}
    cited = [numbers.setdefault(frozenset(graph.sources(row)), len(numbers)) for row in range(graph.population.triples)]
    of_literals, starts = np.array(cited)[grounding.literal_triple], grounding.literal_starts[:-1]
    least = np.minimum.reduceat(of_literals, starts)
    return np.asarray((least > 0) & (least == np.maximum.reduceat(of_literals, starts)))
