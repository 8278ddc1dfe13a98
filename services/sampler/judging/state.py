"""One audit's judge, as its journal has it: the verdicts so far, and which claims to judge next."""

from collections.abc import Collection, Iterator
from itertools import islice
from typing import Literal

import numpy as np

from ...domain.estimates import Decision
from ...domain.inference_graphs import NONE
from ...domain.judging import Acceptance, JudgeStatus, JudgeVerdict, Usage, acceptance
from ...domain.messages import Event
from ...domain.plans import Plan
from ..designs.auto.judged_sample import allowance, opinion_sample_size
from ..designs.design import JudgedDesign
from ..graph import Graph
from ..importing.hashing import mix

DESIGN_TURNS = 6
"""Groups of claims judged for the draws, for each one judged for the judge's own estimate."""
LEAST_ANSWERED = 0.5
"""The judge has no opinion of the graph until it has given a verdict on this part of its sample."""


Halt = Literal["capped", "unreachable"]


class Judged(Event):
    """Calls to the judge have ended, well or badly."""

    topic: Literal["judged"] = "judged"
    opinions: dict[int, JudgeVerdict]
    usage: Usage = Usage()
    problem: str | None = None
    halted: Halt | None = None


class Judging:
    def __init__(self, graph: Graph, plan: Plan, design: JudgedDesign) -> None:
        self._graph, self._plan, self._design = graph, plan, design
        self.opinions: dict[int, JudgeVerdict] = {}
        self.drawn: set[int] = set()
        self.usage = Usage()
        self.halted: Halt | None = None
        self._problem: str | None = None
        self._answered = 0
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
        enough = accepts is not None and accepts.claims >= LEAST_ANSWERED * len(self._sample)
        ended = bool(self.halted) or not pending
        return JudgeStatus(
            model=self._plan.spec.judge.model,
            state=(self.halted or "working") if pending else "ahead",
            judged=self._answered,
            pending=pending,
            without_verdict=len(self.opinions) - self._answered,
            usage=self.usage,
            problem=self._problem,
            accepts=accepts,
            enough=enough,
            decision=self._decision(accepts if enough else None) if ended else None,
        )

    def _in_order(self, demand: int) -> Iterator[int]:
        own = (triple for triple in self._sample if triple not in self.opinions)
        for turn, group in enumerate(() if self._plan.spec.unattended else self._design.unjudged(demand), 1):
            yield from group
            yield from islice(own, turn % DESIGN_TURNS == 0)
        yield from own

    def _acceptance(self) -> Acceptance | None:
        size = self._plan.population.triples
        asked = self.opinions if len(self.opinions) == size else filter(self.opinions.__contains__, self._sample)
        return acceptance((self.opinions[triple].probability for triple in asked), size, self._plan.spec.confidence)

    def _decision(self, accepts: Acceptance | None) -> Decision | None:
        threshold = self._plan.threshold("triples")
        if threshold is None or not self._plan.spec.unattended:
            return None
        if accepts is None:
            return "undecided"
        return "pass" if accepts.low >= threshold else "fail" if accepts.high < threshold else "undecided"


def _lowest_hashes(graph: Graph, size: int) -> list[int]:
    """A simple random sample for the judge's own estimate: the triples whose contents hash lowest.

    So the graph's next version has nearly the same sample, and its verdicts are in the cache. The length of a
    triple's source is hashed too, or a claim that many sources make would be sampled with all of them at once.
    """
    hashes, cited = np.array(graph.content), graph.source != NONE
    lengths = np.zeros(len(hashes), np.uint64)
    lengths[cited] = graph.words.source_text.lengths(graph.source[cited])
    for _ in range(2):  # a round scrambles only what the one before it added
        mix(hashes, lengths)
    lowest = np.argpartition(hashes, size - 1)[:size]
    rows: list[int] = lowest[np.argsort(hashes[lowest], kind="stable")].tolist()
    return rows
