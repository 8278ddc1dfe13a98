"""When two questions are the same one, although each inference graph has its own nodes."""

from ...domain.inference_graphs import TripleNode
from ...domain.questions import Question

QuestionKey = int | tuple[int, ...]


def question_key(question: Question) -> QuestionKey:
    """A triple's row number; or a mention's, followed by its candidates'."""
    if isinstance(question, TripleNode):
        return question.triple
    return (question.node.mention, *sorted(candidate.mention for candidate in question.candidates))
