"""Issuing and revoking tokens. An annotator is known by a name that no one else in the audit has, or ever had."""

from contextlib import suppress
from itertools import chain, count
from typing import Any

from sqlalchemy import select

from ..common.db.database import Database
from ..common.ids import checked, unknown
from ..common.tokens import Caller, mint, numbered, tokens
from ..domain.errors import UserError
from ..domain.messages import AnnotatorRevoked
from ..domain.review import ADMIN, OWNER, check_may_answer
from .integrity import DamagedGraph
from .schemas import NewToken
from .service import Sampler

ISSUED = tokens.c.role != "admin"


async def issue(sampler: Sampler, database: Database, request: NewToken) -> tuple[str, dict[str, Any]]:
    """The token, and its row."""
    if request.audit_id is not None:
        await sampler.get(request.audit_id)
    if request.role != "annotator" or request.audit_id is None:
        token, row = mint(Caller(request.role, request.audit_id, request.name, request.trusted))
        await database.write(tokens.insert(), row)
        return token, row
    async with sampler.journal.turn(request.audit_id) as turn:
        check_may_answer(turn.state.controls.plan.spec, request.trusted)
        theirs = select(tokens.c.name).where(tokens.c.audit_id == request.audit_id, tokens.c.role == "annotator")
        invited = turn.state.revoked | {row.name for row in await turn.session.fetch(theirs)}
        name = _name_for(request, invited)
        token, row = mint(Caller("annotator", request.audit_id, name, request.trusted))
        turn.session.write(tokens.insert(), row)
    return token, row


async def revoke(sampler: Sampler, database: Database, token_id: str) -> None:
    chosen = tokens.c.id == checked("token", token_id), ISSUED
    found = await database.fetch(select(tokens.c.role, tokens.c.audit_id, tokens.c.name).where(*chosen))
    if not await database.write(tokens.delete().where(*chosen)):
        raise unknown("token", token_id)
    role, audit_id, name = found[0]
    if role == "annotator":
        with suppress(DamagedGraph):  # such an audit hands out no tasks, and must not keep a token alive
            async with sampler.journal.turn(audit_id) as turn:
                turn.announce(AnnotatorRevoked(annotator=name))
            await sampler.journal.outbox.delivered(audit_id)


def _name_for(request: NewToken, invited: set[str]) -> str:
    if request.returning:
        if request.name not in invited:
            raise UserError(f"No one called {request.name!r} has been invited to this audit before.")
        return request.name
    names = chain([request.name], (numbered(request.name, number) for number in count(2)))
    return next(name for name in names if name not in invited and name not in (ADMIN, OWNER))
