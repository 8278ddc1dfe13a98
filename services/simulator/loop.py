"""One whole audit in one process: the code of the three services, called in a loop."""

from collections import deque
from collections.abc import Callable

from ..collector.estimation.estimation import Estimation
from ..domain.baselines import Inheritance
from ..domain.costs import CostMeter
from ..domain.draws import Draw, DrawKey
from ..domain.estimates import Estimate
from ..domain.plans import DRAWS_AHEAD, Measure, Plan
from ..domain.questions import Question, Reply
from ..helper.inference.graphs import Inference
from ..helper.search.order import choose, choose_at_random
from ..sampler.designs.choice import make_design
from ..sampler.designs.reaudit.baseline import Earlier, inherit
from ..sampler.graph import Graph

Annotator = Callable[[Question], Reply]

ROLLOUTS = 1000


class LocalAudit:
    """With `rollouts` None there is no search: the questions of an inference graph come in random order."""

    def __init__(
        self, graph: Graph, plan: Plan, rollouts: int | None = ROLLOUTS, inheritance: Inheritance | None = None
    ) -> None:
        self._graph, self._inheritance = graph, inheritance
        self.plan = plan
        self.meter = CostMeter(plan.costs)
        self.estimation = Estimation(plan, inheritance)
        self.inference = Inference(plan)
        for question, reply in inheritance.answers() if inheritance else ():
            self.inference.decide(question, reply)
        self.draws: dict[DrawKey, Draw] = {}
        self._choose, self._rollouts = (choose_at_random, 0) if rollouts is None else (choose, rollouts)
        self._designs = {measure: make_design(graph, plan, measure, inheritance) for measure in plan.measures}
        self._waiting: dict[Measure, deque[DrawKey]] = {measure: deque() for measure in plan.measures}

    def run(self, annotator: Annotator) -> dict[Measure, Estimate]:
        """Ask until every measure is done or the budget is spent. The measures take turns, a draw at a time."""
        turns = deque(self.plan.measures)
        while turns and not self._out_of_budget():
            measure = turns.popleft()
            if not self.estimation.done(measure) and (waiting := self._top_up(measure)):
                self._annotate(waiting.popleft(), annotator)
                turns.append(measure)
        return self.estimates()

    def estimates(self) -> dict[Measure, Estimate]:
        return {measure: self.estimation.estimate(measure, self._out_of_budget()) for measure in self.plan.measures}

    def followed_by(self, graph: Graph, plan: Plan) -> "LocalAudit":
        """A re-audit of a new version of the graph."""
        outcomes = {key: self.inference.outcome(key) for key in self.draws}
        earlier = Earlier(self._graph, self.plan, self._inheritance, self.draws, outcomes)
        rollouts = None if self._choose is choose_at_random else self._rollouts
        return LocalAudit(graph, plan, rollouts, inherit(graph, plan, earlier))

    def _top_up(self, measure: Measure) -> deque[DrawKey]:
        design, waiting = self._designs[measure], self._waiting[measure]
        while len(waiting) <= DRAWS_AHEAD and (draw := design.propose()):
            design.record(draw)
            self.draws[draw.key] = draw
            self.estimation.add(draw)
            self.inference.add(draw.key, draw.ig)
            waiting.append(draw.key)
        return waiting

    def _annotate(self, key: DrawKey, annotator: Annotator) -> None:
        inference, meter = self.inference, self.meter
        while inference.outcome(key) is None and not self._out_of_budget():
            question = self._choose(inference, key, meter, "", self._rollouts, self.plan.seed + meter.answers)
            assert question is not None
            reply = annotator(question)
            meter.charge(question, reply)
            inference.decide(question, reply)
        for changed, outcome in inference.changes():
            self.estimation.settle(changed, outcome)
            self._designs[changed.measure].learn(self.draws[changed], outcome)

    def _out_of_budget(self) -> bool:
        return self.plan.spec.budget.used_up(self.meter.answers, self.meter.seconds)
