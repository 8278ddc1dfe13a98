"""Compares a project's tasks with the audit: takes the answers from there, and works out what belongs in the queue."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from ....domain.errors import NotFound
from ...actions import Actions
from ...schemas import Judgement
from ...state import HelperState
from ...tasks import as_task
from ..channel import Channel
from .api import Annotation, Json, RemoteTask
from .layout import TASK_KEY, judgement, task_data

SECOND_VOTES = 3
"""How many queues' worth of second votes may wait, so that someone who works alone for a while is not held up."""

Copies = dict[int, list[RemoteTask]]
"""A channel's tasks in the project, by their number in the audit. A push that timed out can leave a second copy."""


class NewTask(NamedTuple):
    data: Json
    excluded: list[str]


@dataclass
class QueueChanges:
    add: list[NewTask]
    remove: list[int]
    reopen: list[int]
    unanswered: list[int]


def copies_of(state: HelperState, channel: Channel, found: list[RemoteTask]) -> Copies:
    copies = defaultdict(list)
    for remote in found:
        with suppress(NotFound):
            copies[channel.lease_of(state, str(remote.data.get(TASK_KEY))).task].append(remote)
    return copies


def take_answers(actions: Actions, channel: Channel, task: int, copies: list[RemoteTask], complete: bool) -> None:
    """Only a reading of the whole project can show that an annotation is gone."""
    state = actions.state
    shown = as_task(state, state.leases.tasks[task])
    latest: dict[str, tuple[str, Judgement | None]] = {}
    if complete:
        latest = dict.fromkeys(channel.workers_reported(state, task), ("deleted", None))
    annotations = [(a, judgement(shown, a)) for remote in copies for a in remote.annotations if not _is_exclusion(a)]
    for annotation, said in sorted(annotations, key=lambda pair: (pair[1] is not None, pair[0].updated_at)):
        latest[annotation.author] = f"{annotation.id} {annotation.updated_at}", said
    for worker, (version, said) in latest.items():
        if version != channel.version(state, task, worker):
            channel.record_report(actions, task, worker, version, said)
    if annotations and task in state.leases.out:
        actions.skip(task)


async def plan_queue(actions: Actions, channel: Channel, copies: Copies, queue: int) -> QueueChanges:
    """Tasks that have expired are left to other annotators for one round, lest an idle project keep them for ever."""
    state = actions.state
    expired = any(lease.until <= actions.now for lease in channel.held(state))
    size = 0 if expired else queue + min(len(state.voting.unconfirmed), SECOND_VOTES * queue)
    held = await channel.top_up(actions, size)
    wanted = {copies[lease.task][0].id for lease in held if lease.task in copies}
    unanswered = [remote for same in copies.values() for remote in same if not remote.answered]
    return QueueChanges(
        add=[
            NewTask(task_data(as_task(state, lease)), channel.excluded(state, lease))
            for lease in held
            if lease.task not in copies
        ],
        remove=[remote.id for remote in unanswered if remote.id not in wanted],
        reopen=[remote.id for remote in unanswered if remote.id in wanted and remote.is_labeled],
        unanswered=[remote.id for remote in unanswered],
    )


def exclusion(user: int) -> Json:
    """Label Studio offers no one a task that they have skipped, so a skip in their name keeps a worker from it."""
    return {"id": user, "completed_by": user, "was_cancelled": True, "ground_truth": False, "result": []}


def _is_exclusion(annotation: Annotation) -> bool:
    return annotation.was_cancelled and annotation.import_id is not None
