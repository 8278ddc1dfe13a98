from typing import Annotated

from fastapi import APIRouter, Path

from ...common.http.access import Admin
from ...common.http.problems import USUAL
from ...common.ids import unknown
from ...common.messaging.dead_letters import DeadLetter, gather, retry
from ...common.runtime import CurrentRuntime

router = APIRouter(prefix="/v1/dead-letters", tags=["operations"], responses=USUAL)


@router.get("")
async def list_dead_letters(_: Admin, runtime: CurrentRuntime) -> list[DeadLetter]:
    """The messages that failed at every attempt and were set aside: the oldest 1,000."""
    return await gather(runtime.bus)


@router.post("/{letter_id}/retry", status_code=204)
async def retry_dead_letter(letter_id: Annotated[int, Path(ge=0, lt=2**53)], _: Admin, runtime: CurrentRuntime) -> None:
    """Deliver it again, once its cause is mended. The audit's other dead letters go with it, in their order."""
    for letter in await gather(runtime.bus):
        if letter.id == letter_id:
            return await retry(runtime.bus, letter.audit_id)
    raise unknown("dead letter", str(letter_id))
