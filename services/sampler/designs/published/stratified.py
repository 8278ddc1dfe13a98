"""Self-adjusting stratified sampling: section 4 of Qi et al.

Each draw first picks a stratum at random, at Neyman's rates, and subtracts that stratum's mean so far. That has the
variance of equation 2, and stays unbiased however the strata have been merged in between.
"""

import math
from bisect import bisect_right
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....domain.draws import Draw
from ....domain.inference_graphs import Outcome, Verdict
from ....domain.plans import Plan
from ...graph import Graph
from ..auto.blocks import Blocks
from .clusters import Weighted

REVIEW_EVERY = 10
"""Completed draws between two attempts to adjust the strata. With fewer, merges would follow noise."""


class Stratum(NamedTuple):
    """A run of the triples in order of their inference graphs' confidence, and the accuracies drawn from it."""

    first: int
    size: int
    draws: int = 0
    total: float = 0.0
    squares: float = 0.0

    @property
    def mean(self) -> float:
        """With half a wrong and half a right draw added, so that no stratum ever looks certain."""
        return (self.total + 0.5) / (self.draws + 1)

    @property
    def variance(self) -> float:
        return (self.squares + 0.5) / (self.draws + 1) - self.mean**2

    @property
    def error(self) -> float:
        """Its part of the squared margin of error, up to a constant."""
        return self.size**2 * self.variance / (self.draws + 1)

    def merged(self, upper: "Stratum") -> "Stratum":
        sums = self.draws + upper.draws, self.total + upper.total, self.squares + upper.squares
        return Stratum(self.first, self.size + upper.size, *sums)

    def including(self, accuracy: float) -> "Stratum":
        return Stratum(self.first, self.size, self.draws + 1, self.total + accuracy, self.squares + accuracy**2)


class Stratified(Weighted):
    def __init__(self, graph: Graph, plan: Plan) -> None:
        super().__init__(graph, plan)
        ranked = graph.derived(f"medians-1-{self._tie}-{self._joins}", lambda: _rank(graph, self._blocks))
        self._median, self._order, self._sorted = ranked["median"], ranked["order"], ranked["sorted"]
        count = plan.spec.design_options.strata
        firsts = sorted({*self._sorted.searchsorted(np.arange(count, dtype=np.float32) / count).tolist()})
        ends = [*firsts[1:], len(self._order)]
        self.strata = [Stratum(first, end - first) for first, end in zip(firsts, ends, strict=True) if end > first]
        self._read: set[int] = set()
        self._failures = 0

    def learn(self, draw: Draw, outcome: Outcome | None) -> None:
        """A draw is counted once. If it is corrected later the strata are a little less apt, and no less valid."""
        super().learn(draw, outcome)
        if outcome and draw.key.number not in self._read:
            place = int(self._sorted.searchsorted(self._median[self._blocks.block[draw.units[0].triple]]))
            correct = sum(outcome.triples[unit.triple].verdict == Verdict.CORRECT for unit in draw.units)
            at = bisect_right([stratum.first for stratum in self.strata], place) - 1
            self.strata[at] = self.strata[at].including(correct / len(draw.units))
            self._read.add(draw.key.number)
            if len(self._read) % REVIEW_EVERY == 0:
                self._adjust()

    def _choose(self) -> Draw:
        strata, size = self.strata, len(self._order)
        spreads = [math.sqrt(stratum.variance) for stratum in strata]
        rates = list(accumulate(stratum.size * spread for stratum, spread in zip(strata, spreads, strict=True)))
        weights = [rates[-1] / (size * spread) for spread in spreads]
        within, among, *_ = self._random.uniforms(self._number)
        at = bisect_right(rates, among * rates[-1], hi=len(rates) - 1)
        triple = self._order.item(strata[at].first + int(within * strata[at].size))
        draw = self._draw(self._blocks.around(triple), weights[at], strata[at].mean)
        draw.baseline = sum(stratum.size * stratum.mean for stratum in strata) / size
        draw.reach = (
            draw.baseline - max(weight * stratum.mean for stratum, weight in zip(strata, weights, strict=True)),
            draw.baseline + max(weight * (1 - stratum.mean) for stratum, weight in zip(strata, weights, strict=True)),
        )
        return draw

    def _adjust(self) -> None:
        """Merge the two neighbours that lower the margin of error most, until the strata are stable."""
        strata, options = self.strata, self._plan.spec.design_options
        if self._failures > options.patience or len(strata) <= options.fewest_strata:
            return
        gain, at = max(
            (strata[at].error + strata[at + 1].error - strata[at].merged(strata[at + 1]).error, at)
            for at in range(len(strata) - 1)
        )
        if gain > 0:
            strata[at : at + 2] = [strata[at].merged(strata[at + 1])]
        else:
            self._failures += 1


def _rank(graph: Graph, blocks: Blocks) -> dict[str, NDArray[Any]]:
    """Each block's median confidence, and the triples in that order. Scores beyond [0, 1] are scaled into it."""
    score = graph.scores[0].astype(np.float64) if len(graph.scores) else np.zeros(graph.population.triples)
    known = score[np.isfinite(score)]
    low, high = (known.min(), known.max()) if len(known) else (0.0, 1.0)
    if low < 0 or high > 1:
        score = (score - low) / ((high - low) or 1)
    within = np.sort(2.0 * blocks.block + np.nan_to_num(score, nan=0.5).clip(0, 1)) % 2
    middles = blocks.starts[:-1].astype(np.int64) + blocks.starts[1:]
    median = ((within[(middles - 1) // 2] + within[middles // 2]) / 2).astype(np.float32)
    order = np.argsort(median[blocks.block], kind="stable").astype(np.int32)
    return {"median": median, "order": order, "sorted": median[blocks.block[order]]}
