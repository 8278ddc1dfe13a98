"""Is this claim correct?"""

from ...domain.errors import UserError
from ...domain.inference_graphs import TripleNode, Verdict
from ...domain.instructions import stated_question
from ..schemas import Judgement, TripleTask
from ..state import HelperState


def task(state: HelperState, id: str, question: TripleNode) -> TripleTask:
    return TripleTask(id=id, triple=state.triples[question.triple], question=stated_question(state.controls.plan))


def reply(state: HelperState, question: TripleNode, judgement: Judgement) -> Verdict:
    if judgement.verdict is None:
        raise UserError("This task is about a triple: answer it with a `verdict`.")
    return judgement.verdict


def judgement(state: HelperState, question: TripleNode, reply: Verdict) -> Judgement:
    return Judgement(verdict=reply)
