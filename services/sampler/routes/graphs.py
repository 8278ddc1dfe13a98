from pathlib import PurePath
from typing import Annotated

from fastapi import APIRouter, Request
from fastapi.responses import FileResponse
from pydantic import ValidationError

from ...common.http.access import Admin
from ...common.http.problems import USUAL, describe, problems
from ...common.http.schemas import Name
from ...common.runtime import part
from ...domain.errors import UserError
from ...domain.plans import Options
from .. import uploads
from ..importing.options import ImportOptions
from ..schemas import GraphChange, GraphSummary, GraphView, NewPair
from ..service import Sampler

router = APIRouter(prefix="/v1/graphs", tags=["graphs"], responses=USUAL)
CurrentSampler = Annotated[Sampler, part("sampler")]

_FILE = {"type": "string", "format": "binary"}
_FORM = {
    "type": "object",
    "required": ["files"],
    "additionalProperties": False,
    "properties": {
        "files": {"type": "array", "items": _FILE, "minItems": 1, "description": "The graph's files, or one zip"},
        "name": {"type": "string", "description": "Default: the first file's name"},
        "options": {
            "type": "string",
            "contentMediaType": "application/json",
            "description": "An ImportOptions object, as JSON",
        },
    },
}


class _Fields(Options):
    name: Name | None = None
    options: str = "{}"


@router.post(
    "",
    status_code=202,
    openapi_extra={"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": _FORM}}}},
)
async def upload_graph(request: Request, _: Admin, sampler: CurrentSampler) -> GraphView:
    """Upload a graph's files and start importing them. Poll the graph until it is `ready` or `failed`."""
    async with sampler.graphs.upload_folder() as folder:
        upload = await uploads.receive(request.headers.get("content-type", ""), request.stream(), folder)
        try:
            fields = _Fields.model_validate(upload.fields)
            options = ImportOptions.model_validate_json(fields.options)
        except ValidationError as error:
            raise UserError(describe(error.errors())) from None
        return await sampler.graphs.add(folder.name, fields.name or _name(upload.names), [upload.files], options)


def _name(files: list[str]) -> str:
    """The file most likely to be the graph itself."""
    return next((name for name in files if PurePath(name).stem.lower() == "triples"), files[0])


@router.post("/pairs", status_code=202, responses=problems(409))
async def pair_graphs(request: NewPair, _: Admin, sampler: CurrentSampler) -> GraphView:
    """Make one graph of two, whose audits compare them. Poll it until it is `ready`, as after an upload."""
    return await sampler.graphs.pair(request)


@router.get("")
async def list_graphs(_: Admin, sampler: CurrentSampler) -> list[GraphSummary]:
    """Newest first."""
    return await sampler.graphs.summaries()


@router.get("/{graph_id}")
async def get_graph(graph_id: str, _: Admin, sampler: CurrentSampler) -> GraphView:
    """The import's progress, then its report or its error."""
    return await sampler.graphs.get(graph_id)


@router.patch("/{graph_id}")
async def rename_graph(graph_id: str, change: GraphChange, _: Admin, sampler: CurrentSampler) -> GraphView:
    """Its audits keep their own names."""
    return await sampler.graphs.rename(graph_id, change.name)


@router.get(
    "/{graph_id}/skipped", response_class=FileResponse, responses={200: {"content": {"text/csv": {}}}} | problems(409)
)
async def get_skipped_rows(graph_id: str, _: Admin, sampler: CurrentSampler) -> FileResponse:
    """Every row that the import skipped, with its line and the reason. The report lists only the first."""
    return FileResponse(await sampler.graphs.skipped_rows(graph_id), media_type="text/csv", filename="skipped.csv")


@router.delete("/{graph_id}", status_code=204, responses=problems(409))
async def delete_graph(graph_id: str, _: Admin, sampler: CurrentSampler) -> None:
    """Delete a graph that has no audits, or cancel its import."""
    await sampler.graphs.delete(graph_id)
