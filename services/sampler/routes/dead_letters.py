from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Path
from sqlalchemy import select

from ...common.http.access import Admin
from ...common.http.problems import USUAL
from ...common.http.schemas import View
from ...common.ids import unknown
from ...common.messaging.outbox import live, outbox, retry
from ...common.runtime import CurrentRuntime

router = APIRouter(prefix="/v1/dead-letters", tags=["operations"], responses=USUAL)


class DeadLetter(View):
    id: int
    recipient: str
    audit_id: str
    topic: str
    created_at: datetime
    error: str


@router.get("")
async def list_dead_letters(_: Admin, runtime: CurrentRuntime) -> list[DeadLetter]:
    """The messages that failed at every attempt and were set aside: the oldest 1,000."""
    query = select(*(outbox.c[name] for name in DeadLetter.model_fields)).where(~live).order_by(outbox.c.id)
    return [DeadLetter(**row._asdict()) for row in await runtime.database.fetch(query.limit(1000))]


@router.post("/{letter_id}/retry", status_code=204)
async def retry_dead_letter(letter_id: Annotated[int, Path(ge=0, lt=2**53)], _: Admin, runtime: CurrentRuntime) -> None:
    """Deliver it again, once its cause is mended. The audit's other dead letters go with it, in their order."""
    if not await retry(runtime.database, letter_id):
        raise unknown("dead letter", str(letter_id))
