"""The sampler: owns graphs and audits, and issues inference graphs as the helper wants them."""

import asyncio
import json
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Annotated, Literal

from pydantic import TypeAdapter
from sqlalchemy import exc, select

from ..common.http.health import until_done
from ..common.ids import checked, derived_id, new_id, unknown
from ..common.journal import Journal, Turn
from ..common.messaging.inbox import Inbox
from ..common.runtime import Runtime
from ..common.tokens import ENROL, tokens
from ..domain.errors import Conflict, UserError
from ..domain.estimates import Stop
from ..domain.forecast import random_sampling_seconds
from ..domain.groups import SUSPECTS, SUSPECTS_LISTED, Suspect
from ..domain.instructions import FOUND, default_instructions, stated_question
from ..domain.messages import BY_TOPIC, AuditChanged, AuditCreated, AuditDeleted, Controls, status
from ..domain.plans import OwnMargins, Plan, make_plan
from ..domain.source_pages import SOURCE_PAGE
from . import tables
from .checks.service import Checks
from .completeness.cards import fact_scope
from .focus import focused, focused_name
from .given.first_draw import plan_for_rest
from .given.store import stored_labels
from .graph import Graph
from .graph_store import GraphStore
from .groupings import Groupings
from .integrity import DamagedGraph
from .judging.forecast import forecast
from .judging.service import Judges
from .original_files import OriginalFiles
from .schemas import AuditChange, AuditView, Forecast, NewAudit
from .scores import score_summaries
from .source_pages import source_page
from .state import SamplerEvent, SamplerState, issue_draws
from .suspects import suspects
from .tables import audits
from .warm_up import warm_up
from .without_graph import StateWithoutGraph


class Sampler:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.graphs = GraphStore(runtime)
        self.journal = Journal(
            runtime,
            tables.events,
            TypeAdapter(Annotated[SamplerEvent, BY_TOPIC]),
            self._state,
        )
        self.journal.reactions += [_issue_draws, _update_listing]
        self.journal.reusable = lambda state: not isinstance(state, StateWithoutGraph)
        self.checks = Checks(runtime, self.graphs, self.journal)
        self.judges = Judges(runtime, self.journal)
        self.inbox = Inbox(runtime, "sampler", self.journal)

    async def start(self) -> None:
        if self._runtime.warm_up:
            compiling = self._runtime.background.spawn(asyncio.to_thread(warm_up))
            self._runtime.checks["sampling kernels"] = until_done(compiling, "compiling")
        await self.graphs.start()
        await self._runtime.bus.respond(ENROL, self._store_token)
        await self._runtime.bus.respond(SOURCE_PAGE, partial(source_page, self))
        await self._runtime.bus.respond(SUSPECTS, self._suspects_for_report)
        await self.inbox.start()
        self.judges.start()

    async def close(self) -> None:
        await self.judges.close()

    async def forecast(self, request: NewAudit) -> Forecast:
        created, judge = await self._draft(request, new_id()), None
        plan = plan_for_rest(created.controls.plan, created.given)
        if plan.spec.judge:
            state = await asyncio.to_thread(self._state, created)
            judge = await asyncio.to_thread(forecast, state, self.judges.host(plan.spec.judge))
        return Forecast(
            seconds=random_sampling_seconds(plan),
            seconds_if_half_right=random_sampling_seconds(plan, 0.5),
            seconds_if_mostly_right=random_sampling_seconds(plan, 0.9),
            judge=judge,
        )

    async def create(self, request: NewAudit, idempotency_key: str | None = None) -> AuditView:
        """The same request with the same key gives the same id, and so the audit that it first started."""
        audit_id = derived_id(idempotency_key, request.model_dump_json()) if idempotency_key else new_id()
        created = await self._draft(request, audit_id)
        try:
            async with self.journal.turn(created.audit_id) as turn:
                if not turn.version:
                    await turn.begin(created)
                    turn.send(created)
                    row = {"id": created.audit_id, "graph_id": created.graph_id, "created_at": created.created_at}
                    turn.session.write(audits.insert(), row | {"view": _view(turn.state).model_dump_json()})
        except exc.IntegrityError:
            raise unknown("graph", request.graph_id) from None
        return await self._once_known(created.audit_id)

    async def get(self, audit_id: str) -> AuditView:
        listed = select(audits.c.view).where(audits.c.id == checked("audit", audit_id))
        for (view,) in await self._runtime.database.fetch(listed):
            return AuditView.model_validate_json(view)
        raise unknown("audit", audit_id)

    async def listing(self, only: str | None) -> list[AuditView]:
        query = select(audits.c.view).order_by(audits.c.created_at.desc())
        rows = await self._runtime.database.fetch(query.where(audits.c.id == only) if only else query)
        return [AuditView.model_validate_json(view) for (view,) in rows]

    async def suspects(self, audit_id: str, limit: int) -> list[Suspect]:
        await self.inbox.read(checked("audit", audit_id))
        async with self.journal.turn(audit_id) as turn:
            if isinstance(turn.state, StateWithoutGraph):
                return []
            return await asyncio.to_thread(suspects, turn.state, limit)

    async def _suspects_for_report(self, audit_id: bytes) -> bytes:
        return TypeAdapter(list[Suspect]).dump_json(await self.suspects(audit_id.decode(), SUSPECTS_LISTED))

    async def set_state(self, audit_id: str, state: Literal["running", "paused", "cancelled"]) -> AuditView:
        async with self.journal.turn(audit_id) as turn:
            if state == "cancelled" and turn.state.stopped_by:
                raise Conflict("The audit has already finished.")
            if turn.state.controls.state != state:
                turn.announce(AuditChanged(controls=replace(_changeable(turn.state), state=state)))
        return await self._once_known(audit_id)

    async def change(self, audit_id: str, change: AuditChange) -> AuditView:
        async with self.journal.turn(audit_id) as turn:
            controls = _changeable(turn.state)
            plan = _replanned(controls.plan, change, turn.state.stopped_by)
            endpoint = self.judges.bind(change.judge) or controls.judge_endpoint
            if (plan, endpoint) != (controls.plan, controls.judge_endpoint) or (
                change.judge and turn.state.judge_halted
            ):
                controls = replace(controls, plan=plan, judge_endpoint=endpoint, revision=controls.revision + 1)
            words = change.model_dump(include={"name", "instructions"}, exclude_none=True)
            if not words.get("instructions", "unchanged").strip():
                words["instructions"] = default_instructions(plan)
            turn.announce(AuditChanged(controls=replace(controls, **words)))
        return await self._once_known(audit_id)

    async def delete(self, audit_id: str) -> None:
        await self.get(audit_id)
        async with self.journal.turn(audit_id) as turn:
            turn.erase()
            turn.send(AuditDeleted())
            turn.session.write(audits.delete().where(audits.c.id == audit_id))
            turn.session.write(tokens.delete().where(tokens.c.audit_id == audit_id))
        await self.journal.outbox.delivered(audit_id)

    def _state(self, created: AuditCreated) -> SamplerState:
        try:
            return SamplerState(created, focused(self.graphs.open(created.graph_id), created.controls.plan.spec.focus))
        except DamagedGraph as error:
            return StateWithoutGraph(created, error.cause)
        except FileNotFoundError:  # what a re-audit stored beside its graph
            return StateWithoutGraph(created, "a derived file is missing")

    async def _draft(self, request: NewAudit, audit_id: str) -> AuditCreated:
        """The event that would start the audit."""
        listed = await self.graphs.ready(request.graph_id)
        whole = await asyncio.to_thread(self.graphs.open, listed.id)
        graph = await asyncio.to_thread(focused, whole, request.focus)
        plan = make_plan(request.spec, graph.population)
        if request.baseline is not None:
            async with self.journal.turn(request.baseline) as earlier:
                if plan.population.pair or earlier.state.controls.plan.population.pair:
                    raise UserError("A comparison can neither have a baseline nor be one.")
                plan = _asking_as_before(plan, earlier.state.controls.plan)
        if "completeness" in plan.measures:
            plan = replace(plan, fact_scope=await asyncio.to_thread(fact_scope, graph))
        name = request.name or focused_name(listed.name, request.focus)
        instructions = request.instructions.strip() or default_instructions(plan)
        endpoint = self.judges.bind(request.judge)
        created = AuditCreated(
            audit_id=audit_id,
            created_at=time.time(),
            graph_id=listed.id,
            graph_name=listed.name,
            fingerprint=graph.fingerprint,
            review=request.review,
            given=await asyncio.to_thread(stored_labels, whole, plan, request.labels) if request.labels else None,
            groupings=await asyncio.to_thread(Groupings(graph).listed),
            scores=await asyncio.to_thread(score_summaries, graph),
            controls=Controls(plan, name, instructions, request.lease_seconds, judge_endpoint=endpoint),
        )
        if request.baseline is None:
            return created
        await self.inbox.read(request.baseline)
        async with self.journal.turn(request.baseline) as earlier:
            return await asyncio.to_thread(_with_baseline, created, graph, earlier.state, self.graphs.originals)

    async def _store_token(self, request: bytes) -> bytes:
        """For the helper, which admits a panel's workers. A repeat changes nothing."""
        row = json.loads(request)
        await self.get(row["audit_id"])
        with suppress(exc.IntegrityError):
            await self._runtime.database.write(tokens.insert(), row)
        return b"stored"

    async def _once_known(self, audit_id: str) -> AuditView:
        """Reply only when the other services have heard, so that the caller's next request sees the change."""
        await self.journal.outbox.delivered(audit_id)
        return await self.get(audit_id)


async def _issue_draws(turn: Turn[SamplerState]) -> None:
    if turn.state.owes_draws and not turn.state.waits_for_judge(time.time()):
        await asyncio.to_thread(issue_draws, turn)


async def _update_listing(turn: Turn[SamplerState]) -> None:
    if any(event.topic.startswith("audit.") for event in turn.events):
        listed = audits.update().where(audits.c.id == turn.audit_id)
        turn.session.write(listed.values(view=_view(turn.state).model_dump_json()))


def _asking_as_before(plan: Plan, earlier: Plan) -> Plan:
    """Answers to one question cannot stand in for answers to the other."""
    asked = stated_question(earlier)
    if plan.spec.question not in (None, asked):
        raise UserError(f"The baseline asked whether triples are {FOUND[asked]}, so its answers cannot be reused.")
    return replace(plan, question=asked)


def _with_baseline(created: AuditCreated, graph: Graph, earlier: SamplerState, files: OriginalFiles) -> AuditCreated:
    same_files = files.same(earlier.created.graph_id, created.graph_id)
    baseline = earlier.as_baseline(graph, created.controls.plan, same_files, created.given)
    mentions = {node.mention: graph.mention_card(node.mention) for node, _ in baseline.placed}
    memberships = Groupings(graph).of(node.triple for node, _ in baseline.labels)
    taken_over = {"earlier": baseline, "mentions": mentions, "memberships": memberships}
    return created.model_copy(update={"baseline": earlier.created.audit_id} | taken_over)


def _changeable(state: SamplerState) -> Controls:
    if state.controls.state == "cancelled":
        raise Conflict("The audit was cancelled.")
    return state.controls


def _replanned(plan: Plan, change: AuditChange, stopped_by: Stop | None) -> Plan:
    asked = {
        name: value
        for name in ("margin", *OwnMargins.model_fields, "budget", "judge", "unattended")
        if (value := getattr(change, name)) is not None
    }
    if change.judge and (plan.spec.judge is None or plan.spec.judge.model != change.judge.model):
        raise UserError("An audit keeps the judge that it started with. Start another, with this one as its baseline.")
    changed = replace(plan, spec=plan.spec.model_copy(update=asked))
    if any(changed.margin(measure) > plan.margin(measure) for measure in plan.measures):
        raise UserError("A margin can only be tightened: loosening it after a look at the estimate voids the interval.")
    gated = plan.measures[0]
    if stopped_by == "decided" and changed.margin(gated) < plan.margin(gated):
        return replace(changed, decided_with_margin=plan.margin(gated))
    return changed


def _view(state: SamplerState) -> AuditView:
    created, controls, plan = state.created, state.controls, state.controls.plan
    return AuditView.model_validate(
        {
            "id": created.audit_id,
            "status": status(controls, state.stopped_by is not None),
            "stopped_by": state.stopped_by,
            "labels": created.given and created.given.id,
            **{
                name: getattr(created, name)
                for name in ("created_at", "graph_id", "graph_name", "fingerprint", "baseline", "review")
            },
            **{name: getattr(controls, name) for name in ("name", "instructions", "lease_seconds")},
            **{name: getattr(plan, name) for name in ("population", "measures", "spec", "seed", "costs")},
        }
    )
