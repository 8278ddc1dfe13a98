"""Gives the helper a page of a long source."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

from pydantic import TypeAdapter

from ..domain.cards import Passage
from ..domain.errors import Conflict, NotFound
from ..domain.source_pages import PageWanted

if TYPE_CHECKING:
    from .service import Sampler


async def source_page(sampler: "Sampler", request: bytes) -> bytes:
    """A re-audit may ask about a deleted claim, whose source only an earlier audit's graph has."""
    wanted, page = PageWanted.model_validate_json(request), None
    audit_id: str | None = wanted.audit_id
    with suppress(NotFound, Conflict):
        while audit_id and not page:
            audit = await sampler.get(audit_id)
            graph = await asyncio.to_thread(sampler.graphs.open, audit.graph_id)
            page, audit_id = await asyncio.to_thread(graph.source_page, wanted), audit.baseline
    return TypeAdapter(Passage | None).dump_json(page)
