"""An audit answered by workbook: the helper's own batches, a round trip at a time."""

from collections.abc import Callable
from itertools import islice

from ..domain.messages import Answer
from ..domain.questions import Question, Reply
from ..helper.dispatch import Applicant
from ..helper.platforms.batches import ask_for_plan, lease_planned, plan_is_ready
from ..helper.platforms.workbook.schemas import MAX_ROWS
from .loop import LocalAudit

EXPERT = Applicant("expert", trusted=True, batch=True)


def round_trip(audit: LocalAudit, expert: Callable[[Question], Reply | None]) -> int:
    """Hand out one workbook and take it back. None leaves a row blank. Returns how many rows it had."""
    actions, deliver = audit.services.actions, audit.services.deliver
    request = ask_for_plan(actions, MAX_ROWS)
    while not plan_is_ready(actions, request):
        deliver()
    leases = list(islice(lease_planned(actions, EXPERT, independent=False), MAX_ROWS))
    for lease in leases:
        if (reply := expert(lease.question)) is None:
            actions.release([lease.task])
        else:
            actions.store(Answer(lease.task, EXPERT.name, lease.question, reply, actions.now, "trusted"))
    deliver()
    return len(leases)
