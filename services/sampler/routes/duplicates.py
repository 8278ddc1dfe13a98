import asyncio
from dataclasses import astuple, fields
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic import TypeAdapter

from ...common.http.access import Reader, Worker
from ...common.http.problems import USUAL, problems
from ...domain.cards import EntityCard
from ...domain.duplicates import DuplicateQuestion, Merge
from ...domain.errors import Conflict
from ...domain.spreadsheets import csv_pieces
from ..duplicates.cards import search_cards
from ..duplicates.merges import merge_list
from ..graph import Graph
from ..schemas import AuditView
from ..service import Sampler
from .graphs import CurrentSampler

router = APIRouter(prefix="/v1/audits/{audit_id}", tags=["audits"], responses=USUAL | problems(409))


@router.get("/entities")
async def search_entities(
    audit_id: str, name: Annotated[str, Query(max_length=200)], caller: Worker, sampler: CurrentSampler
) -> list[EntityCard]:
    """The few entities whose names are most like this one, each with a line about it and no source text.

    An annotator may search only while their audit runs, and only if it measures duplicates.
    """
    audit = await sampler.get(audit_id)
    if caller.role != "admin" and audit.status != "running":
        raise Conflict(f"The audit is {audit.status}, so there is nothing to search for.")
    return await asyncio.to_thread(search_cards, await _graph(sampler, audit), name)


@router.get("/merges", response_model=list[Merge], responses={200: {"content": {"text/csv": {}}}})
async def get_merges(
    audit_id: str, _: Reader, sampler: CurrentSampler, format: Literal["json", "csv"] = "json"
) -> Response:
    """The pairs of entities that people confirmed as one thing, and then the likely ones with their chances."""
    graph = await _graph(sampler, await sampler.get(audit_id))
    await sampler.inbox.read(audit_id)
    async with sampler.journal.turn(audit_id) as turn:
        settled = [
            (question, reply)
            for key, outcome in sorted(turn.state.outcomes.items())
            if outcome
            for question, reply in zip(turn.state.draws[key].ig.questions, outcome.replies, strict=True)
            if isinstance(question, DuplicateQuestion) and reply
        ]
    content = await asyncio.to_thread(lambda: _written(merge_list(graph, settled), format))
    headers = {"Content-Disposition": f'attachment; filename="kgaudit-merges-{audit_id}.{format}"'}
    return Response(content, media_type="text/csv" if format == "csv" else "application/json", headers=headers)


async def _graph(sampler: Sampler, audit: AuditView) -> Graph:
    if "duplicates" not in audit.measures:
        raise Conflict("This audit does not measure duplicates.")
    return await asyncio.to_thread(sampler.graphs.open, audit.graph_id)


def _written(merges: list[Merge], format: str) -> bytes:
    if format == "csv":
        return b"".join(csv_pieces([field.name for field in fields(Merge)], map(astuple, merges)))
    return TypeAdapter(list[Merge]).dump_json(merges)
