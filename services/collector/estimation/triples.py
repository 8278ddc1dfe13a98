"""Triple accuracy: a weighted mean of terms that are each unbiased given the past (Des Raj, 1956).

docs/methods/triples.md derives it.
"""

from typing import NamedTuple

from ...domain.draws import Draw
from ...domain.inference_graphs import Outcome, Verdict
from .estimator import Reading, Stake, unanimous
from .moments import Moments

CORRECT, UNSURE = Verdict.CORRECT, Verdict.UNSURE

PREDICTED_SURPRISES = 6.0
"""The variance that a judge's calibration predicts counts for this many observed surprises. Set by simulation."""
DISTRUST = 0.5
"""It counts for only this part of them when it is the lower of the two."""


class Term(NamedTuple):
    draw: Draw
    known: float
    """The part of `correct` that earlier draws had settled. `correct − known` lies within `draw.reach`."""
    correct: float
    """Estimates the share of triples that people would call correct."""
    judged: float
    """Estimates the share of which they would not be unsure."""


class Weighted(NamedTuple):
    verdict: Verdict
    weight: float
    """The share of the graph that this label stands for in the estimate."""
    draw: int
    """The first that scored it."""


class TripleEstimator:
    def __init__(self, triples: int, unsure_as: Verdict = UNSURE) -> None:
        self.terms: list[Term] = []
        self.stakes: list[Stake] = []
        self._size = triples
        self._unsure_as = unsure_as
        self._moments = Moments()
        self._predicted = self._exposure = self._reliance = 0.0
        self._verdicts: dict[int, Verdict] = {}
        self._counts = dict.fromkeys(Verdict, 0)
        self._given = dict(self._counts)
        """The part of the counts that people had beforehand."""

    @property
    def complete(self) -> bool:
        """Every triple has a label."""
        return len(self._verdicts) == self._size

    def extend(self, draw: Draw, outcome: Outcome) -> None:
        counts, verdicts = self._counts, self._verdicts
        recall = 0.0 if draw.replacing else 1 / self._size
        known = counts[CORRECT] * recall
        correct, judged, swing = known + draw.baseline, 1 - counts[UNSURE] * recall, 0.0
        if_sure = judged
        for triple, weight, prediction in draw.units:
            verdict = outcome.triples[triple].verdict
            verdict = self._unsure_as if verdict == UNSURE else verdict
            correct += weight * ((verdict == CORRECT) - prediction)
            judged -= weight * (verdict == UNSURE)
            swing += abs(weight)
            if triple not in verdicts:
                verdicts[triple] = verdict
                counts[verdict] += 1
        if draw.given:
            self._given = dict(counts)
            return
        self.terms.append(Term(draw, known, correct, judged))
        if draw.reach:
            low, high = draw.reach
            worth = draw.weight * min(1.0, high - low) ** 2
            self.stakes.append(Stake(correct, judged, known + low, known + high, if_sure, worth))
        if draw.weight:
            self._moments.add(correct, judged, swing, draw.weight, draw.ceiling)
        if draw.outlook:
            self._predicted += draw.weight**2 * draw.outlook.variance
            self._reliance += draw.weight * draw.outlook.reliance
            self._exposure += draw.outlook.exposure

    def reading(self) -> Reading:
        right, wrong, unsure = self._counts.values()
        size, moments = self._size, self._moments
        left = size - right - wrong - unsure
        unsure_share = (
            min(max(moments.unsure(), unsure / size), (unsure + left) / size) if unsure and moments.weight else 0.0
        )
        any_right, any_wrong = right > self._given[CORRECT], wrong > self._given[Verdict.INCORRECT]
        if not (any_right or any_wrong if left else right + wrong):
            return Reading(None, unsure=unsure_share)
        least, most = right / (size - unsure), (right + left) / (size - unsure)
        if not left:
            return Reading(least, least=least, most=most, unsure=unsure_share)
        reading = Reading(*moments.summary(), least, most, unsure_share, unanimous(any_right, any_wrong))
        return self._steadied(reading) if self._reliance and reading.surprise else reading

    def _steadied(self, reading: Reading) -> Reading:
        """With a good judge the variance rests on a few surprises, and a lucky run of them would end the audit early.

        So it is drawn towards the variance that the judge's calibration predicted for the same draws.
        """
        predicted = self._predicted / (self._moments.weight * (1 - self._moments.unsure())) ** 2
        reliance = self._reliance / self._moments.weight
        trust = reliance * PREDICTED_SURPRISES * (1 if predicted > reading.variance else DISTRUST)
        part = trust / (trust + max(predicted, reading.variance) / reading.surprise)
        variance = reading.variance + part * (predicted - reading.variance)
        return reading._replace(variance=variance, steadiness=part, exposure=self._exposure / reliance)

    def draws_to_shrink(self, factor: float) -> float:
        latest = next(term.draw for term in reversed(self.terms) if term.draw.weight)
        draws = (factor - 1) * self._moments.weight / latest.weight
        drawn = len(self._verdicts) - sum(self._given.values())
        to_census = (self._size - len(self._verdicts)) / max(1.0, drawn / len(self.terms))
        return draws if latest.replacing or not draws else draws * to_census / (draws + to_census)

    def weighted(self) -> dict[int, Weighted]:
        """Each labelled triple's weight. Their sum over a subset estimates that subset's share of the graph.

        A triple counts in the term of the draw that took it, and as known in every later one.
        """
        weights = dict.fromkeys(self._verdicts, 0.0)
        first: dict[int, int] = {}
        later, total = 0.0, self._moments.weight
        for draw, *_ in reversed(self.terms):
            for triple, weight, _ in draw.units:
                weights[triple] += (draw.weight * weight + later / self._size) / total
                first[triple] = draw.key.number
            later += 0.0 if draw.replacing else draw.weight
        census = len(weights) == self._size
        given = weights.keys() - first.keys()
        weights |= dict.fromkeys(given, 1 / self._size)
        first |= dict.fromkeys(given, 0)
        return {
            triple: Weighted(verdict, 1 / self._size if census else weights[triple], first[triple])
            for triple, verdict in self._verdicts.items()
        }
