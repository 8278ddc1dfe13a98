"""The bodies of `/v1/webhooks`, and of the requests that endpoints get."""

from datetime import datetime
from typing import Literal, get_args

from pydantic import ConfigDict, Field

from ...common.http.schemas import View
from ...common.http.signatures import Secret
from ...common.http.targets import Target
from ...domain.plans import Options
from ..schemas import EstimateView
from .events import EventType


class NewWebhook(Options):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"audit_id": "9b2e6d0c41f7a385", "url": "https://hooks.example/kgaudit"}]}
    )

    audit_id: str
    url: Target
    events: tuple[EventType, ...] = Field(get_args(EventType), min_length=1)


class WebhookView(View):
    id: str
    audit_id: str
    url: str
    events: list[EventType]
    enabled: bool
    """False once the endpoint has replied 410."""
    created_at: datetime


class CreatedWebhook(WebhookView, Secret):
    pass


class Delivery(View):
    id: str
    """The `webhook-id` header, the same in every attempt."""
    type: EventType
    status: Literal["pending", "delivered", "failed"]
    attempts: int
    created_at: datetime
    attempted_at: datetime | None
    next_attempt_at: datetime | None
    response_status: int | None
    error: str | None
    """Why the last attempt failed."""


class AuditReference(View):
    audit_id: str


class Notice(View):
    type: EventType
    timestamp: datetime
    data: EstimateView | AuditReference
    """`tasks.available` goes to those who annotate, so it names only the audit."""
