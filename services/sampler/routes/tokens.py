from dataclasses import asdict

from fastapi import APIRouter
from sqlalchemy import select

from ...common.http.access import Admin, Anyone
from ...common.http.problems import USUAL
from ...common.ids import checked, unknown
from ...common.runtime import CurrentRuntime
from ...common.tokens import Caller, mint, tokens
from ..schemas import Identity, IssuedToken, NewToken, TokenView
from .graphs import CurrentSampler

router = APIRouter(prefix="/v1/tokens", tags=["tokens"], responses=USUAL)
_issued = tokens.c.role != "admin"


@router.post("", status_code=201)
async def create_token(request: NewToken, _: Admin, sampler: CurrentSampler, runtime: CurrentRuntime) -> IssuedToken:
    """Invite an annotator to one audit, or make a read-only token for a dashboard."""
    if request.audit_id is not None:
        await sampler.get(request.audit_id)
    token, row = mint(Caller(request.role, request.audit_id, request.name, request.trusted))
    await runtime.database.write(tokens.insert(), row)
    return IssuedToken(**row, token=token, link=f"/#token={token}")


@router.get("")
async def list_tokens(_: Admin, runtime: CurrentRuntime, audit_id: str | None = None) -> list[TokenView]:
    """The tokens in force, without their secrets."""
    query = select(tokens).where(_issued).order_by(tokens.c.created_at)
    if audit_id is not None:
        query = query.where(tokens.c.audit_id == checked("audit", audit_id))
    return [TokenView(**row._asdict()) for row in await runtime.database.fetch(query)]


@router.get("/me")
async def get_identity(caller: Anyone) -> Identity:
    """Who the caller's token stands for."""
    return Identity(**asdict(caller))


@router.delete("/{token_id}", status_code=204)
async def revoke_token(token_id: str, _: Admin, runtime: CurrentRuntime) -> None:
    """It stops working at once. The answers given with it stay."""
    if not await runtime.database.write(tokens.delete().where(tokens.c.id == checked("token", token_id), _issued)):
        raise unknown("token", token_id)
