"""Draws that take both graphs' claims from one source, so that it is read once and its difficulty cancels.

Each graph's claims are drawn as they would be alone: a source in proportion to its open claims, then some of those.
The two choices of source agree as often as those chances allow (a maximal coupling; Thorisson, 2000).
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ....domain.comparisons import ONLY_NEW, ONLY_OLD, PAIRED, Portion
from ....domain.draws import Draw, DrawKey, Unit
from ....domain.inference_graphs import Outcome, Verdict
from ....domain.plans import Plan
from ...graph import Graph, Rows
from ..building import Builder
from ..design import DrawRandomness, depletion_weight
from .trend import ScoreTrend

ALIKE = 0.3
"""The correlation assumed of one graph's errors in one source. It errs high, since too deep a draw wastes more."""
DEEPEST = 12
"""The most claims of one graph in a draw, so that a draw stays a few minutes' work."""


class OpenClaims:
    """The claims of one part that have not been drawn. Sources are numbered from 1 here, and 0 is no source."""

    def __init__(self, graph: Graph, rows: NDArray[np.integer]) -> None:
        self._source = graph.source
        self._rows = rows[np.argsort(graph.source[rows], kind="stable")]
        self._counts = np.bincount(graph.source[rows] + 1, minlength=len(graph.by_source.starts))
        self._starts = np.append(0, np.cumsum(self._counts))
        self._taken = np.zeros(graph.population.triples, np.bool_)
        self.trend = ScoreTrend(graph.scores, rows)
        self.size = self.open = len(rows)

    def chances(self) -> NDArray[np.float64]:
        return self._counts / self.open

    def chance(self, source: int) -> float:
        return float(self._counts.item(source) / self.open)

    def typical_take(self, depth: int) -> float:
        return float(self.chances() @ np.minimum(self._counts, depth))

    def random_source(self, random: np.random.Generator) -> int:
        while self._taken[triple := self._rows[random.integers(self.size)]]:
            pass
        return int(self._source[triple]) + 1

    def sample(self, source: int, depth: int, random: np.random.Generator) -> list[int]:
        rows = self._rows[self._starts[source] : self._starts[source + 1]]
        rows = rows[~self._taken[rows]]
        taken: list[int] = random.choice(rows, min(len(rows), depth if source else 1), replace=False).tolist()
        return taken

    def remove(self, triple: int) -> None:
        self._taken[triple] = True
        self._counts[self._source[triple] + 1] -= 1
        self.open -= 1
        self.trend.remove(triple)


class PairedDraws:
    def __init__(self, graph: Graph, plan: Plan, parts: Rows) -> None:
        """`parts` gives each triple's part."""
        self._random, self._builder = DrawRandomness(plan.seed, "triples"), Builder(graph, plan)
        self._claims = {part: OpenClaims(graph, np.flatnonzero(parts == part)) for part in (ONLY_NEW, ONLY_OLD)}
        new, old = self._claims.values()
        self.overlap = float(np.minimum(new.chances(), old.chances())[1:].sum())
        """The chance that a draw takes both graphs' claims from one source."""
        # Cochran (1977), eq. 10.26. The two graphs share the cost of reading.
        reading = plan.costs.word * plan.population.source_words / 2
        self._depth = min(DEEPEST, max(1, int(math.sqrt(reading / plan.costs.triple * (1 - ALIKE) / ALIKE))))
        takes = {part: claims.typical_take(self._depth) for part, claims in self._claims.items()}
        self._worth = {part: take / (1 + (take - 1) * ALIKE) for part, take in takes.items()}

    def propose(self, key: DrawKey, parts: Sequence[int]) -> Draw:
        """From one part, or from both."""
        random = self._random.generator(key.number)
        first, *other = (self._claims[part] for part in parts)
        sources = [first.random_source(random)]
        sources += [_coupled(sources[0], first, claims, random) for claims in other]
        units, portions = list[Unit](), []
        for part, source in zip(parts, sources, strict=True):
            claims = self._claims[part]
            taken, left = claims.sample(source, self._depth, random), claims.open / claims.size
            predicted = zip(taken, claims.trend.predictions(taken, claims.open), strict=True)
            units += [Unit(triple, left / len(taken), prediction) for triple, prediction in predicted]
            portions.append(Portion(part, len(taken), self._worth[part] * depletion_weight(left, 1 / claims.size)))
        ig = self._builder.build((triple, 0.5) for triple, *_ in sorted(units))  # a pair's rows are in random order
        return Draw(key, ig, False, tuple(units), part=PAIRED, portions=tuple(portions))

    def record(self, portion: Draw) -> None:
        for unit in portion.units:
            self._claims[portion.part].remove(unit.triple)

    def learn(self, portion: Draw, outcome: Outcome | None) -> None:
        for unit in portion.units:
            verdict = outcome.triples[unit.triple].verdict if outcome else Verdict.UNSURE
            correct = None if verdict == Verdict.UNSURE else verdict == Verdict.CORRECT
            self._claims[portion.part].trend.learn(unit.triple, correct)


def _coupled(source: int, first: OpenClaims, second: OpenClaims, random: np.random.Generator) -> int:
    """A source with the chances of `second`, given one that was drawn with those of `first`."""
    if random.random() * first.chance(source) < second.chance(source):
        return source
    while True:
        source = second.random_source(random)
        if random.random() * second.chance(source) >= first.chance(source):
            return source
