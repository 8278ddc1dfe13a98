"""The random sample that a judge reads, and how much of it each draw nominates.

The sample is a fixed sequence of uniformly random triples, each standing for a small group that one call can judge.
The judge works along it, ahead of the draws. A draw's term is unbiased whatever its nominees' predictions are, and
whether or not they have any, so long as *which* entries it takes does not depend on those entries. So the length of a
stretch follows only from how the judge did on earlier stretches, and a slow judge costs efficiency alone.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator
from itertools import count
from statistics import fmean

import numpy as np

from ....domain.draws import Nomination
from ....domain.normal import z_score
from ....domain.plans import Plan
from ...graph import Graph
from .blocks import LARGEST_BLOCK, Blocks
from .calibration import UNJUDGED, grade
from .picking import Flags, Nominees, nominate

CLAIMS, AT_MARGIN = 3000, 0.05
"""So many claims may be judged at this margin. They then add under a tenth to the variance, on a graph of any size."""
MOST_CLAIMS = 50_000
"""However tight the margin."""
OPENING = 48
"""The claims judged first, which show that the judge works and what its verdicts are like."""
MOST_NOMINATED = 192
"""Claims in one draw. More would gain under 1%."""
DRAWS_AHEAD = 20
"""How far the judge works beyond the draws that are wanted."""
WORDS_A_CLAIM, ALIKE = 50, 0.2
"""A claim and its verdict cost as much as this many words of a passage, and the verdicts on one source correlate by
about this much. Together they give the number of claims to judge for each passage read (Cochran, 1977, eq. 10.26)."""
REUSED = 128
"""Nominees from among the claims of earlier stretches."""
PAGE = 256
"""Entries made at a time."""


def allowance(plan: Plan) -> int:
    """The most claims that an audit has judged."""
    if plan.spec.keep_accuracy:
        return plan.population.triples
    return min(MOST_CLAIMS, round(CLAIMS * (AT_MARGIN / plan.margin("triples")) ** 2), plan.population.triples)


def opinion_sample_size(plan: Plan) -> int:
    """The claims that give the judge's own estimate to the audit's margin, whatever it is."""
    size = (z_score(plan.spec.confidence) / plan.margin("triples")) ** 2 / 4
    return min(allowance(plan), math.ceil(size))


def draws_allowance(plan: Plan) -> int:
    """The part of the allowance that is for nominees."""
    whole = allowance(plan)
    return whole if whole == plan.population.triples else max(whole // 2, whole - opinion_sample_size(plan))


def claims_a_passage(plan: Plan) -> int:
    best = math.sqrt(plan.population.source_words / WORDS_A_CLAIM * (1 - ALIKE) / ALIKE)
    return min(LARGEST_BLOCK, max(1, int(best)))


class JudgedSample:
    def __init__(self, graph: Graph, plan: Plan, blocks: Blocks, by_block: bool) -> None:
        """With `by_block` a group is a block. Otherwise it is a few triples of one source."""
        self._graph, self._blocks, self._seed = graph, blocks, plan.seed
        self._per_passage = 0 if by_block else claims_a_passage(plan)
        self.allowance = draws_allowance(plan)
        self.grades = np.zeros(graph.population.triples, np.uint8)
        self.finished: set[int] = set()
        """The triples on which the judge has had its say, with or without a verdict."""
        self._entries: list[int] = []
        self._groups: list[list[int]] = []
        self._new: list[list[int]] = []
        """For each entry, the claims to judge that no earlier entry has."""
        self._totals = [0]
        self._claims: dict[int, int] = {}
        """The place of each claim in `_in_order`."""
        self._in_order = np.zeros(0, np.int32)
        self._taken = 0
        self._pending = 0
        """Every entry before this one is finished."""
        self._cursor = self._entry_at(OPENING)
        self._limit = self._size = float(MOST_NOMINATED)
        self._drawn: list[int] = []

    @property
    def complete(self) -> bool:
        return len(self.finished) == len(self.grades)

    def replan(self, plan: Plan) -> None:
        self.allowance = draws_allowance(plan)

    def predict(self, triple: int, probability: float | None) -> None:
        self.finished.add(triple)
        self.grades[triple] = UNJUDGED if probability is None else grade(probability)

    def record(self, triples: list[int], nomination: Nomination | None) -> None:
        """Count a draw. A stretch that the judge had not finished halves the next, and a finished one doubles it."""
        self._taken += len(triples)
        self._drawn += [triple for triple in triples if triple not in self.finished]
        if nomination:
            start, self._cursor, ready = nomination
            self._grow(self._cursor)
            self._size = float(sum(map(len, self._groups[start : self._cursor])))
            self._limit = min(MOST_NOMINATED, 2 * self._limit) if ready else max(2.0, self._size / 2)

    def next_stretch(self, share: float) -> Nomination | None:
        """The entries for a draw that may use this share of the claims still allowed. None if the judge is behind."""
        start = self._cursor
        if self.complete or not self._finished_before(start):
            return None
        spent, size = self._totals[start], len(self.grades)
        claims = self._limit
        if self.allowance < size:
            claims = min(claims, share * (self.allowance - spent) / (1 - spent / size))
        typical = self._typical_group(start)
        if claims < max(2.0, typical):
            return None
        end = start + round(claims / typical)
        return Nomination(start, end, self._finished_before(end))

    def nominees(self, stretch: Nomination, taken: Flags, seed: int) -> tuple[Nominees, float]:
        """The nominees of a draw, and how many independent ones they were expected to be worth.

        The claims of earlier stretches are judged already, so many of them stand for their own share of the graph.
        The stretch stands only for the rest.
        """
        start, end, _ = stretch
        earlier = self._in_order[: self._totals[start]]
        earlier = earlier[~taken[earlier]]
        open_share = len(earlier) / (len(taken) - self._taken)
        fresh = self._open_members(start, end, taken, self._totals[start])
        group = self._typical_group(start) if self._per_passage > 1 else 1.0
        entries = (end - start) * group / (1 + (group - 1) * ALIKE)
        worth = 1 / ((1 - open_share) / entries + open_share**2 / REUSED)
        if not len(fresh.triples):
            return nominate(seed, REUSED, taken), worth
        if not len(earlier):
            return fresh, worth
        reused = earlier[nominate(seed, REUSED, np.zeros(len(earlier), np.bool_)).triples]
        weights = np.full(REUSED, open_share / REUSED), fresh.weights * (1 - open_share) / fresh.weights.sum()
        return Nominees(np.concatenate((reused, fresh.triples)), np.concatenate(weights)), worth

    def _open_members(self, start: int, end: int, taken: Flags, skipped: int) -> Nominees:
        """Of these entries' groups, without the first `skipped` claims. An entry that is itself left out drops out."""
        triples: list[int] = []
        weights: list[float] = []
        for entry, group in zip(self._entries[start:end], self._groups[start:end], strict=True):
            if not taken[entry] and self._claims[entry] >= skipped:
                members = group if self._per_passage > 1 else [entry]
                members = [triple for triple in members if not taken[triple] and self._claims[triple] >= skipped]
                triples += members
                weights += [1 / len(members)] * len(members)
        return Nominees(np.array(triples, np.int32), np.array(weights))

    def _typical_group(self, before: int) -> float:
        return fmean(map(len, self._groups[max(0, before - 64) : before]))

    def recent(self, taken: Flags) -> Nominees:
        """Nominees like those of the next stretch, from the entries before it."""
        return self._open_members(max(0, self._cursor - MOST_NOMINATED), self._cursor, taken, 0)

    def unjudged(self, demand: int) -> Iterator[list[int]]:
        """In the order of the sample; then the drawn triples that it lacks; then, if all may be judged, the rest."""
        whole = self.allowance == len(self.grades)
        ahead = self._totals[self._cursor] + round((demand + DRAWS_AHEAD) * self._size)
        self._finished_before(self._cursor)
        end = self._entry_at(min(ahead, self.allowance - LARGEST_BLOCK, round(0.9 * len(self.grades))))
        self._drawn = [triple for triple in self._drawn if triple not in self.finished]
        groups = self._new[self._pending : max(end, self._cursor)] + [[triple] for triple in self._drawn]
        if whole and not self.complete:
            groups += [[triple] for triple in np.argsort(self._graph.source, kind="stable").tolist()]
        offered: set[int] = set()
        for group in groups:
            if fresh := [triple for triple in group if triple not in self.finished and triple not in offered]:
                offered.update(fresh)
                yield fresh

    def _finished_before(self, end: int) -> bool:
        self._grow(end)
        while self._pending < len(self._new) and self.finished.issuperset(self._new[self._pending]):
            self._pending += 1
        return self._pending >= end

    def _entry_at(self, claims: int) -> int:
        """How many entries it takes to hold this many different claims, or half of a graph too small for that."""
        claims = max(1, claims if claims < len(self.grades) else len(self.grades) // 2)
        while self._totals[-1] < claims:
            self._grow(len(self._entries) + 1)
        return bisect_left(self._totals, claims)

    def _grow(self, entries: int) -> None:
        while len(self._entries) < entries:
            page = np.random.default_rng((self._seed, 3, len(self._entries))).integers(len(self.grades), size=PAGE)
            for entry in page.tolist():
                group, claims = self._group(entry)
                self._entries.append(entry)
                self._groups.append(group)
                self._new.append([claim for claim in claims if claim not in self._claims])
                self._claims.update(zip(self._new[-1], count(len(self._claims))))
                self._totals.append(len(self._claims))
            self._in_order = np.fromiter(self._claims, np.int32)

    def _group(self, triple: int) -> tuple[list[int], list[int]]:
        """The triple's group, and the claims whose verdicts a draw from it could use."""
        source = self._graph.source.item(triple)
        if self._per_passage < 2 or source < 0:
            block = self._blocks.around(triple)
            return block if self._per_passage < 2 else [triple], block
        starts, members = self._graph.by_source
        own = members[starts.item(source) : starts.item(source + 1)]
        pieces = max(1, round(len(own) / self._per_passage))
        piece = int(own.searchsorted(triple)) * pieces // len(own)
        group: list[int] = own[-(-piece * len(own) // pieces) : -(-(piece + 1) * len(own) // pieces)].tolist()
        return group, list(dict.fromkeys(mate for member in group for mate in self._blocks.around(member)))
