"""Adds, shows and removes an audit's webhooks."""

import time
from typing import Any

import httpx
from sqlalchemy import Row, select

from ...common.http.signatures import Keys, Rotation, Secret
from ...common.http.targets import vetted
from ...common.ids import checked, new_id, unknown
from ...common.journal import Turn
from ...common.messaging.inbox import Inbox
from ...common.runtime import Runtime
from ...domain.errors import TooLarge
from ..state import CollectorState
from .events import Subscribed
from .schemas import CreatedWebhook, Delivery, NewWebhook, WebhookView
from .tables import deliveries, webhooks

MAX_WEBHOOKS = 20


class Endpoints:
    def __init__(self, runtime: Runtime, inbox: Inbox[CollectorState]) -> None:
        self._runtime = runtime
        self._database = runtime.database
        self._inbox = inbox

    async def add(self, request: NewWebhook) -> CreatedWebhook:
        await self.of_audit(request.audit_id)  # no host is looked up for an audit that is not there
        await vetted(httpx.URL(str(request.url)), self._runtime.settings)
        keys, types = Keys(), tuple(dict.fromkeys(request.events))
        row = {"id": new_id(), "audit_id": request.audit_id, "url": str(request.url), "events": " ".join(types)}
        stored = row | {"enabled": True, "created_at": time.time(), "keys": keys.model_dump_json()}
        async with self._inbox.turn(request.audit_id) as turn:
            if len(await _of_audit(turn)) >= MAX_WEBHOOKS:
                raise TooLarge(f"An audit can have at most {MAX_WEBHOOKS} webhooks.")
            turn.record(Subscribed(id=row["id"], types=types))
            turn.session.write(webhooks.insert(), stored)
        return CreatedWebhook.model_validate(stored | {"events": types, "secret": keys.current})

    async def of_audit(self, audit_id: str) -> list[WebhookView]:
        async with self._inbox.turn(audit_id) as turn:
            return await _of_audit(turn)

    async def remove(self, webhook_id: str) -> None:
        async with self._inbox.turn((await self._find(webhook_id)).audit_id) as turn:
            turn.record(Subscribed(id=webhook_id, types=()))
            turn.session.write(webhooks.delete().where(webhooks.c.id == webhook_id))

    async def disable(self, webhook_id: str) -> None:
        """Send nothing more, but keep the log."""
        waiting = deliveries.c.webhook_id == webhook_id, deliveries.c.due_at.is_not(None)
        async with self._inbox.turn((await self._find(webhook_id)).audit_id) as turn:
            turn.record(Subscribed(id=webhook_id, types=()))
            turn.session.write(webhooks.update().where(webhooks.c.id == webhook_id).values(enabled=False))
            turn.session.write(deliveries.update().where(*waiting).values(due_at=None, error="The endpoint is gone."))

    async def rotate(self, webhook_id: str, rotation: Rotation) -> Secret:
        keys = Keys.model_validate_json((await self._find(webhook_id)).keys).rotated(rotation)
        await self._database.write(
            webhooks.update().where(webhooks.c.id == webhook_id).values(keys=keys.model_dump_json())
        )
        return Secret(secret=keys.current)

    async def log(self, webhook_id: str) -> list[Delivery]:
        webhook = await self._find(webhook_id)
        newest_first = select(deliveries).where(deliveries.c.webhook_id == webhook_id).order_by(-deliveries.c.number)
        return [_delivery(row._asdict(), webhook.quiet_until) for row in await self._database.fetch(newest_first)]

    async def _find(self, webhook_id: str) -> Row[*tuple[Any, ...]]:
        for row in await self._database.fetch(select(webhooks).where(webhooks.c.id == checked("webhook", webhook_id))):
            return row
        raise unknown("webhook", webhook_id)


def erase(turn: Turn[CollectorState]) -> None:
    turn.session.write(webhooks.delete().where(webhooks.c.audit_id == turn.audit_id))


async def _of_audit(turn: Turn[CollectorState]) -> list[WebhookView]:
    query = select(webhooks).where(webhooks.c.audit_id == turn.state.created.audit_id).order_by(webhooks.c.created_at)
    rows = await turn.session.fetch(query)
    return [WebhookView.model_validate(row._asdict() | {"events": row.events.split()}) for row in rows]


def _delivery(row: dict[str, Any], quiet_until: float) -> Delivery:
    if row["due_at"] is None:
        return Delivery(**row, status="failed" if row["error"] else "delivered", next_attempt_at=None)
    return Delivery(**row, status="pending", next_attempt_at=max(row["due_at"], quiet_until))
