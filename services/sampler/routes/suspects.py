from typing import Annotated

from fastapi import APIRouter, Query

from ...common.http.access import Reader
from ...common.http.problems import USUAL, problems
from ...domain.groups import SUSPECTS_LISTED, Suspect
from .graphs import CurrentSampler

router = APIRouter(prefix="/v1/audits", tags=["audits"], responses=USUAL | problems(409))


@router.get("/{audit_id}/suspects")
async def list_suspects(
    audit_id: str, _: Reader, sampler: CurrentSampler, limit: Annotated[int, Query(ge=1, le=1000)] = SUSPECTS_LISTED
) -> list[Suspect]:
    """The unchecked triples that are most likely to be wrong, by what the labels and any judge have shown."""
    return await sampler.suspects(audit_id, limit)
