import asyncio
from collections import Counter
from itertools import chain
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from ....common.http.access import Admin
from ....common.http.problems import USUAL, problems
from ....domain.errors import Conflict, Unavailable
from ...actions import Actions
from ...dispatch import Applicant
from ...routes.tasks import CurrentHelper
from ...schemas import Task
from ...state import HelperState
from ...tasks import as_task
from ..batches import in_workbook, lease_planned
from ..plain_text import MEASURES, require_measures
from ..planning import plan_batch
from .answers import held_by, take_answers
from .reading import read_rows
from .schemas import ROWS_HEADER, Expert, NewWorkbook, WorkbookOut, WorkbookReceipt

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
MAX_TEXT = 20 << 20
"""Characters of tasks in one workbook, so that it can be mailed and opened on a laptop."""
DAY = 86_400

_FILE = {"schema": {"type": "string", "format": "binary"}}

router = APIRouter(prefix="/v1/workbooks", tags=["workbooks"], responses=USUAL)


@router.post("", response_class=Response, responses={200: {"content": {XLSX: _FILE}}, **problems(409)})
async def make_workbook(request: NewWorkbook, _: Admin, helper: CurrentHelper) -> Response:
    """An Excel workbook of the tasks that the audit will probably need. Asking again gives the same tasks."""
    from .writing import write_workbook

    async with helper.actions(request.audit_id) as actions:
        _check_possible(actions.state)
    if not await plan_batch(helper.actions, helper.journal, request.audit_id, request.max_rows):
        raise Unavailable("The audit's next tasks are still being drawn. Try again in a moment.")
    async with helper.actions(request.audit_id) as actions:
        _check_possible(actions.state)
        tasks, controls = await _lease_rows(actions, request), actions.state.controls
    if not tasks:
        raise Conflict("Other people hold all the tasks that the audit needs now. Wait for them, or take theirs back.")
    headers = {
        "Content-Disposition": f'attachment; filename="kgaudit-tasks-{request.audit_id}.xlsx"',
        ROWS_HEADER: str(len(tasks)),
    }
    return Response(await asyncio.to_thread(write_workbook, tasks, controls), media_type=XLSX, headers=headers)


@router.post("/answers", openapi_extra={"requestBody": {"content": {"application/octet-stream": _FILE}}})
async def return_workbook(
    audit_id: str,
    request: Request,
    _: Admin,
    helper: CurrentHelper,
    annotator: Annotated[Expert | None, Query(description="Default: whoever it was made for.")] = None,
) -> WorkbookReceipt:
    """The body is the file, as Excel, OpenDocument or CSV. Safe to send again, also with more rows filled in."""
    rows = await asyncio.to_thread(read_rows, await request.body())
    async with helper.actions(audit_id) as actions:
        receipt = await take_answers(actions, rows, annotator)
    await plan_batch(helper.actions, helper.journal, audit_id, tasks=0)
    async with helper.actions(audit_id) as actions:
        return receipt.model_copy(update={"status": actions.state.status})


@router.get("")
async def list_workbooks(audit_id: str, _: Admin, helper: CurrentHelper) -> list[WorkbookOut]:
    """The workbooks that are out."""
    async with helper.actions(audit_id) as actions:
        out = [lease for lease in actions.state.leases.out.values() if in_workbook(lease) and lease.until > actions.now]
    return [WorkbookOut(annotator=name, rows=rows) for name, rows in Counter(lease.holder for lease in out).items()]


@router.delete("", status_code=204)
async def cancel_workbook(audit_id: str, annotator: Expert, _: Admin, helper: CurrentHelper) -> None:
    """Its tasks go to others. If it comes back after all, its answers still count."""
    async with helper.actions(audit_id) as actions:
        actions.release([lease.task for lease in held_by(actions.state, annotator)])


def _check_possible(state: HelperState) -> None:
    plan = state.controls.plan
    require_measures(plan, MEASURES, "A workbook")
    if plan.spec.design == "kgeval":
        raise Conflict("The kgeval design chooses each question from the last answer, so it cannot fill a workbook.")
    if plan.spec.unattended:
        raise Conflict("The audit is unattended, so it has no tasks. Have people take it up first.")
    if state.status != "running":
        raise Conflict(f"The audit is {state.status}, so it has no tasks to hand out.")


async def _lease_rows(actions: Actions, request: NewWorkbook) -> list[Task]:
    """The tasks that the expert already has, and then new ones."""
    state = actions.state
    if request.annotator in state.retracted:
        raise Conflict("This expert's answers were retracted, so they get no more tasks. Readmit them first.")
    actions.release(state.leases.expired(actions.now))
    held = held_by(state, request.annotator)
    expert = Applicant(request.annotator, trusted=True, batch=True, lease_seconds=request.days * DAY)
    leases, text = [], 0
    for lease in chain(held, lease_planned(actions, expert, independent=False)):
        leases.append(lease)
        text += len(as_task(state, lease).model_dump_json())
        if len(leases) == request.max_rows or text > MAX_TEXT:
            break
        await asyncio.sleep(0)  # a long workbook must not hold up other audits
    actions.release([lease.task for lease in held[len(leases) :]])
    return [as_task(state, lease) for lease in leases]
