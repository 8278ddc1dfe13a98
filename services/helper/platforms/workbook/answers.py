"""Turns the rows that came back into answers. A blank row says nothing, so it never takes an answer back."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Sequence

from ....domain.errors import NotFound, UserError
from ....domain.questions import Question
from ...actions import Actions
from ...events import Leased
from ...schemas import Judgement
from ...state import HelperState
from ...tasks import as_task, lease_numbered, parse_task_id
from ..batches import in_workbook
from ..plain_text import PlainTask, plain
from .columns import CLAIM, TASK
from .reading import Row
from .schemas import RejectedRow, WorkbookReceipt

NOTE_LENGTH = 20_000
"""The most that an answer holds."""
TYPED = dict.fromkeys(("yes", "y", "true", "1"), "correct") | dict.fromkeys(("no", "n", "false", "0"), "incorrect")
"""What people type in place of choosing from the list."""


def held_by(state: HelperState, annotator: str) -> list[Leased]:
    return [lease for lease in state.leases.out.values() if lease.holder == annotator and in_workbook(lease)]


async def take_answers(actions: Actions, rows: Sequence[Row], annotator: str | None) -> WorkbookReceipt:
    """The answers are those of whoever the workbook was made for, unless `annotator` names someone else."""
    state = actions.state
    found, rejected = await _match_tasks(state, rows)
    _check_alignment(found)
    said: defaultdict[tuple[str, Question], list[tuple[Row, Leased, Judgement]]] = defaultdict(list)
    for row, lease, task in found:
        if judgement := _judgement(row, task):
            said[annotator or lease.holder, lease.question].append((row, lease, judgement))
        elif row.verdict:
            choices = ", ".join(choice.words for choice in task.choices)
            rejected.append(RejectedRow(row=row.number, error=f"{row.verdict[:40]!r} is not one of: {choices}."))

    counts: Counter[str] = Counter()
    earlier = {(name, answer.question): task for (task, name), answer in state.voting.standing.items()}
    for (name, question), copies in said.items():
        if len({(judgement.verdict, judgement.same_as) for *_, judgement in copies}) > 1:
            error = "Another row gives this task another verdict."
            rejected += [RejectedRow(row=row.number, error=error) for row, *_ in copies]
            continue
        _, lease, judgement = copies[-1]
        number = earlier.get((name, question), lease.task)  # a row left blank comes again under a new number
        stored = actions.answer(number, name, judgement, "trusted", replace=True)
        counts["unchanged" if not stored else "changed" if (name, question) in earlier else "stored"] += 1
        await asyncio.sleep(0)  # a long workbook must not hold up other audits

    handed_out = {(lease.holder, lease.at) for _, lease, _ in found}
    out = [lease for lease in state.leases.out.values() if in_workbook(lease)]
    actions.release([x.task for x in out if (x.holder, x.at) in handed_out or (x.holder, x.question) in said])
    return WorkbookReceipt(
        stored=counts["stored"],
        changed=counts["changed"],
        unchanged=counts["unchanged"],
        blank=sum(not row.verdict for row, *_ in found),
        rejected=sorted(rejected, key=lambda rejection: rejection.row),
        status=state.status,
    )


async def _match_tasks(
    state: HelperState, rows: Sequence[Row]
) -> tuple[list[tuple[Row, Leased, PlainTask]], list[RejectedRow]]:
    found, rejected = [], []
    for row in rows:
        if lease := _lease_of(state, row.task_id):
            found.append((row, lease, plain(as_task(state, lease))))
            await asyncio.sleep(0)
        elif row.verdict:
            rejected.append(RejectedRow(row=row.number, error=f"Its {TASK} is not one from this audit's workbooks."))
    if not found:
        raise UserError("No row of the file is a task of this audit. Check that it is the right file and audit.")
    return found, rejected


def _lease_of(state: HelperState, task_id: str) -> Leased | None:
    try:
        audit_id, number = parse_task_id(task_id.lstrip("'"))
        lease = lease_numbered(state, number)
    except NotFound:
        return None
    return lease if audit_id == state.audit_id and in_workbook(lease) else None


def _check_alignment(found: Sequence[tuple[Row, Leased, PlainTask]]) -> None:
    """Sorting only some columns puts claims beside the wrong tasks. A claim that was merely edited does no harm."""
    claims = {_letters(task.claim) for *_, task in found} - {""}
    for row, _, task in found:
        if (claim := _letters(row.claim)) in claims and claim != _letters(task.claim):
            raise UserError(
                f"In row {row.number}, the {CLAIM} belongs to another row's {TASK}, as when only some columns are "
                "sorted. Nothing was stored. Undo that sort, and sort all the columns together."
            )


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _judgement(row: Row, task: PlainTask) -> Judgement | None:
    typed = " ".join(row.verdict.casefold().split())
    for choice in task.choices:
        if choice.words.casefold() == TYPED.get(typed, typed):
            return choice.judgement.model_copy(update={"note": row.note[:NOTE_LENGTH] or None})
    return None
