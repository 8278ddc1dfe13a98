from typing import Annotated

from fastapi import APIRouter, Header

from ...common.http.access import Admin, Reader
from ...common.http.problems import USUAL, problems
from ..schemas import AuditChange, AuditView, Forecast, NewAudit
from .graphs import CurrentSampler

router = APIRouter(prefix="/v1/audits", tags=["audits"], responses=USUAL | problems(409))


@router.post("", status_code=201)
async def create_audit(
    request: NewAudit, _: Admin, sampler: CurrentSampler, idempotency_key: Annotated[str | None, Header()] = None
) -> AuditView:
    """Start an audit. Tasks and estimates are available as soon as this returns.

    Sent again with the same body and `Idempotency-Key`, it returns the audit that it first started.
    """
    return await sampler.create(request, idempotency_key)


@router.get("")
async def list_audits(caller: Reader, sampler: CurrentSampler) -> list[AuditView]:
    """Those that the token may read, newest first."""
    return await sampler.listing(only=caller.audit_id)


@router.post("/forecast")
async def forecast_audit(request: NewAudit, _: Admin, sampler: CurrentSampler) -> Forecast:
    """The human time to expect of such an audit, without starting it."""
    return await sampler.forecast(request)


@router.get("/{audit_id}")
async def get_audit(audit_id: str, _: Reader, sampler: CurrentSampler) -> AuditView:
    """Its settings and status. The figures are at `/v1/estimates/{audit_id}`."""
    return await sampler.get(audit_id)


@router.patch("/{audit_id}")
async def change_audit(audit_id: str, change: AuditChange, _: Admin, sampler: CurrentSampler) -> AuditView:
    """Tighten a margin or change the budget, keeping the answers already given."""
    return await sampler.change(audit_id, change)


@router.post("/{audit_id}/pause")
async def pause_audit(audit_id: str, _: Admin, sampler: CurrentSampler) -> AuditView:
    """Hand out no more tasks for now. Those that are out can still be answered."""
    return await sampler.set_state(audit_id, "paused")


@router.post("/{audit_id}/resume")
async def resume_audit(audit_id: str, _: Admin, sampler: CurrentSampler) -> AuditView:
    """Hand out tasks again."""
    return await sampler.set_state(audit_id, "running")


@router.post("/{audit_id}/cancel")
async def cancel_audit(audit_id: str, _: Admin, sampler: CurrentSampler) -> AuditView:
    """End the audit for good, keeping its answers."""
    return await sampler.set_state(audit_id, "cancelled")


@router.delete("/{audit_id}", status_code=204)
async def delete_audit(audit_id: str, _: Admin, sampler: CurrentSampler) -> None:
    """Erase the audit with its answers and tokens."""
    await sampler.delete(audit_id)
