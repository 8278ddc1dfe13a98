"""The share of entities that have a duplicate. It is a share of units, estimated just as triple accuracy is."""

from ...domain.baselines import Baseline
from ...domain.draws import Draw
from ...domain.inference_graphs import Label, Outcome, Verdict
from ...domain.plans import Plan
from .triples import TripleEstimator


class DuplicatesEstimator(TripleEstimator):
    """An entity with a duplicate takes the place of a correct triple. A re-audit draws afresh."""

    def __init__(self, plan: Plan, baseline: Baseline | None, unsure_as: Verdict) -> None:
        super().__init__(plan.population.entities, unsure_as)

    def extend(self, draw: Draw, outcome: Outcome) -> None:
        (unit,), (reply,) = draw.units, outcome.replies
        verdict = Verdict.UNSURE if reply is None else Verdict.INCORRECT if reply.empty else Verdict.CORRECT
        super().extend(draw, Outcome({unit.triple: Label(verdict)}, {}))
