"""Is this mention the same thing as one of the candidates?"""

from ...domain.errors import UserError
from ...domain.inference_graphs import Verdict
from ...domain.questions import CANNOT_TELL, NEW_ENTITY, MentionQuestion
from ..schemas import Judgement, MentionTask
from ..state import HelperState


def task(state: HelperState, id: str, question: MentionQuestion) -> MentionTask:
    candidates = [state.mentions[candidate.mention] for candidate in question.candidates]
    return MentionTask(id=id, mention=state.mentions[question.node.mention], candidates=candidates)


def reply(state: HelperState, question: MentionQuestion, judgement: Judgement) -> int:
    if judgement.verdict is Verdict.UNSURE:
        return CANNOT_TELL
    if judgement.verdict is not None or judgement.ticked is not None:
        raise UserError("This task is about a mention: answer it with `same_as`, or with the verdict `unsure`.")
    if judgement.same_as is None:
        return NEW_ENTITY
    for candidate in question.candidates:
        if state.mentions[candidate.mention].id == judgement.same_as:
            return candidate.mention
    raise UserError(f"{judgement.same_as[:64]!r} is not one of this task's candidates.")


def judgement(state: HelperState, question: MentionQuestion, reply: int) -> Judgement:
    if reply == CANNOT_TELL:
        return Judgement(verdict=Verdict.UNSURE)
    return Judgement(same_as=None if reply == NEW_ENTITY else state.mentions[reply].id)
