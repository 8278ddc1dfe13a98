"""Turns what happened in a turn into deliveries, which are stored with it."""

import secrets
import time
from collections.abc import Sequence
from datetime import UTC, datetime

from sqlalchemy import exists, literal, select

from ...common.db.database import Session
from ...common.journal import Turn
from ...domain.messages import AnswerStored, AnswersWithdrawn, AuditChanged, AuditFinished, Event, IgAnnotated
from ..schemas import EstimateView
from ..state import CollectorState
from .events import EventType, Subscribed
from .schemas import AuditReference, Notice
from .tables import deliveries

_MOVES_THE_ESTIMATE = (AnswerStored, AnswersWithdrawn, IgAnnotated, AuditChanged, AuditFinished)


async def notify(turn: Turn[CollectorState]) -> None:
    """A new subscriber is told how things stand; the others, what has changed."""
    state = turn.state
    if not state.subscriptions:
        return
    view = state.view()
    changes = [event for event in turn.events if not isinstance(event, Subscribed)]
    newcomers = {event.id for event in turn.events if isinstance(event, Subscribed)}
    for type in _true_now(state, view):
        data = AuditReference(audit_id=turn.audit_id) if type == "tasks.available" else view
        body = Notice(type=type, timestamp=datetime.now(UTC), data=data).model_dump_json()
        for webhook_id, types in state.subscriptions.items():
            if type in types and (webhook_id in newcomers or _is_news(type, changes)):
                _queue(turn.session, webhook_id, type, body)


def _true_now(state: CollectorState, view: EstimateView) -> list[EventType]:
    if view.status in ("finished", "cancelled"):
        return ["estimate.updated", "audit.finished"]
    if view.status == "running" and any(state.outcomes.get(key) is None for key in reversed(state.draws)):
        return ["estimate.updated", "tasks.available"]
    return ["estimate.updated"]


def _is_news(type: EventType, changes: Sequence[Event]) -> bool:
    """Any change can free a task: an answer may call for a second vote, or for the next question."""
    if type == "tasks.available":
        return bool(changes)
    if type == "estimate.updated":
        return any(isinstance(event, _MOVES_THE_ESTIMATE) for event in changes)
    return any(
        isinstance(event, AuditFinished) or (isinstance(event, AuditChanged) and event.controls.state == "cancelled")
        for event in changes
    )


def _queue(session: Session, webhook_id: str, type: EventType, body: str) -> None:
    """A notice takes the place of one that has not been tried yet, so an endpoint has at most two of a type waiting."""
    now = time.time()
    lane = deliveries.c.webhook_id == webhook_id, deliveries.c.type == type
    untried = *lane, deliveries.c.attempts == 0, deliveries.c.due_at.is_not(None)
    row = {"id": f"msg_{secrets.token_hex(12)}", "webhook_id": webhook_id, "type": type, "body": body}
    values = select(*map(literal, [*row.values(), now, now, 0])).where(~exists().where(*untried))
    session.write(deliveries.update().where(*untried).values(body=body))
    session.write(deliveries.insert().from_select([*row, "created_at", "due_at", "attempts"], values))
