"""Is this claim correct?"""

from rich.text import Text

from ....client import Client
from ....domain.excerpts import words_left
from ....domain.inference_graphs import Verdict
from ....domain.instructions import ASKED
from ....helper.schemas import Judgement, TripleTask
from ...terminal import inert
from ..display import console
from .long_sources import read_key_or_pages
from .parts import opening, read_key, show_whole

_VERDICTS = {"y": Verdict.CORRECT, "n": Verdict.INCORRECT}
_LEGEND = "[y] correct  [n] incorrect"
_REST = "Here is the rest. If it gives no support either, answer again."


def ask(task: TripleTask, client: Client) -> Judgement | str:
    """A claim cannot be rejected for want of support until all of its passages have been shown."""
    console.print(*opening(task.triple), "", sep="\n")
    _show_claim(task)
    key = read_key(_LEGEND, _VERDICTS, [task.triple])
    rejects = key == "n" and task.question == "supported" and words_left(task.triple)
    if key == "w" or rejects:
        show_whole([task.triple])
        _show_claim(task)
        if rejects:
            console.print(_REST, style="dim")
        key = read_key_or_pages(_LEGEND, _VERDICTS, [task.triple], task, client)
    return Judgement(verdict=_VERDICTS[key]) if key in _VERDICTS else key


def _show_claim(task: TripleTask) -> None:
    triple = task.triple
    console.print(ASKED[task.question])
    claim = (
        (inert(triple.subject), "bold"),
        (f"  {inert(triple.predicate) or '—'}  ", "cyan"),
        (inert(triple.object), "bold"),
    )
    console.print(Text.assemble("  ", *claim))
    statements = [f"{number}. {statement}" for number, statement in enumerate(triple.statements, 1)]
    for line in filter(None, statements or [triple.description or ""]):
        console.print(f"  {inert(line)}")
