"""How far each annotator can be believed, learnt one vote at a time.

Reliability is balanced accuracy: the mean of how often someone is right when the truth is yes and when it is no. A
person who calls everything correct is mostly right on a good graph, and still tells us nothing. Each has one weight for
both replies, and the truth starts at even odds. Separate weights (Dawid and Skene) or a learnt prior would feed on the
decisions that they made themselves, and drift towards one reply.
"""

from collections import defaultdict
from typing import NamedTuple

from ...domain.inference_graphs import Verdict
from ...domain.questions import CANNOT_TELL, NEW_ENTITY, Question, Reply
from ...domain.standalone import Selection

PRIOR, PRIOR_VOTES = 0.87, 8.0
"""A newcomer is taken to have been right this often, in this many votes of each kind."""


class Mark(NamedTuple):
    """One vote, set against what turned out to be true."""

    annotator: str
    truth_is_yes: bool
    """The triple is correct, or the mention is a known entity."""
    right: bool
    weight: float


def mark(annotator: str, reply: Reply, truth: Reply, weight: float = 1.0) -> Mark:
    return Mark(annotator, is_yes(truth), reply == truth, weight)


def is_yes(reply: Reply) -> bool:
    return not reply.empty if isinstance(reply, Selection) else reply not in (Verdict.INCORRECT, NEW_ENTITY)


def abstains(reply: Reply) -> bool:
    return reply in (Verdict.UNSURE, CANNOT_TELL)


class Reliability:
    def __init__(self) -> None:
        self._marks: defaultdict[str, dict[tuple[bool, bool], float]] = defaultdict(lambda: defaultdict(float))

    def add(self, marks: list[Mark], times: int = 1) -> None:
        """With `times` -1, take them back."""
        for annotator, truth_is_yes, right, weight in marks:
            self._marks[annotator][truth_is_yes, right] += times * weight

    def checked(self, annotator: str) -> int:
        return round(sum(self._marks[annotator].values()))

    def of(self, annotator: str) -> float:
        marks = self._marks[annotator]
        tallies = [(marks[kind, True], marks[kind, False]) for kind in (True, False)]
        return sum((right + PRIOR * PRIOR_VOTES) / (right + wrong + PRIOR_VOTES) for right, wrong in tallies) / 2

    def posterior(self, question: Question, votes: dict[str, Reply]) -> dict[Reply, float]:
        """For each reply given, the chance that it is the true one. No vote counts against what it says."""
        options = len(question.options)
        odds = dict.fromkeys(votes.values(), 1.0)
        for annotator, reply in votes.items():
            accuracy = self.of(annotator)
            odds[reply] *= max(1.0, accuracy / (1 - accuracy) * (options - 1))
        total = sum(odds.values()) + options - len(odds)
        return {reply: weight / total for reply, weight in odds.items()}
