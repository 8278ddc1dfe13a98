"""What the report and the labels files are both made from."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from ...domain.groups import Membership, Suspect
from ...domain.inference_graphs import NONE, Label, MentionNode, TripleNode, Verdict
from ...domain.measures import Measure
from ...domain.messages import Answer, Fault
from ...domain.questions import CANNOT_TELL, NEW_ENTITY, MentionQuestion
from ...domain.standalone import Selection
from ..estimation.breakdowns import Allowances, allowances, weighted_labels
from ..estimation.triples import Weighted
from ..state import CollectorState


class Remarks(NamedTuple):
    faults: list[Fault]
    notes: list[str]
    overruled_notes: list[str]


class Findings:
    def __init__(self, state: CollectorState, suspects: Sequence[Suspect] = ()) -> None:
        self.state = state
        self.suspects = list(suspects)
        self.view = state.view()

    @cached_property
    def labels(self) -> dict[int, Label]:
        """Of triples: those of completed draws, and trusted answers in draws that are not."""
        labels = {
            answer.question.triple: Label(answer.reply)
            for answer in self._trusted
            if isinstance(answer.question, TripleNode) and isinstance(answer.reply, Verdict)
        }
        for outcome in filter(None, self.state.outcomes.values()):
            labels |= outcome.triples
        size = self.state.plan.population.triples  # a re-audit numbers the deleted triples after the graph's own
        return {triple: label for triple, label in labels.items() if triple < size}

    @cached_property
    def given(self) -> set[int]:
        """The triples whose labels people had beforehand, and may have picked in any way."""
        given = self.state.created.given
        return {node.triple for node, _ in given.labels} - self.triple_answers.keys() if given else set()

    @cached_property
    def groups(self) -> dict[int, int]:
        """For each mention, one that stands for all that are the same thing, or NONE if people were unsure.

        Like `labels`, it has trusted answers that no completed draw holds.
        """
        state = self.state
        groups = {m: group for outcome in filter(None, state.outcomes.values()) for m, group in outcome.groups.items()}
        earlier = {node.mention: group for node, group in state.created.earlier.placed} if state.created.earlier else {}
        replies = {
            answer.question.node.mention: (answer.question, answer.reply)
            for answer in self._trusted
            if isinstance(answer.question, MentionQuestion) and isinstance(answer.reply, int)
        }
        for mention, (question, reply) in replies.items():
            for candidate in question.candidates:
                groups.setdefault(candidate.mention, earlier.get(candidate.mention, candidate.mention))
            groups.setdefault(mention, {NEW_ENTITY: mention, CANNOT_TELL: NONE}.get(reply, groups.get(reply, NONE)))
        return groups

    @cached_property
    def things(self) -> list[list[list[int]]]:
        """For each entity, the mentions of each thing that was linked to it. The entity's own thing comes first.

        That is the one with most mentions; of equals, the one that goes by the entity's name, or else the earliest.
        """
        cards, entities = self.state.mentions, dict[int, dict[int, list[int]]]()
        for mention, group in sorted(self.groups.items()):
            if group != NONE:
                entities.setdefault(self._mention_nodes[mention].entity, {}).setdefault(group, []).append(mention)

        def rank(mentions: list[int]) -> tuple[int, bool]:
            return -len(mentions), not any(cards[m].surface.casefold() == cards[m].entity.casefold() for m in mentions)

        return [sorted(things.values(), key=rank) for things in entities.values()]

    @cached_property
    def weighted(self) -> dict[int, Weighted]:
        return weighted_labels(self.state.plan, self.state.estimation)

    @cached_property
    def allowances(self) -> Allowances:
        return allowances(self.state.plan, self.state.estimation)

    @cached_property
    def memberships(self) -> dict[int, Membership]:
        drawn = {triple: facts.groups for triple, facts in self.state.facts.items() if facts.groups}
        return self.state.created.memberships | drawn

    @cached_property
    def triple_answers(self) -> dict[int, list[Answer]]:
        answers: dict[int, list[Answer]] = {}
        for answer in self.state.answers.values():
            if isinstance(answer.question, TripleNode):
                answers.setdefault(answer.question.triple, []).append(answer)
        return answers

    @cached_property
    def mention_answers(self) -> dict[int, list[Answer]]:
        """For each mention that people were shown. One that was only a candidate has none."""
        answers: dict[int, list[Answer]] = {}
        for answer in self.state.answers.values():
            if isinstance(question := answer.question, MentionQuestion):
                answers.setdefault(question.node.mention, []).append(answer)
                for candidate in question.candidates:
                    answers.setdefault(candidate.mention, [])
        return answers

    def settled(self, measure: Measure) -> Iterator[tuple[Any, Any, Selection | None]]:
        """The standalone questions of a measure's completed draws, each with its card and its reply."""
        for key, draw in self.state.draws.items():
            if key.measure == measure and (outcome := self.state.outcomes.get(key)):
                for question, reply in zip(draw.ig.questions, outcome.replies, strict=True):
                    yield question, self.state.cards[question.key], reply

    def rule_text(self, label: Label) -> str | None:
        return self.state.rules[label.rule].text if label.rule in self.state.rules else None

    def remarks(self, triple: int) -> Remarks:
        """What people wrote of a labelled triple, with the notes of answers that did not stand set apart."""
        answers, verdict = self.triple_answers.get(triple, []), self.labels[triple].verdict
        upheld = [answer for answer in answers if answer.reply == verdict]
        return Remarks(
            faults=list(dict.fromkeys(answer.fault for answer in upheld if answer.fault)),
            notes=list(dict.fromkeys(answer.note for answer in upheld if answer.note)),
            overruled_notes=[answer.note for answer in answers if answer.note and answer.reply != verdict],
        )

    @cached_property
    def _trusted(self) -> list[Answer]:
        """The answers that need no second vote, with the owner's rulings last."""
        answers = [answer for answer in self.state.answers.values() if answer.authority != "crowd"]
        return sorted(answers, key=lambda answer: answer.authority == "owner")

    @cached_property
    def _mention_nodes(self) -> dict[int, MentionNode]:
        baseline = self.state.created.earlier
        earlier = [placed.node for placed in baseline.placed] if baseline else []
        drawn = [node for draw in self.state.draws.values() for node in draw.ig.mentions]
        return {node.mention: node for node in (*earlier, *drawn)}
