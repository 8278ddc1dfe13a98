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
"""The least correlation assumed of one graph's errors in one source. It errs high: too deep a draw wastes more."""
PRIOR_DRAWS = 5
"""That assumption counts for as much as this many draws of several claims."""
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
        self.typical_takes = [float(self.chances() @ np.minimum(self._counts, depth)) for depth in range(DEEPEST + 1)]
        """For each depth, how many claims a draw can expect to find."""

    def chances(self) -> NDArray[np.float64]:
        return self._counts / self.open

    def chance(self, source: int) -> float:
        return float(self._counts.item(source) / self.open)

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
        reading = plan.costs.word * plan.population.source_words / 2  # the two graphs share it
        self._claims_a_reading = reading / plan.costs.triple
        self._tallies: dict[int, dict[int, tuple[int, int]]] = {part: {} for part in self._claims}
        """The claims that people judged, and the right ones, by part and draw."""

    def propose(self, key: DrawKey, parts: Sequence[int]) -> Draw:
        """From one part, or from both."""
        random = self._random.generator(key.number)
        first, *other = (self._claims[part] for part in parts)
        sources = [first.random_source(random)]
        sources += [_coupled(sources[0], first, claims, random) for claims in other]
        alike = max(ALIKE, *(_correlation(list(tallies.values())) for tallies in self._tallies.values()))
        depth = min(DEEPEST, max(1, int(math.sqrt(self._claims_a_reading * (1 - alike) / alike))))  # Cochran, eq. 10.26
        units, portions = list[Unit](), []
        for part, source in zip(parts, sources, strict=True):
            claims = self._claims[part]
            taken, left = claims.sample(source, depth, random), claims.open / claims.size
            predicted = zip(taken, claims.trend.predictions(taken, claims.open), strict=True)
            units += [Unit(triple, left / len(taken), prediction) for triple, prediction in predicted]
            take = claims.typical_takes[depth]
            worth = take / (1 + (take - 1) * alike)
            portions.append(Portion(part, len(taken), worth * depletion_weight(left, 1 / claims.size)))
        ig = self._builder.build((triple, 0.5) for triple, *_ in sorted(units))  # a pair's rows are in random order
        return Draw(key, ig, False, tuple(units), part=PAIRED, portions=tuple(portions))

    def record(self, portion: Draw) -> None:
        for unit in portion.units:
            self._claims[portion.part].remove(unit.triple)

    def learn(self, portion: Draw, outcome: Outcome | None) -> None:
        labels = []
        for unit in portion.units:
            verdict = outcome.triples[unit.triple].verdict if outcome else Verdict.UNSURE
            labels.append(None if verdict == Verdict.UNSURE else verdict == Verdict.CORRECT)
            self._claims[portion.part].trend.learn(unit.triple, labels[-1])
        self._tallies[portion.part][portion.key.number] = len(labels) - labels.count(None), labels.count(True)


def _correlation(tallies: Sequence[tuple[int, int]]) -> float:
    """Of the labels in one draw, from how often two of them differ (Fleiss, 1971)."""
    judged, right = np.array([each for each in tallies if each[0] > 1], float).reshape(-1, 2).T
    accuracy = (right / judged).sum() / max(1, len(judged))
    if accuracy in (0, 1):
        return ALIKE
    differing = (right * (judged - right) / (judged * (judged - 1))).sum() / (accuracy * (1 - accuracy))
    return float(1 - (differing + PRIOR_DRAWS * (1 - ALIKE)) / (len(judged) + PRIOR_DRAWS))


def _coupled(source: int, first: OpenClaims, second: OpenClaims, random: np.random.Generator) -> int:
    """A source with the chances of `second`, given one that was drawn with those of `first`."""
    if random.random() * first.chance(source) < second.chance(source):
        return source
    while True:
        source = second.random_source(random)
        if random.random() * second.chance(source) >= first.chance(source):
            return source
