"""Completeness: the facts that the graph has over all facts. Each total is a mean of terms unbiased given the past.

docs/methods/measures.md derives it.
"""

from ...domain.draws import Draw
from ...domain.facts import Facts
from ...domain.inference_graphs import Outcome, Verdict
from .estimator import Reading, Stake, unanimous
from .moments import Moments

PRIOR_SLOPE, PRIOR_DRAWS = 0.7, 10.0
"""Until the answers say otherwise, an expected claim stands for this much of a fact: most claims are right."""
HEAVY_TAILS = 1.5
"""Times the size of a surprise: counts have no upper bound, so the largest seen understates it. From simulation."""


class Total:
    """One count, summed over all the sources, with the claims that a stretch was expected to state as a control."""

    def __init__(self) -> None:
        self.known = 0.0
        self._draws = 0
        self._terms = self._controls = self._products = self._squares = 0.0

    def term(self, count: float, weight: float, control: float) -> float:
        """`control` has a mean of zero. Its slope comes from earlier draws alone, so it cannot bias the term."""
        plain = self.known + weight * count
        term = plain - self._slope() * control
        self.known += count
        self._draws += 1
        self._terms += plain
        self._controls += control
        self._products += plain * control
        self._squares += control**2
        return term

    def _slope(self) -> float:
        if not self._squares:
            return PRIOR_SLOPE
        fitted = (self._products - self._terms * self._controls / self._draws) / self._squares
        return max(0.0, (self._draws * fitted + PRIOR_DRAWS * PRIOR_SLOPE) / (self._draws + PRIOR_DRAWS))


class CompletenessEstimator:
    def __init__(self, unsure_as: Verdict = Verdict.UNSURE) -> None:
        """A stretch that people were unsure of is left out, or taken to have the usual number of facts."""
        self.stakes: list[Stake] = []
        """None: a stretch may state any number of facts, so no term has bounds to bet within."""
        self._unsure_as = unsure_as
        self._had, self._facts, self._moments = Total(), Total(), Moments()
        self._draws = self._unsure = 0
        self._latest: Draw | None = None

    def extend(self, draw: Draw, outcome: Outcome) -> None:
        ((_, weight, expected),), (reply,) = draw.units, outcome.replies
        had = facts = 0.0
        if reply is not None:
            listed = Facts.of(reply)
            had, facts = listed.had, listed.had + len(listed.missing)
        elif self._unsure_as is not Verdict.UNSURE:
            facts = max(1.0, self._facts.known / max(1, self._draws))
            had = facts * (self._unsure_as is Verdict.CORRECT)
        self._draws += 1
        self._unsure += reply is None and self._unsure_as is Verdict.UNSURE
        self._latest = draw
        control = weight * expected - draw.baseline
        terms = self._had.term(had, weight, control), self._facts.term(facts, weight, control)
        # Text in which no fact was seen could as well have held one, so every draw can swing by that much.
        self._moments.add(*terms, weight * max(1.0, facts), draw.weight)

    def reading(self) -> Reading:
        had, facts, unsure = self._had.known, self._facts.known, self._unsure / max(1, self._draws)
        if not facts:
            return Reading(None, unsure=unsure)
        if self._latest and self._latest.last:
            return Reading(had / facts, least=had / facts, most=had / facts, unsure=unsure)
        mean, variance, skew, surprise = self._moments.summary()
        agreed = unanimous(had > 0, had < facts)
        return Reading(mean, variance, skew, HEAVY_TAILS * surprise, unsure=unsure, unanimous=agreed)

    def draws_to_shrink(self, factor: float) -> float:
        return (factor - 1) * self._moments.weight / self._latest.weight if self._latest else 0.0
