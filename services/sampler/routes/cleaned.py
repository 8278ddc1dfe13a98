import asyncio
import shutil
import tempfile
from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import FileResponse, StreamingResponse
from starlette.background import BackgroundTask

from ...common.http.access import Admin
from ...common.http.problems import USUAL, problems
from ...domain.cleaning.formats import OWN_HEADER, KeptFormat, kept_format
from ...domain.spreadsheets import csv_pieces
from ..cleaning.saving import save_kept
from ..cleaning.selection import Selection
from ..disk import disk_space
from ..service import Sampler
from .graphs import CurrentSampler

router = APIRouter(prefix="/v1/audits", tags=["audits"], responses=USUAL | problems(409))
_BYTES = "application/octet-stream"
LOOKS, PAUSE = 30, 0.1
"""The sampler is the last service to hear of an audit's end, so a caller who knows of it may be early."""


@router.get("/{audit_id}/kept", response_class=FileResponse, responses={200: {"content": {_BYTES: {}}}})
async def get_kept(audit_id: str, _: Admin, sampler: CurrentSampler, format: KeptFormat = "csv") -> FileResponse:
    """The cleaned graph, once an audit with `keep_accuracy` has finished.

    The header `Kgaudit-Own-Form` is `true` if these are the graph's own rows or statements, and `false` if the file
    is a plain table of its triples.
    """
    graph = await sampler.graphs.ready((await sampler.get(audit_id)).graph_id)
    name = f"kept.{kept_format(format, graph.report.layout if graph.report else None)}"
    selection = await _selection(sampler, audit_id)
    original = await asyncio.to_thread(sampler.graphs.originals.find, graph.id)
    folder = Path(await asyncio.to_thread(tempfile.mkdtemp, prefix="kgaudit-"))
    tidy = BackgroundTask(shutil.rmtree, folder, ignore_errors=True)
    try:
        with disk_space():
            own = await asyncio.to_thread(save_kept, selection, original, folder / name)
    except BaseException:
        await tidy()
        raise
    headers = {OWN_HEADER: str(own).lower()}
    return FileResponse(folder / name, headers=headers, media_type=_BYTES, filename=name, background=tidy)


@router.get("/{audit_id}/dropped", response_class=StreamingResponse, responses={200: {"content": {"text/csv": {}}}})
async def get_dropped(audit_id: str, _: Admin, sampler: CurrentSampler) -> StreamingResponse:
    """The triples that the cleaning drops, each with the reason, as CSV."""
    selection = await _selection(sampler, audit_id)
    pieces = csv_pieces([*selection.headings, "reason"], selection.dropped_rows())
    headers = {"Content-Disposition": 'attachment; filename="dropped.csv"'}
    return StreamingResponse(pieces, headers=headers, media_type="text/csv")


async def _selection(sampler: Sampler, audit_id: str) -> Selection:
    for _ in range(LOOKS):
        audit = await sampler.get(audit_id)
        if audit.status != "running" or not audit.spec.keep_accuracy:
            break
        await asyncio.sleep(PAUSE)
    await sampler.inbox.read(audit_id)
    async with sampler.journal.turn(audit_id) as turn:
        return await asyncio.to_thread(Selection.of, turn.state)
