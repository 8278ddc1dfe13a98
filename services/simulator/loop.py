"""One whole audit: simulated people, on a simulated clock, take tasks from the services and answer them."""

import heapq
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..domain.baselines import Baseline
from ..domain.estimates import Estimate
from ..domain.given_labels import GivenLabels
from ..domain.messages import Answer, AuditCreated, Controls
from ..domain.plans import Measure, Plan
from ..domain.questions import Question, Reply
from ..domain.review import Authority, ReviewPolicy
from ..helper.dispatch import Applicant
from ..helper.events import Leased
from ..sampler.graph import Graph
from .services import Judge, Services

ROLLOUTS = 1000
"""For each question: as many as the helper spends when it had no time to search ahead."""
LEASE_SECONDS = 300
"""The API's default."""
RETRY_SECONDS = 20
"""How soon someone who was told to wait asks again."""


@dataclass(frozen=True)
class Person:
    name: str
    answer: Callable[[Question], Reply | None]
    """None abandons the task: the person is back under another name, and the lease is left to expire."""
    trusted: bool = True
    seconds: Callable[[Question], float] = lambda question: 10.0
    """How far the clock moves while they work on a task."""
    timer: Callable[[Question], float | None] = lambda question: None
    """The seconds that their answer reports."""


class LocalAudit:
    """With `rollouts` None there is no search. With `in_words`, the states also hold the cards that people read."""

    def __init__(
        self,
        graph: Graph,
        plan: Plan,
        rollouts: int | None = ROLLOUTS,
        baseline: Baseline | None = None,
        review: ReviewPolicy | None = None,
        in_words: bool = False,
        judge: Judge | None = None,
        given: GivenLabels | None = None,
    ) -> None:
        created = AuditCreated(
            audit_id="0" * 16,
            created_at=0,
            graph_id="",
            graph_name="",
            fingerprint=graph.fingerprint,
            review=review or ReviewPolicy(),
            controls=Controls(plan, "", "", LEASE_SECONDS),
            earlier=baseline,
            given=given,
        )
        self.plan, self._rollouts, self._in_words = plan, rollouts, in_words
        self.services = services = Services(created, graph, rollouts, in_words, judge)
        services.actions.now = 0.0
        self.sampler, self.helper, self.collector = (
            services.sampler.state,
            services.helper.state,
            services.collector.state,
        )
        self.meter, self.inference, self.draws = self.helper.meter, self.helper.inference, self.sampler.draws
        self.estimation = self.collector.estimation

    def run(self, annotator: Callable[[Question], Reply]) -> dict[Measure, Estimate]:
        """One trusted person answers everything."""
        return self.run_team([Person("annotator", annotator)])

    def run_team(self, team: Sequence[Person]) -> dict[Measure, Estimate]:
        """Until the audit finishes, or no one on this team can take it further."""
        actions, deliver = self.services.actions, self.services.deliver
        agenda: list[tuple[float, int, str, Leased | None]] = [
            (actions.now, number, person.name, None) for number, person in enumerate(team)
        ]
        last_progress = actions.now
        while agenda:
            actions.now, number, name, lease = heapq.heappop(agenda)
            person, now = team[number], actions.now
            if lease and (reply := person.answer(lease.question)) is not None:
                authority: Authority = "trusted" if person.trusted else "crowd"
                seconds = person.timer(lease.question)
                actions.store(
                    Answer(lease.task, name, lease.question, reply, now, authority, lease.gold, seconds=seconds)
                )
                deliver()
                last_progress = now
            elif lease:
                name, last_progress = f"{name}+", now
            lease = actions.lease(Applicant(name, person.trusted))
            deliver()
            if lease:
                heapq.heappush(agenda, (now + person.seconds(lease.question), number, name, lease))
            elif self.helper.status != "finished" and (now < last_progress + 2 * LEASE_SECONDS or _at_work(agenda)):
                heapq.heappush(agenda, (now + RETRY_SECONDS, number, name, None))
        return self.estimates()

    def estimates(self) -> dict[Measure, Estimate]:
        return self.collector.estimates()

    def followed_by(self, graph: Graph, plan: Plan, judge: Judge | None = None) -> "LocalAudit":
        """A re-audit of a new version of the graph."""
        baseline = self.sampler.as_baseline(graph, plan)
        return LocalAudit(graph, plan, self._rollouts, baseline, self.sampler.created.review, self._in_words, judge)


def _at_work(agenda: list[tuple[float, int, str, Leased | None]]) -> bool:
    return any(lease for *_, lease in agenda)
