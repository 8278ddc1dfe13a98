from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import TypeAdapter

from ...common.http.access import Anyone
from ...common.http.problems import USUAL
from ...common.runtime import Runtime, part
from ...common.tokens import Caller
from ...domain.cards import Passage
from ...domain.errors import Forbidden, NotFound
from ...domain.source_pages import SOURCE_PAGE, PageWanted
from ..events import Leased
from ..schemas import Task
from ..state import HelperState
from ..tasks import as_task, lease_numbered, parse_task_id
from .tasks import CurrentHelper

router = APIRouter(prefix="/v1/tasks", tags=["tasks"], responses=USUAL)


@router.get("/{task_id}/source")
async def read_source(
    task_id: str,
    id: Annotated[str, Query(description="The `source` of one of the task's passages that has a `part`.")],
    caller: Anyone,
    helper: CurrentHelper,
    runtime: Annotated[Runtime, part("runtime")],
    start: Annotated[int, Query(ge=0, description="In code points.")] = 0,
    backwards: Annotated[bool, Query(description="Give the page that ends at `start`.")] = False,
    find: Annotated[str, Query(max_length=200, description="Go to these words, from `start` on, and mark them.")] = "",
) -> Passage:
    """A page of a source that is too long to be in the task.

    An annotator may read on in their own tasks, and a viewer in those that have been answered.
    """
    audit_id, number = parse_task_id(task_id)
    caller.confine(audit_id)
    async with helper.actions(audit_id) as actions:
        lease = lease_numbered(actions.state, number)
        if not _may_see(actions.state, caller, lease):
            raise Forbidden("This task belongs to another annotator.")
        length = _length_of(as_task(actions.state, lease), id)
    wanted = PageWanted(audit_id=audit_id, source=id, length=length, start=start, backwards=backwards, find=find)
    reply = await runtime.bus.request(SOURCE_PAGE, wanted.model_dump_json().encode())
    page: Passage | None = TypeAdapter(Passage | None).validate_json(reply)
    if page is None:
        raise NotFound("The graph that holds the rest of this source is deleted or incomplete.")
    return page


def _may_see(state: HelperState, caller: Caller, lease: Leased) -> bool:
    if caller.role == "annotator":
        return not lease.batch and lease.holder == caller.name
    return caller.role == "admin" or bool(state.review.voters(lease.question))


def _length_of(task: Task, source: str) -> int:
    cards = (card for _, value in task for card in (value if isinstance(value, list) else [value]))
    passages: list[Passage] = [passage for card in cards for passage in getattr(card, "passages", ())]
    for passage in passages:
        if passage.source == source and passage.part:
            return passage.part[2]
    raise NotFound("This task shows no part of a long source with that id.")
