import hmac
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Request
from fastapi.security import APIKeyHeader

from ...common.http.problems import USUAL
from ...common.tokens import digest
from ...domain.errors import Unauthenticated
from ..platforms.channel import Channel
from ..platforms.label_studio.connection import SECRET_HEADER
from ..platforms.schemas import Batch, BatchRequest, Report, StudioNews
from .tasks import CurrentHelper

router = APIRouter(prefix="/v1/hooks/{channel_id}", tags=["hooks"], responses=USUAL)

_signature = APIKeyHeader(
    name="webhook-signature",
    scheme_name="signature",
    description="Standard Webhooks, with `webhook-id` and `webhook-timestamp`, under the channel's secret",
)
_studio_secret = APIKeyHeader(
    name=SECRET_HEADER, scheme_name="label_studio", description="Given to Label Studio when the channel is opened"
)


async def _signed(
    channel_id: str, request: Request, helper: CurrentHelper, _: Annotated[str, Depends(_signature)]
) -> Channel:
    channel = await helper.channels.find(channel_id)
    if channel.terms.kind != "platform":
        raise Unauthenticated("This channel takes no signed requests.")
    channel.keys.verify(request.headers, await request.body())
    return channel


async def _from_studio(
    channel_id: str, helper: CurrentHelper, secret: Annotated[str, Depends(_studio_secret)]
) -> Channel:
    channel = await helper.channels.find(channel_id)
    if channel.terms.kind != "label-studio" or not hmac.compare_digest(digest(secret), digest(channel.keys.current)):
        raise Unauthenticated("The secret is wrong.")
    return channel


Platform = Annotated[Channel, Depends(_signed)]


@router.post("/batch")
async def lease_batch(request: BatchRequest, channel: Platform, helper: CurrentHelper) -> Batch:
    """Top the platform's tasks up to `size`. They can be answered in any order. Safe to send again."""
    return await helper.channels.lease(channel, request.size)


@router.post("/reports", status_code=204)
async def receive_report(
    report: Report, channel: Platform, helper: CurrentHelper, webhook_id: Annotated[str, Header(max_length=256)]
) -> None:
    """An answer, an update, a deletion or a skip. Replies once it is on disk. Repeats and any order are fine."""
    await helper.channels.receive(channel, webhook_id, report)


@router.post("/label-studio", status_code=204)
async def receive_label_studio_news(
    news: StudioNews, channel: Annotated[Channel, Depends(_from_studio)], helper: CurrentHelper
) -> None:
    """Label Studio's webhook. It makes the server read the project at once."""
    await helper.channels.poller.notice(channel, news.action)
