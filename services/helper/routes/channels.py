from fastapi import APIRouter

from ...common.http.access import Admin
from ...common.http.problems import USUAL, problems
from ...common.http.signatures import Rotation, Secret
from ..platforms.schemas import ChannelView, CreatedChannel, NewChannel
from .tasks import CurrentHelper

router = APIRouter(prefix="/v1/channels", tags=["channels"], responses=USUAL)


@router.post("", status_code=201, responses=problems(409))
async def open_channel(request: NewChannel, _: Admin, helper: CurrentHelper) -> CreatedChannel:
    """Let a platform lease tasks through `/v1/hooks`, or connect the audit to a Label Studio project."""
    return await helper.channels.open(request)


@router.get("")
async def list_channels(audit_id: str, _: Admin, helper: CurrentHelper) -> list[ChannelView]:
    """An audit's open channels, without their secrets."""
    return await helper.channels.of_audit(audit_id)


@router.get("/{channel_id}")
async def get_channel(channel_id: str, _: Admin, helper: CurrentHelper) -> ChannelView:
    """How the channel is doing: its tasks, the reports that could not be used, and its project's last error."""
    return await helper.channels.describe(channel_id)


@router.delete("/{channel_id}", status_code=204, responses=problems(409))
async def close_channel(channel_id: str, _: Admin, helper: CurrentHelper) -> None:
    """Its answers stay, its tasks go to others, and its secrets are deleted."""
    await helper.channels.close(channel_id)


@router.post("/{channel_id}/secret", responses=problems(409))
async def rotate_channel_secret(channel_id: str, rotation: Rotation, _: Admin, helper: CurrentHelper) -> Secret:
    """Make a new secret. During the grace period, a signature by either is good."""
    return await helper.channels.rotate(channel_id, rotation)
