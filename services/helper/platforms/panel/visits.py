"""A worker's visit, from following the link to being sent back."""

import hmac
import re
import secrets
import time

from sqlalchemy import select

from ....common.journal import Turn
from ....common.messaging.bus import Bus
from ....common.tokens import Caller, digest, enrol, tokens
from ....domain.errors import Conflict, Forbidden, NotFound, TooLarge, UserError
from ....domain.review import check_may_answer
from ...actions import Actions
from ...state import HelperState
from ..crowd import Panel
from ..events import PanelOpened, WorkerJoined, WorkerLeft
from .schemas import PREFIX, Admission, Arrival, NewPanel, PanelView

MAX_PANELS = 100

_CODE = re.compile("([0-9a-f]{16})[0-9a-f]{24}")
_WORKER = re.compile(r"[\w.@+:=-]{1,128}", re.ASCII)
_NO_PANEL = "This link leads to no study. Check that it was copied whole."


def audit_of(code: str) -> str:
    if not (parts := _CODE.fullmatch(code)):
        raise NotFound(_NO_PANEL)
    return parts[1]


def find(state: HelperState, code: str) -> Panel:
    if code not in state.crowd.panels:
        raise NotFound(_NO_PANEL)
    return state.crowd.panels[code]


def open_panel(turn: Turn[HelperState], request: NewPanel) -> Panel:
    check_may_answer(turn.state.controls.plan.spec, trusted=False)
    if len(turn.state.crowd.panels) >= MAX_PANELS:
        raise TooLarge(f"An audit can have at most {MAX_PANELS} panels.")
    code = turn.audit_id + secrets.token_hex(12)
    turn.record(PanelOpened(code=code, **request.model_dump(mode="json", exclude={"audit_id"})))
    return find(turn.state, code)


def describe(state: HelperState, panel: Panel) -> PanelView:
    earned = {name: True for name, joined in panel.workers.items() if state.answers_by[name] >= joined.quota}
    earned |= panel.left
    return PanelView(
        **panel.settings.model_dump(exclude={"topic"}),
        link=f"/?panel={panel.settings.code}",
        open=panel.open,
        workers=len(panel.workers),
        completed=[name.removeprefix(f"{PREFIX}/") for name in earned if earned[name]],
        screened_out=[name.removeprefix(f"{PREFIX}/") for name in earned if not earned[name]],
    )


async def admit(turn: Turn[HelperState], bus: Bus, code: str, arrival: Arrival) -> Admission:
    """A worker has one name in all the audit's panels, so that they never confirm their own answer."""
    state, panel = turn.state, find(turn.state, code)
    name = f"{PREFIX}/{_worker_id(panel, arrival)}"
    token = f"kga_{hmac.new(code.encode(), name.encode(), 'sha256').hexdigest()}"
    theirs = select(tokens.c.hash, tokens.c.trusted).where(tokens.c.audit_id == turn.audit_id, tokens.c.name == name)
    issued = await turn.session.fetch(theirs)
    known = name in state.crowd.panel_of
    foreign = any(row.hash != digest(token) for row in issued)  # their own may be there from a join that was cut short
    if any(row.trusted for row in issued) or (not known and (foreign or state.answers_by[name])):
        raise Forbidden("This worker id cannot be used here.")
    if (known and not issued) or (name in panel.workers and digest(token) not in {row.hash for row in issued}):
        raise Forbidden("The owner of this study has withdrawn your access.")
    if name not in panel.workers:
        if not panel.open or len(panel.workers) >= panel.settings.max_workers:
            raise Conflict("This study takes no more workers. Please return your submission.")
        if state.status == "finished" and not panel.settings.screen_out_url:
            raise Conflict("This study has ended and has no tasks left. Please return your submission.")
        quota = state.answers_by[name] + panel.settings.tasks
        await enrol(bus, Caller("annotator", turn.audit_id, name, trusted=False), token)
        turn.record(WorkerJoined(code=code, annotator=name, quota=quota, at=time.time()))
    return Admission(
        token=token, audit_id=turn.audit_id, annotator=name, tasks=state.crowd.panel_of[name].workers[name].quota
    )


def end_visit_if_due(actions: Actions, annotator: str) -> None:
    """For someone who asked for a task and got none. A panel does not pay a worker who waits until it times out."""
    state = actions.state
    panel = state.crowd.panel_of.get(annotator)
    if panel is None or annotator in panel.left:
        return
    joined = panel.workers[annotator]
    answers = (answer.at for answer in reversed(state.voting.standing.values()) if answer.annotator == annotator)
    last_answer_at = next(answers, 0.0)
    waited = actions.now - max(joined.at, last_answer_at)
    if state.is_over_for(annotator) or waited >= panel.settings.wait_seconds:
        actions.turn.record(WorkerLeft(code=joined.code, annotator=annotator, completed=last_answer_at > joined.at))


def _worker_id(panel: Panel, arrival: Arrival) -> str:
    worker = arrival.query.get(panel.settings.parameter, "").strip()
    if not _WORKER.fullmatch(worker):
        raise UserError(
            f"The link has no worker id in `{panel.settings.parameter}`. Open it from the panel's own page."
        )
    return worker
