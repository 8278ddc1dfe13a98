"""The kinds of question. Each has a module that puts it into the user's words and reads the answer."""

from typing import Any, Protocol

from ...domain.questions import Question, Reply
from ..schemas import Judgement, Task
from ..state import HelperState
from . import duplicate, facts, mention, triple


class Kind(Protocol):
    def task(self, state: HelperState, id: str, question: Any) -> Task:
        """Holds no score, prediction or other answer, and does not show whether it is a second vote or a test."""

    def reply(self, state: HelperState, question: Any, judgement: Judgement) -> Reply:
        """Raises UserError if the judgement does not answer this question."""

    def judgement(self, state: HelperState, question: Any, reply: Any) -> Judgement:
        """The inverse of `reply`."""


KINDS: dict[str, Kind] = {"triple": triple, "mention": mention, "duplicate": duplicate, "facts": facts}


def kind_of(question: Question) -> Kind:
    return KINDS[question.key[0]]
