"""Between questions and replies, which are row numbers, and tasks and judgements, which are the user's words."""

import re

from ..common.ids import unknown
from ..domain.errors import UserError
from ..domain.inference_graphs import TripleNode, Verdict
from ..domain.questions import CANNOT_TELL, NEW_ENTITY, Question, Reply
from .events import Leased
from .schemas import Judgement, MentionTask, Task, TripleTask
from .state import HelperState

_TASK_ID = re.compile("([0-9a-f]{16})-(0|[1-9][0-9]{0,9})")


def task_id(state: HelperState, task: int) -> str:
    return f"{state.audit_id}-{task}"


def parse_task_id(id: str) -> tuple[str, int]:
    """The audit's id and the task's number."""
    if not (parts := _TASK_ID.fullmatch(id)):
        raise unknown("task", id)
    return parts[1], int(parts[2])


def lease_numbered(state: HelperState, task: int) -> Leased:
    if task >= len(state.leases.tasks):
        raise unknown("task", task_id(state, task))
    return state.leases.tasks[task]


def as_task(state: HelperState, lease: Leased) -> Task:
    """Holds no score, prediction or other answer, and does not show whether it is a second vote or gold."""
    id, question = task_id(state, lease.task), lease.question
    if isinstance(question, TripleNode):
        return TripleTask(id=id, triple=state.triples[question.triple])
    candidates = [state.mentions[candidate.mention] for candidate in question.candidates]
    return MentionTask(id=id, mention=state.mentions[question.node.mention], candidates=candidates)


def as_reply(state: HelperState, question: Question, judgement: Judgement) -> Reply:
    if isinstance(question, TripleNode):
        if judgement.verdict is None:
            raise UserError("This task is about a triple: answer it with a `verdict`.")
        return judgement.verdict
    if judgement.verdict is Verdict.UNSURE:
        return CANNOT_TELL
    if judgement.verdict is not None:
        raise UserError("This task is about a mention: answer it with `same_as`, or with the verdict `unsure`.")
    if judgement.same_as is None:
        return NEW_ENTITY
    for candidate in question.candidates:
        if state.mentions[candidate.mention].id == judgement.same_as:
            return candidate.mention
    raise UserError(f"{judgement.same_as[:64]!r} is not one of this task's candidates.")
