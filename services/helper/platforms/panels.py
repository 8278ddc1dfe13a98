"""Panels such as Prolific: an open link, a set number of tasks, and then the completion URL."""

import hmac
import re
import secrets
from typing import Annotated

from pydantic import ConfigDict, Field, HttpUrl
from sqlalchemy import select

from ...common.http.schemas import View
from ...common.journal import Turn
from ...common.tokens import Caller, digest, mint, tokens
from ...domain.errors import Conflict, Forbidden, NotFound, TooLarge, UserError
from ...domain.plans import Options
from ..state import HelperState
from .crowd import Panel
from .events import PanelOpened, WorkerJoined

PREFIX = "panel"
MAX_PANELS = 100

_CODE = re.compile("([0-9a-f]{16})[0-9a-f]{24}")
_WORKER = re.compile(r"[\w.@+:=-]{1,128}", re.ASCII)
_NO_PANEL = "This link leads to no study. Check that it was copied whole."


class NewPanel(Options):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"audit_id": "9b2e6d0c41f7a385", "tasks": 20, "completion_url": "https://panel.example/done?cc=C1X7"}
            ]
        }
    )

    audit_id: str
    completion_url: HttpUrl
    tasks: int = Field(20, ge=1, le=10_000)
    """How many answers each worker gives."""
    max_workers: int = Field(500, ge=1, le=10_000)
    parameter: str = Field("PROLIFIC_PID", pattern=r"^[A-Za-z0-9_.-]{1,64}$")
    """The query parameter in which the panel puts the worker's id."""


class PanelView(View):
    code: str
    link: str
    """Relative to the server's address. The panel adds the worker's id."""
    open: bool
    parameter: str
    tasks: int
    max_workers: int
    completion_url: str
    workers: int
    completed: list[str]
    """The ids of the workers who have given all their answers."""


class Arrival(Options):
    model_config = ConfigDict(json_schema_extra={"examples": [{"query": {"PROLIFIC_PID": "5f3c9a1e7b"}}]})

    query: Annotated[dict[str, str], Field(max_length=100)]
    """The query parameters of the link that the worker followed."""


class Admission(View):
    token: str
    """An annotator's token. A worker who comes again gets the same one."""
    audit_id: str
    annotator: str
    tasks: int
    """The worker is done when `answered` reaches this."""


def audit_of(code: str) -> str:
    if not (parts := _CODE.fullmatch(code)):
        raise NotFound(_NO_PANEL)
    return parts[1]


def find(state: HelperState, code: str) -> Panel:
    if code not in state.crowd.panels:
        raise NotFound(_NO_PANEL)
    return state.crowd.panels[code]


def open_panel(turn: Turn[HelperState], request: NewPanel) -> Panel:
    if len(turn.state.crowd.panels) >= MAX_PANELS:
        raise TooLarge(f"An audit can have at most {MAX_PANELS} panels.")
    code = turn.audit_id + secrets.token_hex(12)
    turn.record(PanelOpened(code=code, **request.model_dump(mode="json", exclude={"audit_id"})))
    return find(turn.state, code)


def describe(state: HelperState, panel: Panel) -> PanelView:
    done = [name for name, quota in panel.quotas.items() if state.answers_by[name] >= quota]
    return PanelView(
        **panel.terms.model_dump(exclude={"topic"}),
        link=f"/?panel={panel.terms.code}",
        open=panel.open,
        workers=len(panel.quotas),
        completed=[name.removeprefix(f"{PREFIX}/") for name in done],
    )


async def admit(turn: Turn[HelperState], code: str, arrival: Arrival) -> Admission:
    """A worker has one name in all the audit's panels, so that they never confirm their own answer."""
    state, panel = turn.state, find(turn.state, code)
    name = f"{PREFIX}/{_worker_id(panel, arrival)}"
    token = f"kga_{hmac.new(code.encode(), name.encode(), 'sha256').hexdigest()}"
    theirs = select(tokens.c.hash, tokens.c.trusted).where(tokens.c.audit_id == turn.audit_id, tokens.c.name == name)
    issued = await turn.session.fetch(theirs)
    known = name in state.crowd.panel_of
    if any(row.trusted for row in issued) or (not known and (issued or state.answers_by[name])):
        raise Forbidden("This worker id cannot be used here.")
    if (known and not issued) or (name in panel.quotas and digest(token) not in {row.hash for row in issued}):
        raise Forbidden("The owner of this study has withdrawn your access.")
    if name not in panel.quotas:
        if not panel.open or len(panel.quotas) >= panel.terms.max_workers:
            raise Conflict("This study takes no more workers.")
        turn.record(WorkerJoined(code=code, annotator=name, quota=state.answers_by[name] + panel.terms.tasks))
        _, row = mint(Caller("annotator", turn.audit_id, name, trusted=False))
        turn.session.write(tokens.insert(), row | {"hash": digest(token)})
    return Admission(token=token, audit_id=turn.audit_id, annotator=name, tasks=state.crowd.panel_of[name].quotas[name])


def _worker_id(panel: Panel, arrival: Arrival) -> str:
    worker = arrival.query.get(panel.terms.parameter, "").strip()
    if not _WORKER.fullmatch(worker):
        raise UserError(f"The link has no worker id in `{panel.terms.parameter}`. Open it from the panel's own page.")
    return worker
