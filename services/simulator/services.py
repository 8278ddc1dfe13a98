"""The three services in memory: their own states and logic, with turns that store nothing and a bus without delay."""

from collections import deque
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from ..collector.state import CollectorState
from ..domain.costs import CostMeter
from ..domain.draws import DrawKey
from ..domain.effort import MachineTime
from ..domain.judging import JudgeVerdict
from ..domain.messages import AuditCreated, Event, Message
from ..domain.questions import Question, Reply
from ..helper.actions import Actions
from ..helper.inference.graphs import Inference
from ..helper.search.order import choose, choose_at_random
from ..helper.state import HelperState
from ..sampler.graph import Graph
from ..sampler.judging.state import Judged
from ..sampler.state import SamplerState, issue_draws, record_verdicts

S = TypeVar("S", SamplerState, HelperState, CollectorState)
Judge = Callable[[int], float | None]
"""From a triple's row to a verdict. It keeps up with the draws, as a model that is faster than a person does."""


class MemoryTurn(Generic[S]):
    def __init__(self, state: S, bus: deque[Message]) -> None:
        self.state: S = state
        self.events: list[Event] = []
        self._bus = bus

    def record(self, event: Any) -> None:
        self.events.append(event)
        self.state.apply(event)

    def send(self, message: Message) -> None:
        self._bus.append(message)

    def announce(self, message: Message) -> None:
        self.record(message)
        self._bus.append(message)


class SearchOnDemand:
    """The helper's search, run when a question is wanted and for a set number of rollouts, so that runs repeat.

    With `rollouts` None, the questions of an inference graph come in random order.
    """

    def __init__(self, rollouts: int | None) -> None:
        self._choose, self._rollouts = (choose_at_random, 0) if rollouts is None else (choose, rollouts)
        self._nothing = MachineTime()

    def choose(
        self, audit_id: str, inference: Inference, key: DrawKey, meter: CostMeter, annotator: str
    ) -> Question | None:
        return self._choose(inference, key, meter, annotator, self._rollouts, inference.plan.seed + meter.answers)

    def begin(
        self, audit_id: str, inference: Inference, key: DrawKey, meter: CostMeter, annotator: str, question: Question
    ) -> None:
        pass

    def prepare(self, audit_id: str, inference: Inference, key: DrawKey, meter: CostMeter) -> None:
        pass

    def answered(self, audit_id: str, annotator: str, reply: Reply) -> None:
        pass

    def forget(self, audit_id: str) -> None:
        pass

    def drain(self, audit_id: str) -> MachineTime:
        return self._nothing


class Services:
    """One audit. Act through `actions`, or record an event in a service's turn, and then `deliver`."""

    def __init__(
        self, created: AuditCreated, graph: Graph, rollouts: int | None, in_words: bool, judge: Judge | None
    ) -> None:
        self._bus: deque[Message] = deque()
        self._in_words, self._judge = in_words, judge
        self.sampler = MemoryTurn(SamplerState(created, graph), self._bus)
        self.helper = MemoryTurn(HelperState(created), self._bus)
        self.collector = MemoryTurn(CollectorState(created, charted=False), self._bus)
        self.actions = Actions(self.helper, SearchOnDemand(rollouts))
        self._turns: dict[str, MemoryTurn[Any]] = {
            "sampler": self.sampler,
            "helper": self.helper,
            "collector": self.collector,
        }
        for turn in self._turns.values():
            turn.events.append(created)
        self.deliver()

    def deliver(self) -> None:
        """End each service's turn as the service does, and pass messages on until there are none."""
        bus, sampler, helper, collector = self._bus, self.sampler, self.helper, self.collector
        while True:
            if sampler.events:
                if self._judge:
                    self._consult(self._judge)
                issue_draws(sampler, self._in_words)
                sampler.events.clear()
            if helper.events:
                self.actions.follow_up()
                helper.events.clear()
            if collector.events and not bus:
                for message in collector.state.news():
                    collector.announce(message)
                collector.events.clear()
            if not bus:
                return
            while bus:
                message = bus.popleft()
                for recipient in message.recipients:
                    self._turns[recipient].record(message)

    def _consult(self, judge: Judge) -> None:
        state = self.sampler.state
        if (state.owes_draws or not state.draws) and (claims := state.claims_to_judge()):
            record_verdicts(self.sampler, Judged(opinions={triple: JudgeVerdict(judge(triple)) for triple in claims}))
