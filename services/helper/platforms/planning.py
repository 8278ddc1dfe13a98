"""Waits for the other services to plan and draw a large batch."""

import time

from ...common.journal import Journal
from ..state import HelperState
from .batches import ask_for_plan, plan_is_ready
from .channel import OpenTurn

PATIENCE_SECONDS = 30
"""Well inside the minute after which proxies give up on a request."""
LOOK_SECONDS = 0.2
"""Another replica may be the one that hears the reply."""


async def plan_batch(open_turn: OpenTurn, journal: Journal[HelperState], audit_id: str, tasks: int) -> bool:
    """False if they did not reply in time. With no tasks, it only waits until every stored answer is counted."""
    async with open_turn(audit_id) as actions:
        request = ask_for_plan(actions, tasks)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        async with open_turn(audit_id) as actions:
            if plan_is_ready(actions, request):
                return True
        await journal.changed(audit_id, LOOK_SECONDS)
    return False
