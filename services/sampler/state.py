"""The sampler's view of one audit: its designs, and the draws that they still owe."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice
from typing import Literal

import numpy as np

from ..domain.baselines import Baseline
from ..domain.cards import TripleCard
from ..domain.draws import AnyDraw, DrawKey
from ..domain.estimates import Stop
from ..domain.excerpts import with_quote
from ..domain.facts import FactsQuestion
from ..domain.given_labels import GivenLabels
from ..domain.groups import GroupKey
from ..domain.inference_graphs import Outcome
from ..domain.messages import (
    AnnotatorRevoked,
    AuditChanged,
    AuditCreated,
    AuditFinished,
    Event,
    GraphChecked,
    IgAnnotated,
    IgIssued,
    IgsWanted,
    JudgeReported,
    TripleFacts,
)
from ..domain.plans import DRAWS_AHEAD, Plan
from ..domain.scores import as_reported
from ..domain.turns import Turn
from .designs.auto.design import Adaptive
from .designs.choice import make_design, standalone_cards
from .designs.cleaning.design import Cleaning
from .designs.design import JudgedDesign, Repriced
from .designs.reaudit.baseline import EarlierAudit, deleted_cards, make_baseline
from .designs.reaudit.design import PartsDesign
from .doubted_groups import doubted_groups
from .given.first_draw import given_draw, given_in_words
from .graph import Graph
from .groupings import Groupings
from .judging.proposals import ProposalCall, Proposing
from .judging.state import Judged, Judging

_INSTANCES_READ = 2000
"""For the report's list of the rules that conclude a triple. A hub's triple can have millions."""
_INSTANCES_KEPT = 10
"""For each triple, to test those rules by. They are stored with every draw."""
HEAD_START = 3.0
"""Seconds for which the first draws wait for a judge that is working."""


class Drawn(Event):
    topic: Literal["drawn"] = "drawn"
    draw: AnyDraw


SamplerEvent = (
    AnnotatorRevoked
    | GraphChecked
    | Drawn
    | Judged
    | ProposalCall
    | AuditChanged
    | IgsWanted
    | IgAnnotated
    | AuditFinished
)


class SamplerState:
    def __init__(self, created: AuditCreated, graph: Graph) -> None:
        self.created = created
        self.controls = created.controls
        self.graph = graph
        self.groupings = Groupings(graph)
        self.draws: dict[DrawKey, AnyDraw] = {}
        self.outcomes: dict[DrawKey, Outcome | None] = {}
        self.stopped_by: Stop | None = None
        self.cut = 0
        self._draws_used: int | None = None
        self.revoked: set[str] = set()
        """The names of annotators whose tokens are gone. A new invitation must not take over their answers."""
        self.wants_check = not self.controls.plan.spec.focus
        plan = self.controls.plan
        self._designs = {measure: make_design(graph, plan, measure, created.earlier) for measure in plan.measures}
        self._drawn = dict.fromkeys(plan.measures, 0)
        self._wanted = dict.fromkeys(plan.measures, DRAWS_AHEAD)
        self._described_rules: set[int] = set()
        self.proposing = Proposing()
        design = self._designs.get("triples")
        self.cleaning = design if isinstance(design, Cleaning) else None
        self.judging = Judging(graph, plan, design) if plan.spec.judge and isinstance(design, JudgedDesign) else None

    def apply(self, event: SamplerEvent) -> None:
        match event:
            case Drawn(draw=draw):
                self.draws[draw.key] = draw
                self._drawn[draw.key.measure] += 1
                self._designs[draw.key.measure].record(draw)
                if self.judging and not draw.given:
                    self.judging.drawn.update(node.triple for node in draw.ig.triples)
            case Judged() if self.judging:
                self.judging.apply(event)
                if self.cleaning:
                    self.cleaning.judge_halted = self.judge_halted
            case ProposalCall():
                self.proposing.apply(event)
                if self.judging:
                    self.judging.usage += event.usage
            case IgAnnotated(key=key, outcome=outcome):
                if self.draws[DrawKey(key.measure, self._drawn[key.measure] - 1)].last:  # a correction may reopen it
                    self._wanted[key.measure] = max(self._wanted[key.measure], self._drawn[key.measure] + 1)
                self.outcomes[key] = outcome
                if event.costs and isinstance(design := self._designs[key.measure], Repriced):
                    design.reprice(event.costs)
                self._designs[key.measure].learn(self.draws[key], outcome)
            case GraphChecked():
                self.wants_check = False
            case AnnotatorRevoked():
                self.revoked.add(event.annotator)
            case IgsWanted():
                self._wanted[event.measure] = max(self._wanted[event.measure], event.total)
            case AuditChanged(controls=controls):
                if controls.revision != self.controls.revision:
                    self.stopped_by = None  # until the collector has weighed the new plan
                    if self.judging:
                        self.judging.replan(controls.plan)
                    elif self.cleaning:
                        self.cleaning.replan(controls.plan)
                self.controls = controls
            case AuditFinished() if event.revision == self.controls.revision:
                self.stopped_by, self.cut, self._draws_used = event.stopped_by, event.cut, event.draws

    @property
    def running(self) -> bool:
        return self.controls.state == "running" and not self.stopped_by

    @property
    def demand(self) -> int:
        """The draws of triples that are wanted and not made."""
        return max(0, self._wanted.get("triples", 0) - self._drawn.get("triples", 0))

    @property
    def judge_halted(self) -> bool:
        return bool(self.judging and self.judging.halted)

    def claims_to_judge(self, busy: Collection[int] = ()) -> list[int]:
        return self.judging.wanted(self.demand, busy) if self.judging and self.running else []

    def doubted(self) -> tuple[GroupKey, ...]:
        """The groups on which the judge's verdicts are clearly lower than on the rest."""
        return doubted_groups(self.groupings, self.judging) if self.judging and self.created.groupings else ()

    def stretches_to_propose(self) -> list[FactsQuestion]:
        plan = self.controls.plan
        proposes = plan.spec.judge and self.running and "completeness" in plan.measures
        return self.proposing.wanted(self.draws.values(), self.outcomes) if proposes else []

    def waits_for_judge(self, now: float) -> bool:
        """Only at the very start, and briefly: people never wait on a model."""
        if self.draws or not self.judging or now > self.created.created_at + HEAD_START:
            return False
        return not self.judging.troubled and bool(self.claims_to_judge())

    @property
    def owes_draws(self) -> bool:
        return not self.controls.plan.spec.unattended and any(
            self._drawn[measure] < wanted for measure, wanted in self._wanted.items()
        )

    def owed_draws(self) -> Iterator[AnyDraw]:
        """Each must be applied, as `Drawn`, before the next is taken."""
        given, first = self.created.given, self._designs.get("triples")
        if given and not self._drawn["triples"] and isinstance(first, Adaptive | PartsDesign):
            yield given_draw(given, self.graph.population.triples, set_apart=isinstance(first, Adaptive))
        for measure, design in self._designs.items():
            yield from islice(iter(design.propose, None), max(0, self._wanted[measure] - self._drawn[measure]))

    def as_baseline(
        self, graph: Graph, plan: Plan, same_files: bool = False, given: GivenLabels | None = None
    ) -> Baseline:
        """What an audit of the graph's next version can take over from this one."""
        built_on, own_plan = self.created.earlier, self.controls.plan
        used = self._draws_used if self.stopped_by else None
        earlier = EarlierAudit(self.graph, own_plan, built_on, self.draws, self.outcomes, same_files, used)
        return make_baseline(graph, plan, earlier, given)

    def in_words(self, draw: AnyDraw) -> IgIssued:
        if draw.given:
            return given_in_words(self.graph, draw, self._facts)
        graph, ig = self.graph, draw.ig
        deleted = deleted_cards(self.created.earlier, draw)
        facts = {node.triple: self._facts(node.triple) for node in ig.triples if node.triple not in deleted}
        rules = {instance.rule for instance in ig.instances}
        rules.update(rule for fact in facts.values() for rule, _ in fact.concluded_by)
        rules -= self._described_rules
        self._described_rules |= rules
        return IgIssued(
            draw=draw,
            triples={triple: self._card(triple) for triple in facts} | deleted,
            mentions={node.mention: graph.mention_card(node.mention) for node in ig.mentions},
            facts=facts | dict.fromkeys(deleted, TripleFacts(None, ())),
            rules={rule: graph.grounding.rules[rule] for rule in rules},
            cards=standalone_cards(graph, draw),
        )

    def _card(self, triple: int) -> TripleCard:
        card, opinion = self.graph.triple_card(triple), self.judging and self.judging.opinions.get(triple)
        return with_quote(card, opinion.quote) if opinion and opinion.quote else card

    def _facts(self, triple: int) -> TripleFacts:
        graph, grounding = self.graph, self.graph.grounding
        given = zip(graph.score_names, graph.scores[:, triple].tolist(), strict=True)
        scores = {name: as_reported(score) for name, score in given if np.isfinite(score)}
        instances = grounding.triple_instances[slice(*grounding.triple_starts[triple : triple + 2])][:_INSTANCES_READ]
        heads = grounding.literal_starts[instances + 1] - 1
        own = grounding.literal_triple[heads] == triple
        conclusions = zip(
            grounding.rule[instances[own]].tolist(), grounding.literal_positive[heads[own]].tolist(), strict=True
        )
        tests = tuple(map(grounding.instance, instances[own][:_INSTANCES_KEPT].tolist()))
        if self.controls.plan.question == "supported":
            tests = tuple(filter(graph.within_one_source, tests))
        opinion = self.judging.opinions.get(triple) if self.judging else None
        confidence, origin = scores.pop("confidence", None), graph.origins.of(triple) if graph.origins else None
        rules, groups = tuple(sorted(set(conclusions))), self.groupings.of([triple])[triple]
        return TripleFacts(confidence, rules, tests, scores, opinion, origin=origin, groups=groups)


def issue_draws(turn: Turn[SamplerState], in_words: bool = True) -> None:
    """Make the draws that are owed, and send them. A simulated annotator may need no words."""
    for draw in turn.state.owed_draws() if turn.state.owes_draws else ():
        turn.record(Drawn(draw=draw))
        turn.send(
            turn.state.in_words(draw) if in_words else IgIssued(draw=draw, triples={}, mentions={}, facts={}, rules={})
        )


def record_verdicts(turn: Turn[SamplerState], event: Judged) -> None:
    state = turn.state
    assert state.judging
    turn.record(event)
    unattended = event.opinions if state.controls.plan.spec.unattended else {}
    late = {triple: opinion for triple, opinion in event.opinions.items() if triple in state.judging.drawn}
    claims = {triple: replace(state.graph.triple_card(triple), passages=()) for triple in unattended}
    status, revision, doubted = state.judging.status(state.demand), state.controls.revision, state.doubted()
    turn.send(
        JudgeReported(status=status, opinions=unattended or late, claims=claims, revision=revision, doubted=doubted)
    )
