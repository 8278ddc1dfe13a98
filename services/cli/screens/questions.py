"""Annotating in the terminal."""

import sys
import time

from rich.text import Text

from ...client import Client
from ...domain.inference_graphs import Verdict
from ...helper.schemas import AnyTask
from ..terminal import inert
from .display import JudgeLog, console, in_a_line, show_wait
from .tasks import ASK

LONGEST_TIMED = 900
"""Seconds. A terminal cannot see a break, so a longer answer is left to the cost model."""


def ask_all(client: Client, audit_id: str, instructions: str) -> None:
    """Until the audit ends, the person quits, or the input runs out."""
    if instructions:
        console.print("", *map(inert, instructions.splitlines()), sep="\n")
    answered: list[AnyTask] = []
    judge_log = JudgeLog()
    for task in client.tasks(audit_id, on_wait=show_wait):
        estimate = client.estimate(audit_id)
        judge_log.note(estimate.judge)
        console.print()
        console.rule(Text(f"{estimate.answers:,} answers  {in_a_line(estimate)}", style="dim"), style="dim")
        shown = time.monotonic()
        said = ASK[task.kind](task, client)
        seconds = time.monotonic() - shown
        if said == "q":
            return
        if said == "s":
            client.skip(task)
        elif said != "u":
            timed = sys.stdin.isatty() and seconds <= LONGEST_TIMED
            client.answer(task, Verdict.UNSURE if isinstance(said, str) else said, seconds=seconds if timed else None)
            answered.append(task)
        elif answered:
            client.undo(answered.pop())
        else:
            console.print("There is no answer from this sitting to undo. The console's Review tab can change any.")
