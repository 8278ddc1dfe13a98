import hmac
from typing import Annotated

from fastapi import APIRouter, Depends
from fastapi.security import APIKeyHeader

from ....common.http.problems import USUAL
from ....common.tokens import digest
from ....domain.errors import Unauthenticated
from ...routes.tasks import CurrentHelper
from ..channel import Channel
from .connection import SECRET_HEADER
from .platform import LabelStudio
from .schemas import StudioEvent

router = APIRouter(prefix="/v1/hooks/{channel_id}", tags=["hooks"], responses=USUAL)

_secret = APIKeyHeader(
    name=SECRET_HEADER, scheme_name="label_studio", description="Given to Label Studio when the channel is opened"
)


async def _from_studio(channel_id: str, helper: CurrentHelper, secret: Annotated[str, Depends(_secret)]) -> Channel:
    channel = await helper.channels.find(channel_id)
    if channel.settings.kind != LabelStudio.kind or not hmac.compare_digest(
        digest(secret), digest(channel.keys.current)
    ):
        raise Unauthenticated("The secret is wrong.")
    return channel


@router.post("/label-studio", status_code=204)
async def receive_label_studio_news(
    event: StudioEvent, channel: Annotated[Channel, Depends(_from_studio)], helper: CurrentHelper
) -> None:
    """Label Studio's webhook. It makes the server read the project at once."""
    await helper.channels.platform(LabelStudio).poller.notice(channel, event.action)
