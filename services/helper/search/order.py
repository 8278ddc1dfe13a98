"""Which question to ask next: the annotation order problem of Qi et al., section 5.2."""

import random
from typing import Protocol

from ...domain.costs import CostMeter
from ...domain.draws import DrawKey
from ...domain.effort import MachineTime
from ...domain.inference_graphs import NONE, MentionNode, TripleNode
from ...domain.questions import Question, Reply
from ..inference.graphs import Inference
from .position import Position, live_clauses
from .tree import Tree

FIRST_ROLLOUTS = 1000
"""Rollouts before first asking whether the choice is clear. They solve most small problems."""


class Search(Protocol):
    """Orders the questions of inference graphs. All but `choose` are hints, which let it work ahead."""

    def choose(
        self, audit_id: str, inference: Inference, key: DrawKey, meter: CostMeter, annotator: str
    ) -> Question | None:
        """The next question, or None if the inference graph is complete."""

    def begin(
        self, audit_id: str, inference: Inference, key: DrawKey, meter: CostMeter, annotator: str, question: Question
    ) -> None:
        """A task has gone out."""

    def prepare(self, audit_id: str, inference: Inference, key: DrawKey, meter: CostMeter) -> None:
        """This inference graph is the next to be started."""

    def answered(self, audit_id: str, annotator: str, reply: Reply) -> None:
        """The annotator's task has its answer."""

    def forget(self, audit_id: str) -> None:
        """The audit needs no more questions."""

    def drain(self, audit_id: str) -> MachineTime:
        """The machine time spent since the last call."""


def choose(
    inference: Inference, key: DrawKey, meter: CostMeter, annotator: str, rollouts: int, seed: int
) -> Question | None:
    """The question that leaves the least expected human time, or None if the inference graph is complete.

    The search takes at most `rollouts`; with 0 the order is greedy.
    """
    source = meter.last_source.get(annotator, NONE)
    clauses = live_clauses(inference, key)
    if not clauses:
        return choose_by_source(inference, key, source)
    position = Position(inference, key, meter, source, clauses)
    tree = Tree(position, position.root, rollouts, seed)
    while tree.growing and not tree.is_clear():
        tree.grow(max(FIRST_ROLLOUTS, tree.rollouts))
    return inference.question(key, position.tasks[tree.best()])


def choose_at_random(
    inference: Inference, key: DrawKey, meter: CostMeter, annotator: str, rollouts: int, seed: int
) -> Question | None:
    """Stands in for `choose`, to measure what the order is worth."""
    questions = inference.questions(key)
    return random.Random(f"{seed} {key} {len(questions)}").choice(questions) if questions else None


def choose_by_source(inference: Inference, key: DrawKey, last_source: int) -> Question | None:
    """Where no rule can fire, all that order can save is reading a source twice."""
    ig, labels = inference.draws[key].ig, inference.labels
    first: TripleNode | MentionNode | None = None
    for triple in ig.triples:
        if triple.scored and triple.triple not in labels:
            if triple.source == last_source:
                return triple
            first = first or triple
    for mention in ig.mentions:
        linking = inference.entities[mention.entity]
        if mention.scored and linking.placement(mention.mention) is None:
            # An entity's first mention is read just before the first question on it.
            unread = None if linking.read else linking.placed[0].leader
            if mention.source == (unread.source if unread else last_source):
                return inference.question(key, mention)
            first = first or mention
    return inference.question(key, first) if first else next(iter(inference.questions(key)), None)
