from typing import Annotated

from fastapi import APIRouter, Query

from ...common.http.access import Admin, Anyone, Reader
from ...common.http.problems import USUAL, problems
from ...common.http.schemas import Name
from .. import oversight
from ..schemas import AskedTask, Briefing, Conflicts, Judgement, LabelView, PlacementView, Retraction, SkippedTask, Team
from .tasks import CurrentHelper

router = APIRouter(prefix="/v1/work/{audit_id}", tags=["work"], responses=USUAL)


@router.get("/briefing")
async def get_briefing(audit_id: str, _: Anyone, helper: CurrentHelper) -> Briefing:
    """The audit's name and instructions: all that an annotator may know of it."""
    async with helper.actions(audit_id) as actions:
        return Briefing(name=actions.state.controls.name, instructions=actions.state.controls.instructions)


@router.get("/annotators")
async def list_annotators(audit_id: str, _: Reader, helper: CurrentHelper) -> Team:
    """Each annotator's speed and reliability, and how well they agree."""
    async with helper.actions(audit_id) as actions:
        return oversight.team(actions.state)


@router.get("/answers")
async def list_answers(
    audit_id: str,
    _: Reader,
    helper: CurrentHelper,
    annotator: Name | None = None,
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> list[AskedTask]:
    """The questions answered, newest first, each with the votes that stand."""
    async with helper.actions(audit_id) as actions:
        return oversight.answers(actions.state, annotator, offset, limit)


@router.delete("/answers")
async def retract_answers(audit_id: str, annotator: Name, _: Admin, helper: CurrentHelper) -> Retraction:
    """Withdraw all of one person's answers. Inference and estimates follow, and a finished audit reopens.

    They get no more tasks until they are readmitted. Their questions are asked again, as far as the budget allows.
    """
    async with helper.actions(audit_id) as actions:
        every_task = range(len(actions.state.leases.tasks))
        return Retraction(withdrawn=actions.withdraw(annotator, every_task, retracted=True))


@router.get("/skips")
async def list_skips(audit_id: str, _: Reader, helper: CurrentHelper) -> list[SkippedTask]:
    """The tasks that were skipped with a note, newest first."""
    async with helper.actions(audit_id) as actions:
        return oversight.skips(actions.state)


@router.post("/readmissions", status_code=204)
async def readmit_annotator(audit_id: str, annotator: Name, _: Admin, helper: CurrentHelper) -> None:
    """Let someone whose answers were retracted take tasks again. Those answers stay withdrawn."""
    async with helper.actions(audit_id) as actions:
        actions.readmit(annotator)


@router.delete("/rules", status_code=204)
async def withdraw_rule(audit_id: str, text: str, _: Admin, helper: CurrentHelper) -> None:
    """Stop using the certain rule with this `text`. Its conflicts end, and what it inferred is asked instead."""
    async with helper.actions(audit_id) as actions:
        actions.withdraw_rule(text)


@router.get("/conflicts")
async def list_conflicts(audit_id: str, _: Reader, helper: CurrentHelper) -> Conflicts:
    """What needs the owner's ruling."""
    async with helper.actions(audit_id) as actions:
        return oversight.conflicts(actions.state)


@router.get("/label")
async def explain_label(audit_id: str, triple_id: str, _: Reader, helper: CurrentHelper) -> LabelView:
    """A drawn triple's label, with the rules and the answers behind it."""
    async with helper.actions(audit_id) as actions:
        return oversight.label(actions.state, triple_id)


@router.get("/mention")
async def explain_mention(audit_id: str, mention_id: str, _: Reader, helper: CurrentHelper) -> PlacementView:
    """Which thing a drawn mention was found to be, with the answers and the rules behind that."""
    async with helper.actions(audit_id) as actions:
        return oversight.placement(actions.state, mention_id)


@router.put("/label")
async def rule_on_label(audit_id: str, triple_id: str, ruling: Judgement, _: Admin, helper: CurrentHelper) -> LabelView:
    """Set a drawn triple's label, whether it was answered or inferred."""
    async with helper.actions(audit_id) as actions:
        actions.overrule(*oversight.drawn_triple(actions.state, triple_id), ruling)
        return oversight.label(actions.state, triple_id)


@router.delete("/label", responses=problems(409))
async def undo_ruling_on_label(audit_id: str, triple_id: str, _: Admin, helper: CurrentHelper) -> LabelView:
    """Take back the latest ruling on a drawn triple."""
    async with helper.actions(audit_id) as actions:
        actions.undo_ruling(oversight.drawn_triple(actions.state, triple_id)[1])
        return oversight.label(actions.state, triple_id)
