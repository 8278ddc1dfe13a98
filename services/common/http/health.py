"""What operators and orchestrators ask of every service."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel

from ...domain.errors import Unavailable
from ..runtime import Check, CurrentRuntime, Runtime

CHECK_SECONDS = 2

router = APIRouter(tags=["operations"])


class Health(BaseModel):
    ok: bool
    checks: dict[str, str] = {}
    """`ok`, or what is wrong."""


@router.get("/healthz")
async def get_liveness() -> Health:
    """The process is alive, whatever its dependencies are doing."""
    return Health(ok=True)


@router.get("/readyz", responses={503: {"model": Health, "description": "A dependency is not ready"}})
async def get_readiness(
    runtime: CurrentRuntime,
    response: Response,
    ignore: Annotated[str | None, Query(description="A check that is shown but does not count, such as `bus`")] = None,
) -> Health:
    """The database and the bus answer, and the kernels are compiled."""
    health = await readiness(runtime, ignore)
    response.status_code = 200 if health.ok else 503
    return health


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def get_metrics() -> Response:
    """Prometheus metrics. They name no audit, graph or person."""
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)


async def readiness(runtime: Runtime, ignore: str | None = None) -> Health:
    results = await asyncio.gather(*map(_result, runtime.checks.values()))
    checks = dict(zip(runtime.checks, results, strict=True))
    return Health(ok=all(result == "ok" for name, result in checks.items() if name != ignore), checks=checks)


def until_done(work: asyncio.Task[None], doing: str) -> Check:
    async def check() -> None:
        if not work.done():
            raise Unavailable(f"Still {doing}.")

    return check


async def _result(check: Check) -> str:
    try:
        async with asyncio.timeout(CHECK_SECONDS):
            await check()
    except Unavailable as outage:
        return str(outage)
    except TimeoutError:
        return f"No reply in {CHECK_SECONDS} s."
    return "ok"
