"""One audit's inference graphs, and how far its shared knowledge has settled each of them."""

from dataclasses import dataclass

from ...domain.draws import DrawKey
from ...domain.inference_graphs import InferenceGraph, MentionNode, Outcome, TripleNode
from ...domain.plans import Plan
from ...domain.questions import MentionQuestion, Question
from .clauses import Clause
from .knowledge import Knowledge


@dataclass(slots=True)
class Case:
    ig: InferenceGraph
    clauses: list[Clause]
    reported: Outcome | None = None
    """What `changes` last said of it."""


class Inference(Knowledge):
    """Deterministic: the same calls in the same order give the same state, so replaying events rebuilds it."""

    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self.plan = plan
        self.cases: dict[DrawKey, Case] = {}
        self._scoring_triple: dict[int, list[DrawKey]] = {}
        self._scoring_mention: dict[int, list[DrawKey]] = {}
        self._added: list[DrawKey] = []

    @property
    def answered(self) -> int:
        """Triples labelled, and mention questions answered, by people."""
        mentions = sum(len(linking.answers) for linking in self.entities.values())
        return len(self.labels) - len(self._reasons) + mentions

    @property
    def inferred(self) -> int:
        """Scored triples labelled by a rule: the answers saved."""
        return len(self._reasons.keys() & self._scoring_triple.keys())

    def add(self, key: DrawKey, ig: InferenceGraph) -> None:
        """Open a case. Adding one again does nothing."""
        if key in self.cases:
            return
        self.cases[key] = Case(ig, self._learn(ig) if ig.instances or ig.mentions else [])
        self._added.append(key)
        for triple in ig.triples:
            if triple.scored:
                self._scoring_triple.setdefault(triple.triple, []).append(key)
        for mention in ig.mentions:
            if mention.scored:
                self._scoring_mention.setdefault(mention.mention, []).append(key)

    def outcome(self, key: DrawKey) -> Outcome | None:
        """The labels of the scored nodes, or None while any is open."""
        ig = self.cases[key].ig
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
        return Outcome(triples, groups)

    def changes(self) -> list[tuple[DrawKey, Outcome | None]]:
        """The cases completed, relabelled or reopened (None) since the last call."""
        touched, self._added = self._added, []
        for triple in self._relabelled:
            touched += self._scoring_triple.get(triple, ())
        for mention in self._moved:
            touched += self._scoring_mention.get(mention, ())
        self._relabelled.clear()
        self._moved.clear()
        changes = []
        for key in dict.fromkeys(touched):
            case, outcome = self.cases[key], self.outcome(key)
            if outcome != case.reported:
                case.reported = outcome
                changes.append((key, outcome))
        return changes

    def questions(self, key: DrawKey) -> list[Question]:
        """The open questions on scored nodes; empty just when the case is complete."""
        ig = self.cases[key].ig
        nodes: tuple[TripleNode | MentionNode, ...] = ig.triples + ig.mentions
        return [question for node in nodes if node.scored and (question := self.question(key, node))]

    def question(self, key: DrawKey, node: TripleNode | MentionNode) -> Question | None:
        """What to ask about one node of a case, scored or not; None if there is nothing to ask."""
        if isinstance(node, TripleNode):
            return None if node.triple in self.labels else node
        linking = self.entities[node.entity]
        if linking.placement(node.mention) is not None:
            return None
        if linking.placed:
            candidates = linking.candidates(node.mention)
            return MentionQuestion(node, candidates) if candidates else None
        first = self.first_mention(key, node.entity)
        group, anchor = linking.group(node.mention), linking.group(first.mention)
        return None if group is anchor or group in anchor.apart else MentionQuestion(node, (first,))

    def first_mention(self, key: DrawKey, entity: int) -> MentionNode:
        """What context is compared with while nothing of its entity is placed. It is placed by the first answer."""
        unsure = self.entities[entity].unsure
        return next(n for n in self.cases[key].ig.mentions if n.entity == entity and n.mention not in unsure)
