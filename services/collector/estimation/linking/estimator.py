"""Linking accuracy: each entity's share of right pairs, averaged by its share of the measure."""

import math
from collections.abc import Iterable
from typing import Self

import numpy as np

from ....domain.draws import LinkingDraw
from ....domain.inference_graphs import Outcome, Verdict
from ....domain.visits import Visit
from ..estimator import Reading, Stake, unanimous
from ..moments import Moments
from .purity import Purity
from .two_stage import Fit, Sample, summary, two_stage


class LinkingEstimator:
    def __init__(self, linked_mentions: int, unsure_as: Verdict = Verdict.UNSURE, wide: bool = True) -> None:
        """`wide` is as in `two_stage`. Audits stored by release 0.1.0 keep it."""
        self._wide = wide
        self.entities: dict[int, Purity] = {}
        self.stakes: list[Stake] = []
        self._moments = Moments()
        self._linked = linked_mentions
        self._unsure_as = unsure_as
        self._placed = self._draws = 0
        self._proven = np.zeros(3)
        """The shares of the measure that are known to be right, judged and read."""
        self._rows: dict[int, int] = {}
        self._table = np.empty((0, 0))
        self._latest = Visit(0, 0, 0.0)

    @classmethod
    def replay(
        cls,
        linked_mentions: int,
        draws: Iterable[LinkingDraw],
        groups: dict[int, int],
        unsure_as: Verdict = Verdict.UNSURE,
    ) -> Self:
        estimator, outcome = cls(linked_mentions, unsure_as), Outcome({}, groups)
        for draw in draws:
            estimator.extend(draw, outcome)
        return estimator

    def extend(self, draw: LinkingDraw, outcome: Outcome) -> None:
        visit = self._latest = draw.visit
        purity = self.entities.setdefault(visit.entity, Purity(self._unsure_as))
        self._draws += 1
        self._count(visit, purity, -1)
        _place(draw, outcome, purity)
        self._count(visit, purity, +1)
        if visit.level is None:
            own = _place(draw, outcome, Purity(self._unsure_as))
            right, judged, safe = own.right / own.pairs, own.judged / own.pairs, 1 - visit.at_stake
            self._moments.add(right, judged, swing=1.0, weight=1.0)
            self.stakes.append(Stake(safe + visit.at_stake * right, safe + visit.at_stake * judged, least=safe))
        else:
            self._store(visit.entity, (*summary(visit, purity), *visit.predictors))

    def reading(self) -> Reading:
        right, judged, read = self._proven.tolist()
        complete = self._placed == self._linked
        if not any(purity.judged for purity in self.entities.values()):
            return Reading(None, unsure=float(bool(self._draws)))
        left = 0.0 if complete else max(0.0, 1 - read)
        least, most = min(1.0, max(0.0, right / (judged + left))), min(1.0, max(0.0, (right + left) / (judged + left)))
        unsure = depth = 0.0
        mean: float | None
        if complete:
            mean, variance, skew, surprise = least, 0.0, 0.0, 0.0
        elif self._latest.level is None:
            (mean, variance, skew, surprise), unsure = self._moments.summary(), self._moments.unsure()
        else:
            fitted = self._fit().reading
            (mean, variance, skew, surprise), unsure, depth = fitted[:4], fitted.unsure, fitted.depth
        unsure = min(max(unsure, read - judged), read - judged + left) if read - judged > 1e-12 else 0.0
        purities = self.entities.values()
        agreed = unanimous(any(p.right for p in purities), any(p.right < p.judged for p in purities))
        reading = Reading(mean, variance, skew, surprise, least, most, unsure, agreed, depth=depth)
        return _rescaled(reading, self._latest.at_stake)

    def draws_to_shrink(self, factor: float) -> float:
        draws, to_census = (factor - 1) * self._draws, (self._linked / self._placed - 1) * self._draws
        return draws * to_census / (draws + to_census) if draws else 0.0

    def _fit(self) -> Fit:
        table, columns = self._table[: len(self._rows)], len(Sample._fields)
        unread = 1 - self._placed / self._linked
        return two_stage(Sample(*table.T[:columns]), table[:, columns:], self._latest.level or 0.0, unread, self._wide)

    def _count(self, visit: Visit, purity: Purity, sign: int) -> None:
        self._placed += sign * len(purity.groups)
        self._proven += np.multiply((purity.right, purity.judged, purity.pairs), sign * _pair_share(visit))

    def _store(self, entity: int, values: tuple[float, ...]) -> None:
        row = self._rows.setdefault(entity, len(self._rows))
        if row == len(self._table):
            self._table = np.resize(self._table, (2 * row + 256, len(values)))
        self._table[row] = values


def _place(draw: LinkingDraw, outcome: Outcome, purity: Purity) -> Purity:
    for node in draw.ig.mentions:
        purity.place(node.mention, outcome.groups[node.mention])
    return purity


def _pair_share(visit: Visit) -> float:
    return visit.share / math.comb(visit.size, 2)


def _rescaled(reading: Reading, at_stake: float) -> Reading:
    """Add the part of the measure that cannot be wrong."""
    if at_stake == 1 or reading.mean is None:
        return reading
    unsure = at_stake * reading.unsure
    scale = (at_stake - unsure) / (1 - unsure)
    mean, least, most = (1 - scale * (1 - value) for value in (reading.mean, reading.least, reading.most))
    variance, surprise = reading.variance * scale**2, reading.surprise * scale**2
    return Reading(
        mean, variance, reading.skew * scale, surprise, least, most, unsure, reading.unanimous, depth=reading.depth
    )
