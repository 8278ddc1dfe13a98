import asyncio
from collections.abc import Callable
from typing import Literal

from fastapi import APIRouter, Response

from ...common.http.access import Reader
from ...common.http.problems import USUAL
from ...domain.groups import Breakdown
from ..reporting.export import Export
from ..reporting.findings import Findings
from ..reporting.label_files import as_csv, as_json_lines, as_workbook
from ..reporting.labels import label_rows
from ..reporting.page import as_html
from ..reporting.report import build_report
from ..reporting.schemas import Report
from ..reporting.sections.breakdowns import breakdowns
from ..service import Collector
from ..state import CollectorState
from .estimates import CurrentCollector

router = APIRouter(prefix="/v1/estimates/{audit_id}", tags=["reports"], responses=USUAL)

_MEDIA_TYPES = {
    "json": "application/json",
    "html": "text/html",
    "csv": "text/csv",
    "jsonl": "application/jsonl",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_LABEL_FILES = {"csv": as_csv, "jsonl": as_json_lines, "xlsx": as_workbook}


@router.get("/report", response_model=Report, responses={200: {"content": {"text/html": {}}}})
async def get_report(
    audit_id: str, _: Reader, collector: CurrentCollector, format: Literal["json", "html"] = "json"
) -> Response:
    """The findings so far, as data or as one self-contained page."""
    write = as_html if format == "html" else Report.model_dump_json
    suspects = await collector.suspects(audit_id)
    return await _download(collector, audit_id, "report", format, lambda state: write(build_report(state, suspects)))


@router.get("/breakdowns")
async def get_breakdowns(audit_id: str, _: Reader, collector: CurrentCollector) -> list[Breakdown]:
    """Where the errors are: accuracy by predicate, document, entity type, score and kept column."""
    async with collector.current(audit_id) as turn:
        return await asyncio.to_thread(lambda: breakdowns(Findings(turn.state)))


@router.get(
    "/labels",
    response_class=Response,
    responses={200: {"content": {_MEDIA_TYPES[format]: {} for format in _LABEL_FILES}}},
)
async def get_labels(
    audit_id: str, _: Reader, collector: CurrentCollector, format: Literal["csv", "jsonl", "xlsx"] = "csv"
) -> Response:
    """Every label, marked as answered or inferred, with its weight in the estimate."""
    write = _LABEL_FILES[format]
    return await _download(collector, audit_id, "labels", format, lambda state: write(label_rows(state)))


@router.get("/export", response_class=Response, responses={200: {"content": {"application/json": {}}}})
async def get_export(audit_id: str, _: Reader, collector: CurrentCollector) -> Response:
    """The draws and answers, from which `kgaudit verify` recomputes the estimate."""
    return await _download(collector, audit_id, "export", "json", lambda state: _export(state).model_dump_json())


def _export(state: CollectorState) -> Export:
    findings = Findings(state)
    return Export.model_construct(
        created=state.created,
        controls=state.controls,
        estimates=state.estimates(),
        log=state.log,
        triple_ids={triple: card.id for triple, card in state.triples.items()},
        mention_ids={mention: card.id for mention, card in state.mentions.items()},
        batch_ends=state.estimation.batch_ends,
        memberships=findings.memberships,
        doubted=state.doubted,
        breakdowns=breakdowns(findings),
        judge=state.judge,
        verdicts={triple: opinion.probability for triple, opinion in state.opinions.items()},
        opinion=state.view().opinion,
    )


async def _download(
    collector: Collector, audit_id: str, name: str, format: str, write: Callable[[CollectorState], str | bytes]
) -> Response:
    async with collector.current(audit_id) as turn:
        content = await asyncio.to_thread(write, turn.state)
    disposition = f'attachment; filename="kgaudit-{name}-{audit_id}.{format}"'
    return Response(content, media_type=_MEDIA_TYPES[format], headers={"Content-Disposition": disposition})
