"""The default design. It learns where errors are likely and how they cluster, and draws by that and by the costs."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ....domain.costs import Costs, share_read
from ....domain.draws import Draw, DrawKey, Nomination, Outlook, Unit
from ....domain.inference_graphs import Outcome
from ....domain.normal import z_score
from ....domain.plans import AuditSpec, Plan
from ...graph import Graph
from ...groupings import documents
from ..building import Builder
from ..design import DrawRandomness, depletion_weight
from .betting_range import overshoot, shrinkage
from .blocks import Joins, Tie, partition
from .calibration import accepted_share
from .ceiling import block_ceiling
from .clustering import Observation, observe, passage_correlation, summarise
from .inputs import Inputs
from .judged_sample import JudgedSample
from .picking import Nominees, Picked, Pool, Prices, nominate, pick
from .predictor import Examples, Predictor, fit

NOMINEES = 96
"""For each draw. Their mean prediction then adds about 1% to its variance."""
GROWTH = 0.22
FEWEST_NEW = 3
"""The policy is revised when the completed draws have grown by this part, and by at least this many."""
MOST_SLOTS = 2**16
DOUBT = 0.3
"""As a part of the variance of a random label."""
SURPRISE = 0.6
PROBED = 2
"""A lone label this far from its prediction prompts a probe: a look at this many of its neighbours."""
JUDGE_DOUBT = 0.04
"""With a judge, in place of DOUBT: a part of the variance that its verdicts leave."""
RELIABLE = 0.45
"""A judge that explains less than this part of the variance is relied on in proportion, so a useless one fades out."""
LEAST_UNEXPLAINED = 0.05
"""No predictions are believed to leave less than this part of the variance."""
MARGIN_NEEDS, GATE_NEEDS, ANYTIME_NEEDS = 1.1, 0.6, 2.8
"""The evidence that each kind of stop typically takes, against Wald's formula. They only pace the judge."""
FEWEST_DRAWS = 50
"""The judge's allowance is spread over at least this many."""


class Policy(NamedTuple):
    predictor: Predictor
    prices: Prices
    variance: float
    """Of a random label."""
    typical: Picked
    """A trial pick, which shows what to expect of a draw."""
    judged: Picked | None
    """The same from the judge's sample, once that has verdicts."""
    reliance: float
    """On the judge, from 0 to 1."""
    worth_probing: bool
    """A surprise should be probed."""


def tie_for(graph: Graph, costs: Costs) -> Tie:
    """Triples of one source tend to err together, so a small saving does not pay for judging them together."""
    if costs.word * graph.population.source_words > max(costs.subject, costs.triple / 3):
        return "passage"
    if graph.population.has_sources and costs.same_source > max(costs.subject, costs.triple / 3):
        return "source"
    return "subject" if costs.subject else "nothing"


def _joins(plan: Plan) -> Joins:
    if plan.question == "supported" and plan.population.rules_cross_sources:
        return "sourced"
    return "all" if plan.trust_all_rules else "direct"


class Adaptive:
    def __init__(self, graph: Graph, plan: Plan) -> None:
        self._plan = plan
        self._costs = plan.costs
        self._random = DrawRandomness(plan.seed, "triples")
        self._builder = Builder(graph, plan)
        self._tie = tie_for(graph, plan.costs)
        self._inputs = Inputs(graph)
        levels, self._is_score = self._inputs.features()
        entities = len(graph.by_subject.starts) - 1
        blocks = partition(graph, self._tie, _joins(plan))
        self._ceiling = block_ceiling(graph, self._tie, _joins(plan), plan.margin("triples"))
        self._judged = JudgedSample(graph, plan, blocks, self._tie != "nothing") if plan.spec.judge else None
        self._pool = Pool(
            levels,
            self._judged.grades if self._judged else np.zeros(0, np.uint8),
            (graph.predicate, graph.object, documents(graph), graph.source, graph.subject),
            blocks,
            taken=np.zeros(graph.population.triples, np.bool_),
            paid=np.zeros(entities, np.bool_),
            words=graph.source_words if plan.costs.word else np.zeros(0, np.float32),
        )
        self._slots = min(MOST_SLOTS, 1 << max(entities, graph.population.triples).bit_length())
        self._betting = plan.spec.threshold is not None or plan.spec.anytime
        """A bet needs terms in a tight range that is known beforehand, so predictions do not steer the draw."""
        self._number = 0
        self._open = graph.population.triples
        self._observations: dict[int, Observation] = {}
        self._voted_on: set[int] = set()
        """The completed draws that a crowd labelled."""
        self._surprises: dict[int, float] = {}
        """The residual of each block's surprising lone label."""
        self._unprobed: list[Unit] = []
        self._probed: set[int] = set()
        self._policy: Policy | None = None
        self._news = self._verdicts_used = 0
        self._evidence = 0.0
        """What the draws so far are worth, in simple random labels."""

    def propose(self) -> Draw | None:
        if not self._open:
            return None
        rolls = self._random.uniforms(self._number)
        if self._policy is None or self._outdated():
            self._policy, self._news = self._revise(int(rolls[1] * 2**53)), 0
        return self._probe(self._policy) or self._sample(self._policy, int(rolls[0] * 2**53), int(rolls[2] * 2**53))

    def record(self, draw: Draw) -> None:
        for node in draw.ig.triples:
            self._pool.taken[node.triple] = True
            if draw.given:
                self.predict(node.triple, None)  # so that the judge passes it by
            else:
                self._pool.paid[node.subject] = True
        if not (draw.weight or draw.given):
            self._probed.add(self._block(draw))
        self._open -= len(draw.units)
        self._number += 1
        self._evidence += draw.weight
        if self._judged:
            self._judged.record([unit.triple for unit in draw.units], draw.nomination)

    def learn(self, draw: Draw, outcome: Outcome | None) -> None:
        if draw.given:
            self._inputs.give(outcome)
            self._policy = None
            return
        self._news += 1
        self._observations.pop(draw.key.number, None)
        self._voted_on.discard(draw.key.number)
        if outcome is None:
            return
        if any(tally.basis != "trusted" for tally in outcome.tallies):
            self._voted_on.add(draw.key.number)
        block = self._block(draw)
        surprise = None if draw.weight else self._surprises.get(block)
        observation = observe(draw, outcome, self._pool.blocks.ruled.item(block), surprise)
        self._observations[draw.key.number] = observation
        if not draw.weight:
            self._policy = None
        elif len(draw.units) == len(observation.correct) == 1 and block not in self._surprises:
            residual = observation.correct[0] - draw.units[0].prediction
            if abs(residual) > SURPRISE:
                self._surprises[block] = residual
                self._unprobed.append(draw.units[0])

    def unjudged(self, demand: int) -> Iterator[list[int]]:
        return self._judged.unjudged(demand) if self._judged else iter(())

    def replan(self, plan: Plan) -> None:
        self._plan = plan
        if self._judged:
            self._judged.replan(plan)

    def predict(self, triple: int, probability: float | None) -> None:
        if self._judged:
            self._judged.predict(triple, probability)

    def _outdated(self) -> bool:
        verdicts = len(self._judged.finished) if self._judged else 0
        if verdicts > 2 * self._verdicts_used or self._verdicts_used < verdicts == len(self._pool.taken):
            return True
        return self._news >= max(FEWEST_NEW, GROWTH * len(self._observations))

    def reprice(self, costs: Costs) -> None:
        self._costs = costs

    def _sample(self, policy: Policy, nominating: int, picking: int) -> Draw:
        nominees, entries, nomination = self._nominate(policy, nominating)
        typical = (nomination and policy.judged) or policy.typical
        picked = pick(picking, nominees, self._pool, policy.predictor, policy.prices)
        worth = _worth(policy, typical, entries)
        size = len(self._pool.taken)
        left, centre = self._open / size, picked.baseline
        below, above = overshoot(typical, entries) if self._betting else (0.0, 0.0)
        scale = shrinkage(picked, below, above) if self._betting else 1.0
        rows = picked.rows.tolist()
        draw = self._draw(
            [Unit(int(t), left * weight, centre + scale * (chance - centre)) for t, weight, chance in rows]
        )
        draw.baseline = left * centre
        if self._ceiling < 1 and len(rows) == len(self._pool.blocks.around(draw.units[0].triple)):
            draw.ceiling = self._ceiling
        draw.weight = worth * depletion_weight(left, 1 / size)
        draw.reach = (-left * below, left * (1 + above)) if self._betting else None
        if self._judged:
            draw.nomination = nomination
            draw.outlook = Outlook(
                left**2 * (picked.residual + picked.scatter / entries), picked.exposure / left, policy.reliance
            )
        return draw

    def _nominate(self, policy: Policy, seed: int) -> tuple[Nominees, float, Nomination | None]:
        """From the judge's sample while it keeps up, or else from the whole graph; and their effective number."""
        judged, taken = self._judged, self._pool.taken
        if judged and policy.judged and (stretch := judged.next_stretch(self._share_of_rest(policy, policy.judged))):
            return *judged.nominees(stretch, taken, seed), stretch
        count = NOMINEES * (3 if judged and judged.complete else 1)
        return nominate(seed, count, taken), count, None

    def _share_of_rest(self, policy: Policy, typical: Picked) -> float:
        """The part of the evidence still needed that the next draw will bring."""
        spec = self._plan.spec
        needed = policy.variance * (z_score(spec.confidence) / spec.margin) ** 2
        needed *= GATE_NEEDS if spec.threshold is not None else ANYTIME_NEEDS if spec.anytime else MARGIN_NEEDS
        needed *= typical.residual / typical.variance  # the stop goes by the variance met, which has no doubt added
        share = _worth(policy, typical, NOMINEES) / max(needed - self._evidence, needed / 4)
        return min(share, 1 / max(FEWEST_DRAWS / 2, FEWEST_DRAWS - self._number))

    def _probe(self, policy: Policy) -> Draw | None:
        """Where errors are rare, an error's neighbours show whether they cluster far sooner than random blocks do.

        They are not drawn at random, so a probe has no weight in the estimate.
        """
        while policy.worth_probing and self._unprobed:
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
        levels, self._is_score = self._inputs.features()
        self._pool = self._pool._replace(levels=levels)
        observations = [observation for _, observation in sorted(self._observations.items()) if observation.triples]
        costs, summary = self._costs, summarise(observations, self._plan.spec)
        predictor = self._fit(observations, summary.correlation)
        # A crowd's votes on one subject go to different people, so taking more of its triples saves no one reading.
        by_crowd = 2 * len(self._voted_on) > len(self._observations)
        reading = self._tie == "passage" and not (self._betting or by_crowd)
        alike = summary.padded_correlation
        if reading:
            alike = (within := passage_correlation(observations, self._plan.spec), within)
        if self._ceiling <= 0.5:  # The rarer label is then "correct", and the rules keep it from clustering.
            alike = (alike[0], 0.0)
        prices = Prices(
            subject=0.0 if by_crowd else costs.subject,
            triple=costs.triple,
            saving=min(costs.same_source, 0.9 * costs.triple) if self._tie == "source" else 0.0,
            word=costs.word,
            spared=1 - share_read(self._plan.population.source_words, 1.0),
            asked=(1.0, summary.asked),
            correlation=alike,
            doubt=DOUBT * summary.variance,
            steering=float(not self._betting),
        )
        pool, judged = self._pool, self._judged
        trial = nominate(seed, 2 * NOMINEES, pool.taken)
        recent = judged.recent(pool.taken) if judged and judged.finished and not judged.complete else trial
        recent = recent if len(recent.triples) else trial
        first = pick(seed, recent, pool, predictor, prices)
        variance = first.baseline * (1 - first.baseline)
        unexplained = max(first.noise, LEAST_UNEXPLAINED * variance)
        reliance = min(1.0, max(0.0, 1 - first.noise / variance) / RELIABLE)
        if self._betting:
            prices = prices._replace(doubt=prices.doubt * unexplained / variance + unexplained)
        elif judged:
            spec, ways = self._plan.spec, _ways_with_judge(prices, unexplained, reliance, self._plan.spec)
            prices = min(ways, key=lambda way: _audit_seconds(pick(seed, recent, pool, predictor, way), reliance, spec))
        self._verdicts_used = len(judged.finished) if judged else 0
        return Policy(
            predictor,
            prices,
            variance + DOUBT * summary.variance,
            typical=pick(seed, trial, pool, predictor, prices) if judged or self._betting else first,
            judged=None if recent is trial else pick(seed, recent, pool, predictor, prices),
            reliance=reliance,
            worth_probing=summary.worth_probing and not (self._betting or by_crowd or reading),
        )

    def _fit(self, observations: list[Observation], correlation: float) -> Predictor:
        triples = np.array([triple for observation in observations for triple in observation.triples], np.int64)
        examples = Examples(
            np.array([label for observation in observations for label in observation.correct], np.float64),
            self._pool.levels[triples],
            np.array([family[triples] for family in self._pool.families if len(family)]),
            np.cumsum([0, *[len(observation.triples) for observation in observations]]),
            np.array([observation.random for observation in observations], np.bool_),
        )
        if judged := self._judged:
            accepted = accepted_share(judged.grades[np.fromiter(judged.finished, np.int64)])
            examples = examples._replace(grades=judged.grades[triples], accepted=accepted)
        return fit(examples, self._is_score, self._slots, correlation)


def _worth(policy: Policy, typical: Picked, entries: float) -> float:
    """Of a draw with this many nominees, in simple random labels."""
    return policy.variance / (typical.variance + typical.scatter / entries)


def _ways_with_judge(prices: Prices, unexplained: float, reliance: float, spec: AuditSpec) -> list[Prices]:
    """Steering and depth lower the variance. Where the stop is only counting draws, it is cheaper to do without."""
    ways = [prices._replace(doubt=reliance * _doubt_of_judge(unexplained, spec) + (1 - reliance) * prices.doubt)]
    if reliance == 1:
        ways.append(prices._replace(doubt=unexplained + _floor_variance(spec), steering=0.0))
        if prices.subject:
            ways += [way._replace(correlation=(1.0, way.correlation[1])) for way in ways]
    return ways


def _audit_seconds(typical: Picked, reliance: float, spec: AuditSpec) -> float:
    """In proportion to the cost of an audit of such draws, which must both reach the margin and meet any blind spot."""
    return typical.cost * max(MARGIN_NEEDS * typical.residual, reliance * _floor_variance(spec) / typical.exposure)


def _doubt_of_judge(unexplained: float, spec: AuditSpec) -> float:
    """Enough that triples of which the judge is sure are checked as often as the stop demands.

    An audit of n = (z·s/margin)² draws, with s the mean spread, checks such triples as n·√doubt/s random labels would.
    """
    product = _floor_variance(spec)
    return JUDGE_DOUBT * unexplained + (math.sqrt(unexplained**2 + 4 * product**2) - unexplained) / 2


def _floor_variance(spec: AuditSpec) -> float:
    """With less variance than this in a draw, an audit would end before it could meet a judge's blind spot."""
    return -math.log(1 - spec.confidence) * spec.margin / z_score(spec.confidence) ** 2
