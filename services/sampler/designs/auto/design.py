"""The default design. It learns where errors are likely and how they cluster, and draws by that and by the costs."""

from typing import NamedTuple

import numpy as np

from ....domain.costs import Costs
from ....domain.draws import Draw, DrawKey, Unit
from ....domain.inference_graphs import Outcome
from ....domain.plans import Plan
from ...graph import Graph
from ..building import Builder
from ..design import DrawRandomness, depletion_weight
from .blocks import Tie, partition
from .features import features
from .lessons import Lesson, lesson_of, summarise
from .picking import Economy, Pool, pick
from .predictor import Examples, Predictor, fit

NOMINEES = 96
GROWTH = 0.22
FEWEST_NEW = 3
"""The policy is revised when the completed draws have grown by this part, and by at least this many."""
MOST_SLOTS = 2**16
DOUBT = 0.3
"""As a part of the variance of a random label."""
SURPRISE = 0.6
PROBED = 2
"""A lone label this far from its prediction prompts a probe: a look at this many of its neighbours."""


class Policy(NamedTuple):
    predictor: Predictor
    economy: Economy
    worth: float
    """Of one draw, in simple random labels."""
    curious: bool
    """A surprise should be probed."""


def tie_for(graph: Graph, costs: Costs) -> Tie:
    """Triples of one source tend to err together, so a small saving does not pay for judging them together."""
    if graph.population.has_sources and costs.same_source > max(costs.subject, costs.triple / 3):
        return "source"
    return "subject" if costs.subject else "nothing"


class Adaptive:
    def __init__(self, graph: Graph, plan: Plan) -> None:
        self._plan = plan
        self._random = DrawRandomness(plan.seed, "triples")
        self._builder = Builder(graph, plan)
        self._tie = tie_for(graph, plan.costs)
        levels, self._is_score = features(graph)
        entities = len(graph.by_subject.starts) - 1
        self._pool = Pool(
            levels,
            (graph.predicate, graph.object, graph.source, graph.subject),
            partition(graph, self._tie, "all" if plan.trust_all_rules else "direct"),
            taken=np.zeros(graph.population.triples, np.bool_),
            paid=np.zeros(entities, np.bool_),
        )
        self._slots = min(MOST_SLOTS, 1 << max(entities, graph.population.triples).bit_length())
        self._betting = plan.spec.threshold is not None or plan.spec.anytime
        """A bet needs terms in a tight range that is known beforehand, so no prediction may steer the draw."""
        self._number = 0
        self._open = graph.population.triples
        self._lessons: dict[int, Lesson] = {}
        self._surprises: dict[int, float] = {}
        """The residual of each block's surprising lone label."""
        self._unprobed: list[Unit] = []
        self._probed: set[int] = set()
        self._policy: Policy | None = None
        self._news = 0

    def propose(self) -> Draw | None:
        if not self._open:
            return None
        rolls = self._random.uniforms(self._number)
        if self._policy is None or self._news >= max(FEWEST_NEW, GROWTH * len(self._lessons)):
            self._policy, self._news = self._revise(int(rolls[1] * 2**53)), 0
        return self._probe(self._policy) or self._sample(self._policy, int(rolls[0] * 2**53))

    def record(self, draw: Draw) -> None:
        for node in draw.ig.triples:
            self._pool.taken[node.triple] = self._pool.paid[node.subject] = True
        if not draw.weight:
            self._probed.add(self._block(draw))
        self._open -= len(draw.units)
        self._number += 1

    def learn(self, draw: Draw, outcome: Outcome | None) -> None:
        self._news += 1
        self._lessons.pop(draw.key.number, None)
        if outcome is None:
            return
        block = self._block(draw)
        surprise = None if draw.weight else self._surprises.get(block)
        lesson = lesson_of(draw, outcome, self._pool.blocks.ruled.item(block), surprise)
        self._lessons[draw.key.number] = lesson
        if not draw.weight:
            self._policy = None
        elif len(draw.units) == len(lesson.correct) == 1 and block not in self._surprises:
            residual = lesson.correct[0] - draw.units[0].prediction
            if abs(residual) > SURPRISE:
                self._surprises[block] = residual
                self._unprobed.append(draw.units[0])

    def _sample(self, policy: Policy, seed: int) -> Draw:
        nominees = 1 if self._betting else NOMINEES
        picked, baseline, _ = pick(seed, nominees, self._pool, policy.predictor, policy.economy)
        size = len(self._pool.taken)
        left = self._open / size
        draw = self._draw([Unit(int(triple), left * weight, chance) for triple, weight, chance in picked.tolist()])
        draw.baseline = left * baseline
        draw.weight = policy.worth * depletion_weight(left, 1 / size)
        draw.reach = (0.0, left) if self._betting else None
        return draw

    def _probe(self, policy: Policy) -> Draw | None:
        """Where errors are rare, an error's neighbours show whether they cluster far sooner than random blocks do.

        They are not drawn at random, so a probe has no weight in the estimate.
        """
        while policy.curious and self._unprobed:
            triple, _, chance = self._unprobed.pop()
            if self._pool.blocks.block.item(triple) not in self._probed and (mates := self._mates(triple, taken=False)):
                draw = self._draw([Unit(mate, 0.0, chance) for mate in mates[:PROBED]])
                draw.weight = 0.0
                return draw
        return None

    def _draw(self, units: list[Unit]) -> Draw:
        """Triples of the block that were drawn before come along, since a rule may carry their labels over."""
        block = self._pool.blocks.block.item(units[0].triple)
        context = self._mates(units[0].triple, taken=True) if self._pool.blocks.ruled.item(block) else ()
        ig = self._builder.build([(triple, chance) for triple, _, chance in units], context)
        return Draw(DrawKey("triples", self._number), ig, len(units) == self._open, tuple(units))

    def _block(self, draw: Draw) -> int:
        return int(self._pool.blocks.block.item(draw.units[0].triple))

    def _mates(self, triple: int, taken: bool) -> list[int]:
        return [mate for mate in self._pool.blocks.around(triple) if self._pool.taken[mate] == taken]

    def _revise(self, seed: int) -> Policy:
        lessons = [lesson for _, lesson in sorted(self._lessons.items()) if lesson.triples]
        costs, summary = self._plan.costs, summarise(lessons, self._plan.spec)
        predictor = self._fit([] if self._betting else lessons, summary.correlation)
        economy = Economy(
            subject=costs.subject,
            triple=costs.triple,
            saving=min(costs.same_source, 0.9 * costs.triple) if self._tie == "source" else 0.0,
            asked=(1.0, summary.asked),
            correlation=summary.cautious_correlation,
            doubt=DOUBT * summary.variance,
        )
        _, mean, variance = pick(seed, 2 * NOMINEES, self._pool, predictor, economy)
        worth = (mean * (1 - mean) + economy.doubt) / variance
        return Policy(predictor, economy, worth, summary.curious and not self._betting)

    def _fit(self, lessons: list[Lesson], correlation: float) -> Predictor:
        triples = np.array([triple for lesson in lessons for triple in lesson.triples], np.int64)
        examples = Examples(
            np.array([label for lesson in lessons for label in lesson.correct], np.float64),
            self._pool.levels[triples],
            np.array([family[triples] for family in self._pool.families]),
            np.cumsum([0, *[len(lesson.triples) for lesson in lessons]]),
            np.array([lesson.random for lesson in lessons], np.bool_),
        )
        return fit(examples, self._is_score, self._slots, correlation)
