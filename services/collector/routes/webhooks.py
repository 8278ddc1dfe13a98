from fastapi import APIRouter

from ...common.http.access import Admin
from ...common.http.problems import USUAL
from ...common.http.signatures import Rotation, Secret
from ..webhooks.schemas import CreatedWebhook, Delivery, NewWebhook, Notice, WebhookView
from .estimates import CurrentCollector

router = APIRouter(prefix="/v1/webhooks", tags=["webhooks"], responses=USUAL)
_endpoint = APIRouter()


@_endpoint.post("{$request.body#/url}", status_code=204)
async def receive_notice(notice: Notice) -> None:
    """What the endpoint gets. Any 2xx is success, and 410 ends the subscription."""


@router.post("", status_code=201, callbacks=_endpoint.routes)
async def create_webhook(request: NewWebhook, _: Admin, collector: CurrentCollector) -> CreatedWebhook:
    """Have an audit's news posted to a URL, signed as Standard Webhooks."""
    return await collector.endpoints.add(request)


@router.get("")
async def list_webhooks(audit_id: str, _: Admin, collector: CurrentCollector) -> list[WebhookView]:
    """An audit's webhooks, without their secrets."""
    return await collector.endpoints.of_audit(audit_id)


@router.delete("/{webhook_id}", status_code=204)
async def delete_webhook(webhook_id: str, _: Admin, collector: CurrentCollector) -> None:
    """Send nothing more, and erase the log."""
    await collector.endpoints.remove(webhook_id)


@router.post("/{webhook_id}/secret")
async def rotate_webhook_secret(webhook_id: str, rotation: Rotation, _: Admin, collector: CurrentCollector) -> Secret:
    """Make a new secret. During the grace period, deliveries carry a signature by each."""
    return await collector.endpoints.rotate(webhook_id, rotation)


@router.get("/{webhook_id}/deliveries")
async def list_deliveries(webhook_id: str, _: Admin, collector: CurrentCollector) -> list[Delivery]:
    """The last 100 deliveries of each type, newest first."""
    return await collector.endpoints.log(webhook_id)
