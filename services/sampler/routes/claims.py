import asyncio
from typing import Annotated

from fastapi import APIRouter, Query

from ...common.http.access import Worker
from ...common.http.problems import USUAL, problems
from ...domain.cards import TripleCard
from ...domain.errors import Conflict
from ...domain.facts import FactsQuestion
from ..completeness.cards import claim_cards
from .graphs import CurrentSampler

router = APIRouter(prefix="/v1/audits", tags=["audits"], responses=USUAL | problems(409))


@router.get("/{audit_id}/claims")
async def search_claims(
    audit_id: str,
    q: Annotated[str, Query(max_length=1_000, description="A fact or a name, in any words.")],
    _: Worker,
    sampler: CurrentSampler,
    stretch: Annotated[str | None, Query(description="The `stretch.id` of the task at hand.")] = None,
) -> list[TripleCard]:
    """The few claims of the whole graph that are nearest to a fact.

    Only an audit that measures completeness has this search, and it finds nothing once the audit has ended.
    """
    audit = await sampler.get(audit_id)
    if "completeness" not in audit.measures:
        raise Conflict("Claims can be searched only in an audit that measures completeness.")
    if audit.status not in ("running", "paused"):
        return []
    graph = await asyncio.to_thread(sampler.graphs.open, audit.graph_id)
    async with sampler.journal.turn(audit_id) as turn:
        asked = (question for draw in turn.state.draws.values() for question in draw.ig.questions)
        likely = next((one.claims for one in asked if isinstance(one, FactsQuestion) and str(one.place) == stretch), ())
    return await asyncio.to_thread(lambda: list(claim_cards(graph, graph.corpus.finder.search(q, likely), q)))
