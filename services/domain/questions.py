"""What a person is asked, and what they can reply.

Every kind of question has a `key`, which says what it is about, and `options`, the replies other than "unsure" that it
offers. Two questions are the same one if both are equal.
"""

from typing import NamedTuple

from .inference_graphs import MentionNode, QuestionKey, Standalone, TripleNode, Verdict
from .standalone import Selection, StandaloneQuestion

NEW_ENTITY = -1
CANNOT_TELL = -2


class MentionQuestion(NamedTuple):
    """Is this mention the same thing as one of the candidates? There is always at least one."""

    node: MentionNode
    candidates: tuple[MentionNode, ...]
    final: bool = False
    """Further candidates were left out as too unlikely, so "none of these" makes the mention a new thing."""

    @property
    def key(self) -> QuestionKey:
        return self.node.key

    @property
    def options(self) -> frozenset[int]:
        return frozenset([NEW_ENTITY, *(candidate.mention for candidate in self.candidates)])


Question = TripleNode | MentionQuestion | Standalone

Reply = Verdict | int | Selection
"""A verdict on a triple. For a mention: the candidate's row number, NEW_ENTITY or CANNOT_TELL."""


def selection(reply: Reply) -> Selection | None:
    """The reply to a standalone question, with None for "unsure"."""
    return reply if isinstance(reply, Selection) else None


def agree(question: Question, first: Reply, second: Reply) -> bool:
    if isinstance(question, StandaloneQuestion) and isinstance(first, Selection) and isinstance(second, Selection):
        return question.gist(first) == question.gist(second)
    return first == second
