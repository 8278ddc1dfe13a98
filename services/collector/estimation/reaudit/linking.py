"""Linking accuracy in a re-audit: the earlier estimate, with the most that the edit can have moved it, and fresh draws.

That bound holds for any edit, and counts as a bias: its square is added to the variance.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ....domain.baselines import LinkSample
from ....domain.inference_graphs import Outcome, Verdict
from ..estimator import Difference, Reading
from ..linking.estimator import LinkingEstimator
from ..stopping.intervals import at_edge, possible_mean
from .sums import LEAST_JUDGED, Addend, difference, weighted_sum


class Carried(NamedTuple):
    """An estimate that may rest on earlier versions of the graph."""

    reading: Reading
    """Its variance leaves out the bias."""
    draws: float
    """The fresh draws that would be as precise; infinite if it is exact."""
    bias: float
    """The most that the versions' differences can add to its error."""


class LinkingReauditEstimator(LinkingEstimator):
    def __init__(
        self, linked_mentions: int, samples: Sequence[LinkSample], unsure_as: Verdict = Verdict.UNSURE
    ) -> None:
        super().__init__(linked_mentions, unsure_as, wide=False)
        self._changed = samples[-1].changed
        self._earlier = self._carried = Carried(Reading(None), 0.0, 0.0)
        for sample in samples:
            own = LinkingEstimator(sample.linked_mentions, unsure_as, wide=False)
            for draw in sample.draws:
                own.extend(draw, Outcome({}, sample.groups))
            self._earlier = _joined(self._carried, own.reading(), len(sample.draws))
            self._carried = _after_edit(self._earlier, sample.changed)

    def reading(self) -> Reading:
        reading, _, bias = _joined(self._carried, super().reading(), self._draws)
        return reading._replace(variance=reading.variance + bias**2)

    def draws_to_shrink(self, factor: float) -> float:
        draws = self._draws + _worth(self._carried)
        if math.isinf(draws):
            return 0.0
        return super().draws_to_shrink(1 + (factor - 1) * draws / self._draws) if self._draws else (factor - 1) * draws

    def difference(self) -> Difference | None:
        """This estimate less the earlier one."""
        own, old = super().reading(), self._earlier.reading
        new = _joined(self._carried, own, self._draws).reading
        if new.mean is None or old.mean is None:
            return None
        earlier, fresh = _addends(self._carried, own, self._draws)
        found = difference(earlier, [fresh], possible_mean(at_edge(old)), possible_mean(at_edge(new)), self._changed)
        bias = earlier.weight * (self._carried.bias - self._earlier.bias) + fresh.weight * self._earlier.bias
        return found._replace(variance=found.variance + bias**2)


def _after_edit(estimate: Carried, changed: float) -> Carried:
    reading = estimate.reading
    moved = min(1.0, changed / max(LEAST_JUDGED, 1 - reading.unsure))
    reading = reading._replace(least=max(0.0, reading.least - moved), most=min(1.0, reading.most + moved))
    return Carried(reading, estimate.draws, estimate.bias + moved)


def _worth(estimate: Carried) -> float:
    """The fresh draws that would have the same mean square error."""
    reading, draws, bias = estimate
    if reading.mean is None or not bias:
        return 0.0 if reading.mean is None else draws
    of_one_draw = 0.25 if math.isinf(draws) else (reading.variance + reading.surprise) * draws  # at most, if unknown
    return 1 / (1 / draws + bias**2 / of_one_draw)


def _addends(carried: Carried, own: Reading, draws: int) -> tuple[Addend, Addend]:
    fresh, worth = (math.inf if own.least == own.most else draws), _worth(carried)
    share = 0.0 if math.isinf(fresh) or not worth else 1 / (1 + fresh / worth)
    return Addend(share, carried.reading, carried.draws), Addend(1 - share if draws else 0.0, own, fresh)


def _joined(carried: Carried, own: Reading, draws: int) -> Carried:
    earlier, fresh = addends = _addends(carried, own, draws)
    reading = weighted_sum(addends)
    if earlier.weight and fresh.weight:
        depth = sum(addend.weight * addend.reading.depth for addend in addends)
        reading = reading._replace(least=own.least, most=own.most, depth=depth)
    variance = sum(addend.weight**2 / addend.evidence for addend in addends if addend.weight)
    return Carried(reading, 1 / variance if variance else math.inf, earlier.weight * carried.bias)
