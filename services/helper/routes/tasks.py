from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

from fastapi import APIRouter

from ...common.http.access import Admin, Worker
from ...common.http.problems import USUAL, problems
from ...common.http.schemas import Name
from ...common.runtime import part
from ...common.tokens import Caller
from ...domain.errors import Forbidden
from ..actions import Actions
from ..dispatch import Applicant
from ..events import Leased
from ..schemas import AnswerRequest, Judgement, NextTask, Receipt, SkipRequest, TaskRequest
from ..service import Helper, as_next_task
from ..tasks import lease_numbered, parse_task_id

router = APIRouter(prefix="/v1/tasks", tags=["tasks"], responses=USUAL)
CurrentHelper = Annotated[Helper, part("helper")]


@router.post("/next")
async def next_task(request: TaskRequest, caller: Worker, helper: CurrentHelper) -> NextTask:
    """Lease a task. Until it is answered, skipped or expired, asking again gives the same one."""
    caller.confine(request.audit_id)
    return await helper.next_task(request.audit_id, Applicant(_acting_as(caller, request.annotator), caller.trusted))


@router.post("/{task_id}/answer", responses=problems(409))
async def answer_task(task_id: str, request: AnswerRequest, caller: Worker, helper: CurrentHelper) -> Receipt:
    """Replies once the answer is on disk, also after the lease or the audit has ended. Safe to send again."""
    annotator = _acting_as(caller, request.annotator)
    async with _at_task(helper, caller, task_id) as (actions, lease):
        stored = actions.answer(lease.task, annotator, request, "trusted" if caller.trusted else "crowd")
    return Receipt(task_id=task_id, duplicate=not stored)


@router.delete("/{task_id}/answer", responses=problems(409))
async def undo_answer(task_id: str, caller: Worker, helper: CurrentHelper, annotator: Name | None = None) -> NextTask:
    """Take an answer back, and get its task again. It can be answered even if the budget is spent."""
    annotator = _acting_as(caller, annotator)
    async with _at_task(helper, caller, task_id) as (actions, lease):
        return as_next_task(actions.state, annotator, actions.undo(lease.task, annotator))


@router.post("/{task_id}/skip", status_code=204)
async def skip_task(task_id: str, caller: Worker, helper: CurrentHelper, request: SkipRequest | None = None) -> None:
    """Leave the task to someone else. It comes back only when there is nothing else to do."""
    async with _at_task(helper, caller, task_id) as (actions, lease):
        actions.skip(lease.task, request.note if request else None)


@router.delete("/{task_id}/skip", responses=problems(409))
async def undo_skip(task_id: str, caller: Worker, helper: CurrentHelper, annotator: Name | None = None) -> NextTask:
    """Get a skipped task again, in place of the one that the annotator has now."""
    annotator = _acting_as(caller, annotator)
    async with _at_task(helper, caller, task_id) as (actions, lease):
        return as_next_task(actions.state, annotator, actions.undo_skip(lease.task, annotator))


@router.put("/{task_id}/ruling", status_code=204)
async def rule_on_task(task_id: str, ruling: Judgement, caller: Admin, helper: CurrentHelper) -> None:
    """Correct or adjudicate: the owner's answer beats all others. A finished audit reopens if it must."""
    async with _at_task(helper, caller, task_id) as (actions, lease):
        actions.overrule(lease.key, lease.question, ruling)


@router.delete("/{task_id}/ruling", status_code=204, responses=problems(409))
async def undo_ruling(task_id: str, caller: Admin, helper: CurrentHelper) -> None:
    """Take back the latest ruling on the task's question. The ruling before it, or else the votes, decide again."""
    async with _at_task(helper, caller, task_id) as (actions, lease):
        actions.undo_ruling(lease.question)


def _acting_as(caller: Caller, annotator: str | None) -> str:
    if caller.role == "admin":
        return annotator or caller.name
    if annotator is not None and not caller.goes_by(annotator):
        raise Forbidden("This token belongs to another annotator.")
    return caller.name


@asynccontextmanager
async def _at_task(helper: Helper, caller: Caller, task_id: str) -> AsyncIterator[tuple[Actions, Leased]]:
    audit_id, task = parse_task_id(task_id)
    caller.confine(audit_id)
    async with helper.actions(audit_id) as actions:
        lease = lease_numbered(actions.state, task)
        if caller.role != "admin" and (lease.batch or lease.holder != caller.name):
            raise Forbidden("This task belongs to another annotator.")
        yield actions, lease
