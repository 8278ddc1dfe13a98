import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, Request

from ...common.http.access import Admin
from ...common.http.problems import USUAL, problems
from ...domain.given_labels import MatchedLabels
from ..given.store import store_labels
from .graphs import CurrentSampler

router = APIRouter(prefix="/v1/graphs", tags=["graphs"], responses=USUAL | problems(409))

_BODY = {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}
_COLUMN = "The column with the labels: of the file, or without a file, one that was kept with the graph."


@router.post("/{graph_id}/labels", openapi_extra={"requestBody": _BODY})
async def send_labels(
    graph_id: str,
    request: Request,
    _: Admin,
    sampler: CurrentSampler,
    column: Annotated[str | None, Query(max_length=2_000, description=_COLUMN)] = None,
) -> MatchedLabels:
    """Match labels that people already have to the graph's triples. The body is a workbook, CSV or JSON file."""
    graph = await asyncio.to_thread(sampler.graphs.open, (await sampler.graphs.ready(graph_id)).id)
    return await asyncio.to_thread(store_labels, graph, await request.body() or None, column)
