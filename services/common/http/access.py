"""Who may call what: the dependencies that routes declare."""

import base64
import binascii
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Annotated

from fastapi import Depends, Request, WebSocket
from fastapi.security import HTTPBearer
from fastapi.security.utils import get_authorization_scheme_param
from starlette.requests import HTTPConnection

from ...domain.errors import Forbidden
from ..tokens import Caller, identify
from .schemas import Role

SUBPROTOCOL = "kgaudit"
_TOKEN_PROTOCOL = "bearer."


async def admit(connection: HTTPConnection, *roles: Role) -> Caller:
    """Identify the caller, and confine them to their roles and, if the path names an audit, to their audit."""
    caller = await identify(connection.app.state.runtime, _token(connection))
    if caller.role not in roles:
        raise Forbidden(f"This call is not open to {caller.role} tokens.")
    if audit_id := connection.path_params.get("audit_id"):
        caller.confine(audit_id)
    return caller


def _token(connection: HTTPConnection) -> str | None:
    """A browser cannot set a WebSocket's headers, so it offers the token as a subprotocol, in base64url."""
    scheme, token = get_authorization_scheme_param(connection.headers.get("authorization"))
    if scheme.lower() == "bearer":
        return token
    if isinstance(connection, WebSocket):
        for protocol in connection.scope["subprotocols"]:
            if protocol.startswith(_TOKEN_PROTOCOL):
                with suppress(binascii.Error, ValueError):
                    return base64.urlsafe_b64decode(protocol.removeprefix(_TOKEN_PROTOCOL) + "==").decode()
    return None


class _Admits(HTTPBearer):
    """A security scheme, so that OpenAPI shows which routes need a token."""

    def __init__(self, *roles: Role) -> None:
        super().__init__(scheme_name="token", description="An admin, viewer or annotator token")
        self.roles = roles

    async def __call__(self, request: Request) -> Caller:  # type: ignore[override]
        return await admit(request, *self.roles)


def admits(*roles: Role) -> Callable[[Request], Awaitable[Caller]]:
    return _Admits(*roles)


Admin = Annotated[Caller, Depends(admits("admin"))]
Reader = Annotated[Caller, Depends(admits("admin", "viewer"))]
Worker = Annotated[Caller, Depends(admits("admin", "annotator"))]
Anyone = Annotated[Caller, Depends(admits("admin", "viewer", "annotator"))]
