from typing import Annotated

from fastapi import APIRouter, Depends, Header, Request
from fastapi.security import APIKeyHeader

from ....common.http.problems import USUAL
from ....domain.errors import Unauthenticated
from ...routes.tasks import CurrentHelper
from ..channel import Channel
from .platform import WebhookPlatform
from .schemas import Batch, BatchRequest, Report

router = APIRouter(prefix="/v1/hooks/{channel_id}", tags=["hooks"], responses=USUAL)

_signature = APIKeyHeader(
    name="webhook-signature",
    scheme_name="signature",
    description="Standard Webhooks, with `webhook-id` and `webhook-timestamp`, under the channel's secret",
)


async def _signed(
    channel_id: str, request: Request, helper: CurrentHelper, _: Annotated[str, Depends(_signature)]
) -> Channel:
    channel = await helper.channels.find(channel_id)
    if channel.settings.kind != WebhookPlatform.kind:
        raise Unauthenticated("This channel takes no signed requests.")
    channel.keys.verify(request.headers, await request.body())
    return channel


Signed = Annotated[Channel, Depends(_signed)]


@router.post("/batch")
async def lease_batch(request: BatchRequest, channel: Signed, helper: CurrentHelper) -> Batch:
    """Top the platform's tasks up to `size`. They can be answered in any order. Safe to send again."""
    return await helper.channels.platform(WebhookPlatform).lease(channel, request.size)


@router.post("/reports", status_code=204)
async def receive_report(
    report: Report, channel: Signed, helper: CurrentHelper, webhook_id: Annotated[str, Header(max_length=256)]
) -> None:
    """An answer, an update, a deletion or a skip. Replies once it is on disk. Repeats and any order are fine."""
    await helper.channels.platform(WebhookPlatform).receive(channel, webhook_id, report)
