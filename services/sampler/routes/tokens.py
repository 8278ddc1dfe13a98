from dataclasses import asdict

from fastapi import APIRouter
from sqlalchemy import select

from ...common.http.access import Admin, Anyone
from ...common.http.problems import USUAL
from ...common.ids import checked
from ...common.runtime import CurrentRuntime
from ...common.tokens import tokens
from .. import invitations
from ..schemas import Identity, IssuedToken, NewToken, TokenView
from .graphs import CurrentSampler

router = APIRouter(prefix="/v1/tokens", tags=["tokens"], responses=USUAL)


@router.post("", status_code=201)
async def create_token(request: NewToken, _: Admin, sampler: CurrentSampler, runtime: CurrentRuntime) -> IssuedToken:
    """Invite an annotator to one audit, or make a read-only token for a dashboard.

    Each invitation is a person of their own: if the name is taken, the reply's `name` has a number added.
    """
    token, row = await invitations.issue(sampler, runtime.database, request)
    return IssuedToken(**row, token=token, link=f"/#token={token}")


@router.get("")
async def list_tokens(_: Admin, runtime: CurrentRuntime, audit_id: str | None = None) -> list[TokenView]:
    """The tokens in force, without their secrets."""
    query = select(tokens).where(invitations.ISSUED).order_by(tokens.c.created_at)
    if audit_id is not None:
        query = query.where(tokens.c.audit_id == checked("audit", audit_id))
    return [TokenView(**row._asdict()) for row in await runtime.database.fetch(query)]


@router.get("/me")
async def get_identity(caller: Anyone) -> Identity:
    """Who the caller's token stands for."""
    return Identity(**asdict(caller))


@router.delete("/{token_id}", status_code=204)
async def revoke_token(token_id: str, _: Admin, sampler: CurrentSampler, runtime: CurrentRuntime) -> None:
    """It stops working at once, and the task held with it goes to someone else. The answers given with it stay."""
    await invitations.revoke(sampler, runtime.database, token_id)
