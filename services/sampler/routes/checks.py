import asyncio
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse

from ...common.http.access import Admin
from ...common.http.problems import USUAL, problems
from ...domain.checks import CheckReport
from ..checks.report import check_report, limits_of, rows_file
from .graphs import CurrentSampler

router = APIRouter(prefix="/v1/graphs", tags=["graphs"], responses=USUAL | problems(409))

_FAIL_ON = "What fails: `CHECK`, `CHECK=10`, `CHECK=2%`, `any`, `default` or `none`."


@router.get("/{graph_id}/check")
async def check_graph(
    graph_id: str,
    _: Admin,
    sampler: CurrentSampler,
    fail_on: Annotated[list[str] | None, Query(description=_FAIL_ON)] = None,
) -> CheckReport:
    """The faults that need no labels. While a very large graph is still being checked, the reply is 503."""
    limits = limits_of(fail_on or ())
    return await asyncio.to_thread(check_report, await sampler.checks.checked(graph_id), limits)


@router.get("/{graph_id}/check/rows", response_class=StreamingResponse, responses={200: {"content": {"text/csv": {}}}})
async def get_faulty_rows(graph_id: str, _: Admin, sampler: CurrentSampler) -> StreamingResponse:
    """Every row that a check found."""
    headers = {"Content-Disposition": 'attachment; filename="faults.csv"'}
    return StreamingResponse(rows_file(await sampler.checks.checked(graph_id)), media_type="text/csv", headers=headers)
