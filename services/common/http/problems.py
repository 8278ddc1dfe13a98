"""Every error leaves as an RFC 9457 problem document."""

import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection

from ...domain import errors

MEDIA_TYPE = "application/problem+json"

_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str


def problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """Declare the errors of a route or a router."""
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    return {status: {"description": HTTPStatus(status).phrase, "content": content} for status in statuses}


USUAL = problems(400, 401, 403, 404, 413, 422, 503)


def problem_response(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    problem = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail)
    return Response(json.dumps(problem.model_dump()), status, headers or _HEADERS.get(status), MEDIA_TYPE)


def describe(faults: Any) -> str:
    """Name each field that pydantic refused and why, without echoing its value."""
    described = []
    for fault in faults[:10]:
        place = ".".join(str(part)[:64] for part in fault["loc"] if part != "body") or "body"
        described.append(f"{place}: {fault['msg'].removeprefix('Value error, ')}")
    return "; ".join(described)


def install_problems(app: FastAPI) -> None:
    for kind in (errors.UserError, errors.Unavailable, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _handle)


async def _handle(_: HTTPConnection, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return problem_response(error.status_code, error.detail, error.headers)
    if isinstance(error, RequestValidationError):
        return problem_response(422, describe(error.errors()))
    for kind, status in errors.STATUS_CODES.items():
        if isinstance(error, kind):
            return problem_response(status, str(error))
    return problem_response(500, "Something went wrong on our side. The server's log has the details.")
