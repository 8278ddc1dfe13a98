"""The accuracy of each of a pair's three parts, and intervals for weighted sums of them."""

import math
from collections.abc import Mapping

import numpy as np

from ....domain.comparisons import FEWEST_DRAWS, ONLY_NEW, ONLY_OLD, SHARED, Figure, Pairing
from ....domain.draws import Draw
from ....domain.inference_graphs import Outcome
from ..estimator import Reading, Stake
from ..stopping.intervals import Interval, at_edge, possible_mean
from ..triples import TripleEstimator

PRIOR_PAIRS = 10
"""The covariance of paired draws is shrunk as if this many more had shown none."""
MOST_CORRELATION = 0.9
"""A few draws can agree perfectly by luck, which would leave no variance at all."""

ByPart = Mapping[int, float]


class PairEstimator:
    def __init__(self, pair: Pairing) -> None:
        self.stakes: list[Stake] = []
        self.pair, self.sizes = pair, pair.sizes()
        self._shares = {own: pair.shares(own) for own in (ONLY_NEW, ONLY_OLD)}
        self._estimators = {part: TripleEstimator(size) for part, size in self.sizes.items()}
        self._readings = dict.fromkeys(self.sizes, Reading(None))
        self._draws = dict.fromkeys(self.sizes, 0)
        self._evidence = dict.fromkeys(self.sizes, 0.0)
        self._pairs, self._products = 0, np.zeros((2, 2))
        """Sums over paired draws of one part's weighted (correct, judged) times the other's."""

    def extend(self, draw: Draw, outcome: Outcome) -> None:
        terms = []
        for portion in draw.by_part():
            estimator = self._estimators[portion.part]
            estimator.extend(portion, outcome)
            self._readings[portion.part] = at_edge(estimator.reading())
            self._draws[portion.part] += portion.weight > 0
            self._evidence[portion.part] += portion.weight
            terms.append([portion.weight * estimator.terms[-1].correct, portion.weight * estimator.terms[-1].judged])
        if len(terms) == 2:
            self._pairs += 1
            self._products += np.outer(terms[0], terms[1])

    def reading(self) -> Reading:
        """Has only the unsure share, of the graph that has more. The figures come from the methods below."""
        return Reading(None, unsure=1 - min(self._judged(ONLY_NEW), self._judged(ONLY_OLD)))

    def draws_to_shrink(self, factor: float) -> float:
        """Never more than a census would take."""
        draws = sum(self._draws.values()) - self._pairs
        to_go = (factor - 1) * draws
        labelled = sum(len(term.draw.units) for estimator in self._estimators.values() for term in estimator.terms)
        return min(to_go, (sum(self.sizes.values()) / max(1, labelled) - 1) * draws)

    @property
    def known(self) -> bool:
        """Every part has been seen, and each graph has a label that people were sure of."""
        return all(self._draws.values()) and self.reading().unsure < 1 - 1e-9

    @property
    def seen_enough(self) -> bool:
        return all(self._draws[part] >= FEWEST_DRAWS or each.complete for part, each in self._estimators.items())

    def accuracy(self, own: int, interval: Interval, noise: float) -> Figure:
        """Of the graph that alone has the part `own`. `noise` is the chance that a label is wrong."""
        mean, slopes, tilts = self._linearised(own)
        return _within(self._figure(mean, slopes, tilts, interval, noise), 0.0, 1.0)

    def difference(self, interval: Interval, noise: float) -> Figure:
        (new, *ours), (old, *theirs) = self._linearised(ONLY_NEW), self._linearised(ONLY_OLD)
        slopes, tilts = (
            {part: one.get(part, 0.0) - other.get(part, 0.0) for part in self.sizes}
            for one, other in zip(ours, theirs, strict=True)
        )
        return _within(self._figure(new - old, slopes, tilts, interval, noise), -1.0, 1.0)

    def right_facts(self, own: int) -> float:
        return sum(self.sizes[part] * self._right(part) for part in self._shares[own])

    def gained_facts(self, interval: Interval, noise: float) -> Figure:
        """The new graph's right facts less the old one's. The shared ones cancel."""
        signed = {part: size if part == ONLY_NEW else -size for part, size in self.sizes.items() if part != SHARED}
        slopes = {part: size * (1 - self._readings[part].unsure) for part, size in signed.items()}
        tilts = {part: size * self._mean(part) for part, size in signed.items()}
        return self._figure(self.right_facts(ONLY_NEW) - self.right_facts(ONLY_OLD), slopes, tilts, interval, noise)

    def _linearised(self, own: int) -> tuple[float, ByPart, ByPart]:
        """A graph's accuracy, and its derivatives by each part's accuracy and by each part's judged share."""
        shares, judged = self._shares[own], self._judged(own)
        mean = sum(share * self._right(part) for part, share in shares.items()) / judged
        slopes = {part: share * (1 - self._readings[part].unsure) / judged for part, share in shares.items()}
        return mean, slopes, {part: share * (self._mean(part) - mean) / judged for part, share in shares.items()}

    def _figure(self, mean: float, slopes: ByPart, tilts: ByPart, interval: Interval, noise: float) -> Figure:
        """Each end adds in squares how far the parts' own intervals reach that way (Zou and Donner, 2008)."""
        z, below, above, variances = interval.z, 0.0, 0.0, {}
        common = 2 * slopes.get(ONLY_NEW, 0.0) * slopes.get(ONLY_OLD, 0.0) * self._covariance()
        for part, slope in slopes.items():
            reading, complete = self._readings[part], self._estimators[part].complete
            if not complete:
                common += tilts[part] ** 2 * reading.unsure * (1 - reading.unsure) / self._evidence[part]
            if reading.mean is None:
                continue
            centre, low, high = interval.bounds(reading, False)
            down, up = sorted((slope * (low - centre), slope * (high - centre)))
            below, above = below + down**2, above + up**2
            common += slope**2 * noise / self.sizes[part]  # what a census would not remove
            variances[part] = slope**2 * reading.variance
        # Student's t for the variance's own error, to first order, with Satterthwaite's degrees of freedom.
        total = sum(variances.values())
        inverse = sum((each / total) ** 2 / max(1, self._draws[part] - 1) for part, each in variances.items() if each)
        widening = 1 + (z**2 + 1) / 4 * inverse
        below, above = (widening * math.sqrt(max(0.0, reach + z**2 * common)) for reach in (below, above))
        return Figure(mean, mean - below, mean + above)

    def _covariance(self) -> float:
        """Of the accuracies of the two parts that are drawn in pairs."""
        if not self._pairs:
            return 0.0
        new, old = self._readings[ONLY_NEW], self._readings[ONLY_OLD]
        if new.mean is None or old.mean is None:
            return 0.0
        judged = self._evidence[ONLY_NEW] * (1 - new.unsure) * self._evidence[ONLY_OLD] * (1 - old.unsure)
        found = float(np.array([1, -new.mean]) @ self._products @ np.array([1, -old.mean])) / judged
        limit = MOST_CORRELATION * math.sqrt(new.variance * old.variance)
        return min(limit, max(-limit, found * self._pairs / (self._pairs + PRIOR_PAIRS)))

    def _judged(self, own: int) -> float:
        return sum(share * (1 - self._readings[part].unsure) for part, share in self._shares[own].items())

    def _mean(self, part: int) -> float:
        return 0.5 if self._readings[part].mean is None else possible_mean(self._readings[part])

    def _right(self, part: int) -> float:
        return self._mean(part) * (1 - self._readings[part].unsure)


def _within(figure: Figure, least: float, most: float) -> Figure:
    return Figure(*(min(most, max(least, end)) for end in (figure.estimate, figure.low, figure.high)))
