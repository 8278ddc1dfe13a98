from fastapi import APIRouter

from ....common.http.access import Admin
from ....common.http.problems import USUAL, problems
from ....common.runtime import CurrentRuntime
from ...routes.tasks import CurrentHelper
from ..events import PanelClosed
from . import visits
from .schemas import Admission, Arrival, NewPanel, PanelView

router = APIRouter(prefix="/v1/panels", tags=["panels"], responses=USUAL)


@router.post("", status_code=201)
async def open_panel(request: NewPanel, _: Admin, helper: CurrentHelper) -> PanelView:
    """Make an open link for a panel's workers."""
    async with helper.actions(request.audit_id) as actions:
        return visits.describe(actions.state, visits.open_panel(actions.turn, request))


@router.get("")
async def list_panels(audit_id: str, _: Admin, helper: CurrentHelper) -> list[PanelView]:
    """An audit's panels, and who has completed each."""
    async with helper.actions(audit_id) as actions:
        return [visits.describe(actions.state, panel) for panel in actions.state.crowd.panels.values()]


@router.delete("/{code}", status_code=204)
async def close_panel(code: str, _: Admin, helper: CurrentHelper) -> None:
    """Admit no more workers. Those who have started can finish."""
    async with helper.actions(visits.audit_of(code)) as actions:
        if visits.find(actions.state, code).open:
            actions.turn.record(PanelClosed(code=code))


@router.post("/{code}/workers", responses=problems(409))
async def join_panel(code: str, arrival: Arrival, helper: CurrentHelper, runtime: CurrentRuntime) -> Admission:
    """Trade the link's code and the worker's id for an annotator's token. This call itself needs no token."""
    async with helper.actions(visits.audit_of(code)) as actions:
        return await visits.admit(actions.turn, runtime.bus, code, arrival)
