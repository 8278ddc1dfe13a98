"""One audit's inference graphs, and how far its shared knowledge has settled each of them."""

from dataclasses import dataclass

from ...domain.draws import DrawKey
from ...domain.inference_graphs import InferenceGraph, MentionNode, Outcome, QuestionKey, Tally, TripleNode
from ...domain.plans import Plan
from ...domain.questions import MentionQuestion, Question, Reply, selection
from ...domain.standalone import StandaloneQuestion
from .clauses import Clause
from .knowledge import Knowledge

MISSED_PAIRS = 0.05
"""As a part of the margin: how much linking accuracy may lose to candidates that are never shown."""


@dataclass(slots=True)
class DrawState:
    """A draw's inference graph, its rule instances as clauses, and its outcome once every scored node is settled."""

    ig: InferenceGraph
    clauses: list[Clause]
    outcome: Outcome | None = None


Changes = dict[DrawKey, Outcome | None]
"""The inference graphs that were completed, relabelled or reopened (None)."""


class Inference(Knowledge):
    """Deterministic: the same calls in the same order give the same state, so replaying events rebuilds it."""

    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self.plan = plan
        self.draws: dict[DrawKey, DrawState] = {}
        self._scoring_triple: dict[int, list[DrawKey]] = {}
        self._scoring_mention: dict[int, list[DrawKey]] = {}
        self._in_context: dict[QuestionKey, list[DrawKey]] = {}
        """The inference graphs that hold each unscored node, and each standalone question."""
        self._standalone: dict[QuestionKey, Reply] = {}
        self._tallies: dict[QuestionKey, tuple[Tally, ...]] = {}

    @property
    def answered(self) -> int:
        """The questions that people have settled."""
        mentions = sum(len(linking.answers) for linking in self.entities.values())
        return len(self.labels) - len(self._reasons) + mentions + len(self._standalone)

    def add(self, key: DrawKey, ig: InferenceGraph) -> Changes:
        """Take in an inference graph. Adding one again does nothing."""
        if key in self.draws:
            return {}
        self.draws[key] = DrawState(ig, self._learn(ig) if ig.instances or ig.mentions else [])
        for triple in ig.triples:
            if triple.scored:
                self._scoring_triple.setdefault(triple.triple, []).append(key)
            else:
                self._in_context.setdefault(triple.key, []).append(key)
        for mention in ig.mentions:
            if mention.scored:
                self._scoring_mention.setdefault(mention.mention, []).append(key)
            else:
                self._in_context.setdefault(mention.key, []).append(key)
        for question in ig.questions:
            self._in_context.setdefault(question.key, []).append(key)
        return self._update_outcomes([key])

    def decide(self, question: Question, reply: Reply) -> Changes:
        """Take in the settled answer to a question, in place of any earlier one."""
        if isinstance(question, StandaloneQuestion):
            self._standalone[question.key] = reply
            return self._update_outcomes([*self._in_context.get(question.key, ())])
        self._decide(question, reply)
        return self._update_outcomes([])

    def withdraw(self, *questions: Question) -> Changes:
        """Forget the answers to these questions, if any, and everything that rested on them.

        Pass many at once where there are many: each call goes over all the answers about each entity that it touches.
        """
        self._withdraw(question for question in questions if not isinstance(question, StandaloneQuestion))
        forgotten = [question.key for question in questions if self._standalone.pop(question.key, None) is not None]
        return self._update_outcomes([key for about in forgotten for key in self._in_context.get(about, ())])

    def withdraw_rule(self, rule: int) -> Changes:
        """Stop using a rule for good, and forget what it inferred."""
        self._withdraw_rule(rule)
        return self._update_outcomes([])

    def tally(self, tallies: dict[QuestionKey, tuple[Tally, ...]]) -> Changes:
        """Take in the crowd's votes on these questions, which their outcomes carry."""
        touched: list[DrawKey] = []
        for about, counted in tallies.items():
            if counted != self._tallies.get(about, ()):
                self._tallies[about] = counted
                scoring = {"triple": self._scoring_triple, "mention": self._scoring_mention}.get(about[0], {})
                touched += (*scoring.get(about[1], ()), *self._in_context.get(about, ()))
        return self._update_outcomes(touched)

    def outcome(self, key: DrawKey) -> Outcome | None:
        """The labels of the scored nodes, or None while any is open."""
        return self.draws[key].outcome

    def _outcome(self, ig: InferenceGraph) -> Outcome | None:
        triples, groups = {}, {}
        for triple in ig.triples:
            if triple.scored:
                if (label := self.labels.get(triple.triple)) is None:
                    return None
                triples[triple.triple] = label
        for mention in ig.mentions:
            if mention.scored:
                if (leader := self.entities[mention.entity].placement(mention.mention)) is None:
                    return None
                groups[mention.mention] = leader
        outcome = Outcome(triples, groups)
        for question in ig.questions:
            if question.key not in self._standalone:
                return None
            outcome.replies += (selection(self._standalone[question.key]),)
        if self._tallies:
            keys = [node.key for nodes in (ig.triples, ig.mentions, ig.questions) for node in nodes]
            outcome.tallies = tuple(tally for about in keys for tally in self._tallies.get(about, ()))
        return outcome

    def _update_outcomes(self, touched: list[DrawKey]) -> Changes:
        for triple in self._relabelled:
            touched += self._scoring_triple.get(triple, ())
        for mention in self._moved:
            touched += self._scoring_mention.get(mention, ())
        self._relabelled.clear()
        self._moved.clear()
        changes: Changes = {}
        for key in dict.fromkeys(touched):
            draw = self.draws[key]
            if (outcome := self._outcome(draw.ig)) != draw.outcome:
                draw.outcome = changes[key] = outcome
        return changes

    def questions(self, key: DrawKey) -> list[Question]:
        """The open questions on scored nodes; empty just when the draw is complete."""
        ig = self.draws[key].ig
        nodes: tuple[TripleNode | MentionNode, ...] = ig.triples + ig.mentions
        on_nodes = [question for node in nodes if node.scored and (question := self.question(key, node))]
        return [*on_nodes, *(question for question in ig.questions if question.key not in self._standalone)]

    def question(self, key: DrawKey, node: TripleNode | MentionNode) -> Question | None:
        """What to ask about one node of a draw, scored or not; None if there is nothing to ask."""
        if isinstance(node, TripleNode):
            return None if node.triple in self.labels else node
        linking = self.entities[node.entity]
        if linking.placement(node.mention) is not None:
            return None
        if linking.placed:
            return linking.question(node, MISSED_PAIRS * self.plan.margin("linking"))
        first = self.first_mention(key, node.entity)
        group, anchor = linking.group(node.mention), linking.group(first.mention)
        return None if group is anchor or group in anchor.apart else MentionQuestion(node, (first,))

    def first_mention(self, key: DrawKey, entity: int) -> MentionNode:
        """What context is compared with while nothing of its entity is placed. It is placed by the first answer."""
        unsure = self.entities[entity].unsure
        return next(n for n in self.draws[key].ig.mentions if n.entity == entity and n.mention not in unsure)
