"""A random pilot chooses a ranking. Each later draw is random within the loosest cut that may yet be shown to pass."""

import math
import zlib
from bisect import bisect_right, insort
from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np

from ....domain.cleaning.curve import Curve
from ....domain.cleaning.cuts import Sample, Seen, cut_sizes
from ....domain.cleaning.records import Place, Ranking
from ....domain.cleaning.stages import IN_CUT, PILOT_ANSWERED, labels_to_go, pilot_size, spend_risk
from ....domain.draws import Draw, DrawKey, Unit
from ....domain.errors import Conflict
from ....domain.inference_graphs import Outcome, Verdict
from ....domain.plans import Plan
from ...graph import Graph
from ..building import Builder
from ..design import DrawRandomness
from ..published.simple import SimpleRandom
from .ranking import Order, rank

HOPE, PILOT_HOPE = 1.7, 0.5
"""In standard errors. A draw from too wide a cut is only wasted if it falls outside, but one from too narrow a cut is
no evidence for any wider one. Set by simulation."""
AIM_EVERY = 10
"""Labels between two choices of the cut to draw from."""
GROUP = 40
"""Triples that are offered to the judge together."""


class Cleaning:
    def __init__(self, graph: Graph, plan: Plan) -> None:
        assert plan.spec.keep_accuracy
        self._graph, self._plan, self._target = graph, plan, plan.spec.keep_accuracy
        self._pilot, self._builder = SimpleRandom(graph, plan), Builder(graph, plan)
        self._random = DrawRandomness(plan.seed, "triples")
        self._drawn: list[int] = []
        self._places: list[Place] = []
        self.verdicts: dict[int, Verdict] = {}
        """People's, by triple."""
        self._judged: dict[int, float] = {}
        self.judge_halted = False
        self._ranking: Ranking | None = None
        self._order: Callable[[], Order] | None = None
        self._taken: list[int] | None = None
        """The ranks of the triples drawn, in ascending order."""
        self._aim = (-1, 0)

    def propose(self) -> Draw | None:
        number, ranking = len(self._drawn), self._ranking
        if number == self._plan.population.triples:
            return None
        if ranking is None:
            if number < pilot_size(self._plan):
                return self._pilot.propose()
            if len(self.verdicts) < PILOT_ANSWERED * number or self._awaits_judge():
                return None
            self._order = self._order_now()
            ranking = self._describe(self._order())
        order, taken = self._checked(ranking).triples, self._ranks_taken()
        widest = self._widest(ranking)
        while (free := ranking.sizes[widest] - bisect_right(taken, ranking.sizes[widest] - 1)) == 0:
            widest += 1
        nth = int(self._random.uniforms(number)[0] * free)
        position = nth + bisect_right(range(len(taken)), nth, key=lambda index: taken[index] - index)
        triple = order.item(position)
        return Draw(
            DrawKey("triples", number),
            self._builder.build([(triple, 0.5)]),
            last=number == len(order) - 1,
            units=(Unit(triple, 0.0, 0.5),),
            weight=0.0,
            ranking=None if self._ranking else ranking,
            place=Place(bisect_right(ranking.sizes, position), widest, position),
        )

    def record(self, draw: Draw) -> None:
        if draw.ranking:
            self._ranking, self._order = draw.ranking, self._order or self._order_now()
        if draw.place:
            self._places.append(draw.place)
            if self._taken is not None:
                insort(self._taken, draw.place.rank)
        else:
            self._pilot.record(draw)
        self._drawn.append(draw.units[0].triple)

    def learn(self, draw: Draw, outcome: Outcome | None) -> None:
        triple = draw.units[0].triple
        if outcome:
            self.verdicts[triple] = outcome.triples[triple].verdict
        else:
            self.verdicts.pop(triple, None)

    def order(self) -> Order | None:
        """None during the pilot."""
        return self._checked(self._ranking) if self._ranking else None

    def unjudged(self, demand: int) -> Iterator[list[int]]:
        """Every triple, with those of one source together. Once the ranking is fixed, verdicts are of no use."""
        rows = [] if self._ranking else np.argsort(self._graph.source, kind="stable").tolist()
        rows = [triple for triple in rows if triple not in self._judged]
        return (rows[first : first + GROUP] for first in range(0, len(rows), GROUP))

    def replan(self, plan: Plan) -> None:
        self._plan, self._aim, self.judge_halted = plan, (-1, 0), False

    def predict(self, triple: int, probability: float | None) -> None:
        self._judged[triple] = math.nan if probability is None else probability

    def _awaits_judge(self) -> bool:
        return bool(self._plan.spec.judge) and not self.judge_halted and len(self._judged) < len(self._graph.subject)

    def _order_now(self) -> Callable[[], Order]:
        """By what is known at this moment, but worked out only when it is wanted."""
        labels = {triple: self.verdicts[triple] == Verdict.CORRECT for triple in sorted(self.verdicts)}
        verdicts = np.full(len(self._graph.subject), np.nan) if self._judged else None
        if verdicts is not None:
            verdicts[list(self._judged)] = list(self._judged.values())
        return cache(partial(rank, self._graph, labels, verdicts, self._plan.seed))

    def _checked(self, ranking: Ranking) -> Order:
        assert self._order
        order = self._order()
        if self._taken is None and _checksum(order) != ranking.checksum:
            raise Conflict("This installation ranks the graph differently from the one that began cleaning it.")
        return order

    def _ranks_taken(self) -> list[int]:
        if self._taken is None:
            assert self._order
            self._taken = np.flatnonzero(np.isin(self._order().triples, self._drawn)).tolist()
        return self._taken

    def _describe(self, order: Order) -> Ranking:
        sizes, ranks = cut_sizes(len(order.triples)), self._ranks_taken()
        rank_of = dict(zip(order.triples[ranks].tolist(), ranks, strict=True))
        bands = tuple(bisect_right(sizes, rank_of[triple]) for triple in self._drawn)
        expected = self._within_reach(self._sample(sizes, bands), PILOT_HOPE)
        last = order.triples[np.array(sizes) - 1]
        scores = [math.nan] * len(sizes) if order.scores is None else order.scores[last].tolist()
        lowest = tuple(float(f"{score:.6g}") if math.isfinite(score) else None for score in scores)
        risks, planned = spend_risk(self._plan, sizes, expected), IN_CUT * labels_to_go(self._plan, len(bands))
        return Ranking(order.by, sizes, risks, lowest, bands, _checksum(order), math.ceil(planned))

    def _sample(self, sizes: tuple[int, ...], pilot_bands: tuple[int, ...]) -> Sample:
        places = [*(Place(band, -1) for band in pilot_bands), *self._places]
        seen = [
            Seen(place.band, self.verdicts[triple] != Verdict.CORRECT, place.widest)
            for triple, place in zip(self._drawn, places, strict=True)
            if triple in self.verdicts
        ]
        return Sample(sizes, seen)

    def _within_reach(self, sample: Sample, hope: float) -> int:
        to_go = labels_to_go(self._plan, len(self.verdicts))
        hope *= math.sqrt(to_go / (to_go + len(self.verdicts)))  # late luck can no longer be used
        return Curve(sample).within_reach(self._target, self._plan.spec.confidence, to_go, hope)

    def _widest(self, ranking: Ranking) -> int:
        if (period := len(self.verdicts) // AIM_EVERY) != self._aim[0]:
            sample = self._sample(ranking.sizes, ranking.pilot_bands)
            shown = sample.largest_shown(self._target, ranking.risks, ranking.planned)
            beyond_shown = min(shown + 1, len(ranking.sizes) - 1)
            self._aim = period, max(self._within_reach(sample, HOPE), beyond_shown)
        return self._aim[1]


def _checksum(order: Order) -> int:
    return zlib.crc32(order.triples.astype("<i4").tobytes())
