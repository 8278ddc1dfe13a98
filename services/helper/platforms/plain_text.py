"""Tasks as plain text with a list of choices, for platforms that have no screen of ours."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from ...domain.errors import Conflict
from ...domain.excerpts import claim_text, excerpt, whole_text, words_left
from ...domain.inference_graphs import Verdict
from ...domain.instructions import ASKED
from ...domain.plans import Plan
from ..schemas import Judgement, MentionTask, Task, TripleTask


class Choice(NamedTuple):
    code: str
    """Platforms store it, so it never changes."""
    words: str
    judgement: Judgement


class PlainTask(NamedTuple):
    """`question` and `choices` are our own words. The other fields are users' text, and must be shown as text."""

    question: str
    claim: str
    evidence: str
    passages: str
    """All of the source text, where `evidence` is only a part of it."""
    choices: list[Choice]


_VERDICTS = [Choice(verdict.value, verdict.value.capitalize(), Judgement(verdict=verdict)) for verdict in Verdict]


def _triple(task: TripleTask) -> PlainTask:
    triple = task.triple
    passages = whole_text(triple) if words_left(triple) else ""
    return PlainTask(ASKED[task.question], claim_text(triple), excerpt(triple), passages, _VERDICTS)


def _mention(task: MentionTask) -> PlainTask:
    numbered = list(enumerate(task.candidates, 1))
    cards = [("Mention", task.mention), *((f"Candidate {n}", card) for n, card in numbered)]
    evidence = "\n\n".join(f"{title}: {card.surface}\n{excerpt(card)}".strip() for title, card in cards)
    passages = "\n\n".join(f"{title}: {card.surface}\n{whole_text(card)}" for title, card in cards if words_left(card))
    choices = [
        *(Choice(f"candidate-{n}", f"Same as candidate {n}", Judgement(same_as=card.id)) for n, card in numbered),
        Choice("new", "Something else", Judgement(same_as=None)),
        Choice("unsure", "Unsure", Judgement(verdict=Verdict.UNSURE)),
    ]
    question = "Is this mention the same thing as one of the candidates?"
    return PlainTask(question, task.mention.surface, evidence, passages, choices)


_BY_KIND: dict[str, Callable[[Any], PlainTask]] = {"triple": _triple, "mention": _mention}
MEASURES = ("triples", "linking")
"""Those that ask only the kinds of task in `_BY_KIND`."""


def plain(task: Task) -> PlainTask:
    return _BY_KIND[task.kind](task)


def require_measures(plan: Plan, shown: Collection[str] | None, platform: str) -> None:
    if shown is not None and (others := [measure for measure in plan.measures if measure not in shown]):
        raise Conflict(
            f"{platform} cannot show the tasks that measure {others[0]}. "
            f"Answer this audit in the console, or start one that measures only {' or '.join(shown)}."
        )
