"""Links that sign a browser in once. A browser's command line can be read by every user of the machine."""

import secrets
import time

from fastapi import FastAPI, Request
from fastapi.responses import RedirectResponse

LINK_SECONDS = 120
"""Long enough for a browser to start on a slow machine."""


class SignInLinks:
    def __init__(self, app: FastAPI, token: str) -> None:
        self._token = token
        self._unused: dict[str, tuple[float, str]] = {}
        """By code, each link's expiry and the place in the console that it leads to."""
        app.add_route("/sign-in/{code}", self._follow, include_in_schema=False)

    def issue(self, place: str) -> str:
        """A path on this server."""
        code = secrets.token_urlsafe(24)
        self._unused[code] = time.monotonic() + LINK_SECONDS, place
        return f"/sign-in/{code}"

    async def _follow(self, request: Request) -> RedirectResponse:
        expiry, place = self._unused.pop(request.path_params["code"], (0.0, ""))
        address = f"/#token={self._token}&{place}" if time.monotonic() < expiry else f"/#{place}"
        return RedirectResponse(address, 303, {"Cache-Control": "no-store"})
