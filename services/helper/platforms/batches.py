"""Large batches, for people who answer away from the server: as many tasks as the audit will probably need.

The collector says how far a batch should reach, and the sampler draws that far. A draw that is yet to be made counts as
a typical one, so the collector plans again once they all exist.
"""

from collections.abc import Iterator
from typing import Any

from ...domain.messages import BatchWanted, IgsWanted
from ...domain.review import OWNER
from ..actions import Actions
from ..dispatch import Applicant, budget_is_out, lease_of
from ..events import Leased


def in_workbook(lease: Leased) -> bool:
    """Other batches are a channel's, whose name ends in a slash, and the owner's rulings."""
    return lease.batch and not lease.holder.endswith("/") and lease.holder != OWNER


def ask_for_plan(actions: Actions[Any], tasks: int) -> int:
    """Returns the request's number. Its reply takes account of every answer stored so far."""
    state = actions.state
    waiting = len(state.leases.out) + len(state.voting.unconfirmed) if tasks else 0
    number = state.crowd.batch_wanted.number + 1
    actions.turn.announce(BatchWanted(number=number, questions=tasks + waiting, answers=state.meter.answers))
    return number


def plan_is_ready(actions: Actions[Any], request: int) -> bool:
    """Call again, once messages have passed, until it is. Each call asks for the draws that are missing."""
    state = actions.state
    planned = state.crowd.batch_planned
    if planned.number < request:
        return False
    if planned.final:
        return all(state.issued[measure] >= end for measure, end in planned.ends.items())
    for measure, end in planned.ends.items():
        if end > state.wanted[measure]:
            actions.turn.announce(IgsWanted(measure=measure, total=end))
    return False


def lease_planned(actions: Actions[Any], applicant: Applicant, independent: bool) -> Iterator[Leased]:
    """Lease the planned questions that no one holds, earliest draw first, for as long as the caller reads on.

    With `independent`, an inference graph in which one answer might settle another gives only one. Without
    it the batch is an expert's, and begins with what a crowd has left unsettled.
    """
    state, ends = actions.state, actions.state.crowd.batch_planned.ends
    keys = [
        key for key in state.open if key.measure in state.guidance.horizons and key.number < ends.get(key.measure, 0)
    ]
    with_experts = {lease.question.key for lease in state.leases.out.values() if in_workbook(lease)}
    for vote in [] if independent else list(state.voting.provisional.values()):
        needless = vote.question.key in with_experts or state.inference.settles(vote.question)
        if (
            not needless
            and state.review.basis(vote.question) != "crowd"
            and state.status == "running"
            and not budget_is_out(state)
        ):
            lease = lease_of(state, applicant, state.leases.tasks[vote.task].key, vote.question, actions.now)
            actions.turn.record(lease)
            yield lease
    for key in sorted(keys, key=lambda key: (key.number / ends[key.measure], key.measure)):
        questions, ig = state.inference.questions(key), state.inference.draws[key].ig
        free = [question for question in questions if not state.leases.on(question)]
        if independent:
            free = [question for question in free if question.key not in state.voting.unconfirmed]
            if ig.instances or ig.mentions:
                free = free[:1] if len(free) == len(questions) else []
        for question in free:
            if state.status != "running" or budget_is_out(state):
                return
            lease = lease_of(state, applicant, key, question, actions.now)
            actions.turn.record(lease)
            yield lease
