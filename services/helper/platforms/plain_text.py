"""Tasks as plain text with a list of choices, for platforms that have no screen of ours."""

from collections.abc import Callable, Collection
from itertools import pairwise
from typing import Any, NamedTuple

from ...domain.cards import MentionCard, Passage
from ...domain.errors import Conflict
from ...domain.inference_graphs import Verdict
from ...domain.messages import Controls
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


def _triple(task: TripleTask, controls: Controls) -> PlainTask:
    triple = task.triple
    edge = "  →  ".join(filter(None, (triple.subject, triple.predicate, triple.object)))
    claim = "\n".join(filter(None, (edge, triple.description)))
    return PlainTask("Is this correct?", claim, "\n\n".join(map(_quoted, triple.passages)), "", _VERDICTS)


def _mention(task: MentionTask, controls: Controls) -> PlainTask:
    numbered = list(enumerate(task.candidates, 1))
    contexts = [_in_context("Mention", task.mention), *(_in_context(f"Candidate {n}", card) for n, card in numbered)]
    choices = [
        *(Choice(f"candidate-{n}", f"Same as candidate {n}", Judgement(same_as=card.id)) for n, card in numbered),
        Choice("new", "Something else", Judgement(same_as=None)),
        Choice("unsure", "Unsure", Judgement(verdict=Verdict.UNSURE)),
    ]
    question = "Is this mention the same thing as one of the candidates?"
    return PlainTask(question, task.mention.surface, "\n\n".join(contexts), "", choices)


_BY_KIND: dict[str, Callable[[Any, Controls], PlainTask]] = {"triple": _triple, "mention": _mention}
MEASURES = ("triples", "linking")
"""Those that ask only the kinds of task in `_BY_KIND`."""


def plain(task: Task, controls: Controls) -> PlainTask:
    return _BY_KIND[task.kind](task, controls)


def require_measures(plan: Plan, shown: Collection[str] | None, platform: str) -> None:
    if shown is not None and (others := [measure for measure in plan.measures if measure not in shown]):
        raise Conflict(
            f"{platform} cannot show the tasks that measure {others[0]}. "
            f"Answer this audit in the console, or start one that measures only {' or '.join(shown)}."
        )


def _in_context(title: str, card: MentionCard) -> str:
    return "\n".join([f"{title}: {card.surface}", *map(_quoted, card.passages)])


def _quoted(passage: Passage) -> str:
    """The passage with its spans in ⟦brackets⟧, and its source."""
    text = passage.text
    cuts = sorted({0, len(text), *(edge for span in passage.spans for edge in (span.start, span.end))})
    pieces = (
        f"⟦{text[start:end]}⟧" if any(span.start <= start < span.end for span in passage.spans) else text[start:end]
        for start, end in pairwise(cuts)
    )
    return f"{''.join(pieces)} [{passage.source[:200]}]".strip()
