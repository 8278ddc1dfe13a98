"""Between questions and replies, which are row numbers, and tasks and judgements, which are the user's words."""

import re

from ..common.ids import unknown
from ..domain.questions import Question, Reply
from .events import Leased
from .kinds import kind_of
from .schemas import Judgement, Task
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
    return kind_of(lease.question).task(state, task_id(state, lease.task), lease.question)


def as_reply(state: HelperState, question: Question, judgement: Judgement) -> Reply:
    return kind_of(question).reply(state, question, judgement)
