"""Tokens, stored only as hashes, and who each one stands for. Every service checks them; only the sampler writes."""

import hashlib
import hmac
import json
import re
import secrets
import time
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Boolean, Column, Double, String, Table, Text, bindparam, select

from ..domain.errors import Forbidden, Unauthenticated
from ..domain.review import ADMIN, OWNER
from .db.database import Database, Prepared, metadata
from .http.schemas import Role
from .ids import new_id
from .messaging.bus import Bus
from .runtime import Runtime

ENROL = "sampler.tokens"
"""The subject on which another service asks the sampler to store a token."""

tokens = Table(
    "tokens",
    metadata,
    Column("id", String(16), primary_key=True),
    Column("hash", String(64), nullable=False, unique=True),
    Column("role", String(16), nullable=False),
    Column("audit_id", String(16), index=True),
    Column("name", Text, nullable=False),
    Column("trusted", Boolean, nullable=False),
    Column("created_at", Double, nullable=False),
)

_BY_HASH = Prepared(
    select(tokens.c.role, tokens.c.audit_id, tokens.c.name, tokens.c.trusted).where(tokens.c.hash == bindparam("hash"))
)


@dataclass(frozen=True, slots=True)
class Caller:
    role: Role
    audit_id: str | None = None
    """The one audit that the token is good for, if it is not good for all."""
    name: str = ADMIN
    trusted: bool = True

    def confine(self, audit_id: str) -> None:
        if self.audit_id not in (None, audit_id):
            raise Forbidden("This token is for another audit.")

    def goes_by(self, name: str) -> bool:
        """True of the token's name, also without the number that set it apart from a namesake's."""
        return re.fullmatch(rf"{re.escape(name)}( \(\d+\))?", self.name) is not None


def numbered(name: str, number: int) -> str:
    return f"{name} ({number})"


def digest(token: str) -> str:
    """Tokens are long and random, so a plain hash is as good as a slow one."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def mint(caller: Caller) -> tuple[str, dict[str, Any]]:
    """A new token, and the row that makes it valid."""
    token = f"kga_{secrets.token_urlsafe(32)}"
    row = {"id": new_id(), "hash": digest(token), "created_at": time.time()}
    return token, row | {name: getattr(caller, name) for name in ("role", "audit_id", "name", "trusted")}


async def enrol(bus: Bus, caller: Caller, token: str) -> None:
    """Have the sampler make the token valid, if it is not already. Only its hash is sent."""
    await bus.request(ENROL, json.dumps(mint(caller)[1] | {"hash": digest(token)}).encode())


async def first_admin_token(database: Database) -> str | None:
    """Make the admin token, unless an earlier start did."""
    async with database.transaction("admin token") as connection:
        if await connection.scalar(select(tokens.c.id).where(tokens.c.role == "admin")):
            return None
        token, row = mint(Caller("admin"))
        await connection.execute(tokens.insert(), row)
    return token


async def identify(runtime: Runtime, token: str | None) -> Caller:
    if not token:
        raise Unauthenticated("No token was sent. Send the header `Authorization: Bearer TOKEN`.")
    hashed, configured = digest(token), runtime.settings.admin_token
    admin_tokens = (configured and configured.get_secret_value(), runtime.passing_token)
    if any(known and hmac.compare_digest(hashed, digest(known)) for known in admin_tokens):
        return Caller("admin")
    for row in await runtime.database.fetch(_BY_HASH, {"hash": hashed}):
        if not (configured and row.role == "admin"):  # a configured admin token replaces the one made at first start
            owners = row.role == "annotator" and row.name in (ADMIN, OWNER)  # release 0.1.0 issued such tokens
            return Caller(row.role, row.audit_id, numbered(row.name, 1) if owners else row.name, bool(row.trusted))
    raise Unauthenticated("The token is wrong, or has been revoked.")
