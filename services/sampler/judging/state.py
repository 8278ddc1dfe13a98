"""One audit's judge, as its journal has it: the verdicts so far, and which claims to judge next."""

import math
from collections.abc import Collection, Iterator
from itertools import islice
from statistics import NormalDist
from typing import Literal

import numpy as np

from ...domain.estimates import Decision
from ...domain.judging import ACCEPTS, Acceptance, JudgeStatus, Opinion, Usage
from ...domain.messages import Event
from ...domain.plans import Plan
from ..designs.auto.judged_sample import allowance, opinion_sample_size
from ..designs.design import JudgedDesign
from ..graph import Graph

DESIGN_TURNS = 6
"""Groups of claims judged for the draws, for each one judged for the judge's own estimate."""
LEAST_ANSWERED = 0.5
"""An opinion decides nothing unless the judge gave a verdict on this part of its sample."""


Halt = Literal["capped", "unreachable"]


class Judged(Event):
    """Calls to the judge have ended, well or badly."""

    topic: Literal["judged"] = "judged"
    opinions: dict[int, Opinion]
    usage: Usage = Usage()
    problem: str | None = None
    halted: Halt | None = None


class Judging:
    def __init__(self, graph: Graph, plan: Plan, design: JudgedDesign) -> None:
        self._graph, self._plan, self._design = graph, plan, design
        self.opinions: dict[int, Opinion] = {}
        self.drawn: set[int] = set()
        self.usage = Usage()
        self.halted: Halt | None = None
        self._problem: str | None = None
        self._accepted = self._answered = 0
        self._sample = _lowest_hashes(graph, opinion_sample_size(plan))

    @property
    def troubled(self) -> bool:
        return bool(self.halted or self._problem)

    def apply(self, event: Judged) -> None:
        self.usage += event.usage
        self._problem, self.halted = event.problem or self._problem, event.halted
        for triple, opinion in event.opinions.items():
            if triple not in self.opinions:
                self.opinions[triple] = opinion
                self._design.predict(triple, opinion.probability)
                self._answered += opinion.probability is not None
                self._accepted += (opinion.probability or 0) >= ACCEPTS

    def replan(self, plan: Plan) -> None:
        self._plan, self.halted = plan, None
        self._sample = _lowest_hashes(self._graph, opinion_sample_size(plan))
        self._design.replan(plan)

    def wanted(self, demand: int, busy: Collection[int] = ()) -> list[int]:
        """The claims to judge, most urgent first. `demand` is in draws, and `busy` are being judged already."""
        fresh = (triple for triple in self._in_order(demand) if triple not in self.opinions and triple not in busy)
        return list(dict.fromkeys(fresh))[: max(0, allowance(self._plan) - len(self.opinions) - len(busy))]

    def status(self, demand: int) -> JudgeStatus:
        assert self._plan.spec.judge
        pending, accepts = len(self.wanted(demand)), self._acceptance()
        return JudgeStatus(
            model=self._plan.spec.judge.model,
            state=(self.halted or "working") if pending else "ahead",
            judged=self._answered,
            pending=pending,
            without_verdict=len(self.opinions) - self._answered,
            usage=self.usage,
            problem=self._problem,
            accepts=accepts,
            decision=self._decision(accepts),
        )

    def _in_order(self, demand: int) -> Iterator[int]:
        own = (triple for triple in self._sample if triple not in self.opinions)
        for turn, group in enumerate(() if self._plan.spec.unattended else self._design.unjudged(demand), 1):
            yield from group
            yield from islice(own, turn % DESIGN_TURNS == 0)
        yield from own

    def _acceptance(self) -> Acceptance | None:
        """Wilson's interval, with the finite-population correction."""
        size = self._plan.population.triples
        if len(self.opinions) == size:
            share = self._accepted / max(1, self._answered)
            return Acceptance(share, share, share, self._answered) if self._answered else None
        chances = [opinion.probability for triple in self._sample if (opinion := self.opinions.get(triple))]
        accepted = [chance >= ACCEPTS for chance in chances if chance is not None]
        if not (count := len(accepted)):
            return None
        share = sum(accepted) / count
        step = NormalDist().inv_cdf((1 + self._plan.spec.confidence) / 2) ** 2 / count * (1 - count / size)
        centre, half = share + step / 2, math.sqrt(step * share * (1 - share) + step**2 / 4)
        return Acceptance(share, max(0, (centre - half) / (1 + step)), min(1, (centre + half) / (1 + step)), count)

    def _decision(self, accepts: Acceptance | None) -> Decision | None:
        threshold = self._plan.spec.threshold
        if threshold is None or not self._plan.spec.unattended:
            return None
        if accepts is None or self._answered < LEAST_ANSWERED * len(self.opinions):
            return "undecided"
        return "pass" if accepts.low >= threshold else "fail" if accepts.high < threshold else "undecided"


def _lowest_hashes(graph: Graph, size: int) -> list[int]:
    """A simple random sample for the judge's own estimate: the triples whose contents hash lowest.

    So the graph's next version has nearly the same sample, and its verdicts are in the cache.
    """
    lowest = np.argpartition(graph.content, size - 1)[:size]
    rows: list[int] = lowest[np.argsort(graph.content[lowest], kind="stable")].tolist()
    return rows
