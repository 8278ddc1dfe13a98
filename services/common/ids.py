"""Ids of graphs, audits, tokens and the like."""

import hashlib
import re
import secrets

from ..domain.errors import NotFound

_ID = re.compile("[0-9a-f]{16}")


def new_id() -> str:
    return secrets.token_hex(8)


def derived_id(*parts: str) -> str:
    """The same id for the same parts."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def unknown(kind: str, id: str) -> NotFound:
    return NotFound(f"There is no {kind} with the id {id[:64]!r}.")


def checked(kind: str, id: str) -> str:
    """Refuse what cannot be an id before it reaches a query or a path."""
    if not _ID.fullmatch(id):
        raise unknown(kind, id)
    return id
