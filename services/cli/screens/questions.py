"""Annotating in the terminal."""

import sys
import time

from rich.text import Text

from ...client import Client
from ...domain.cards import MentionCard, Passage, TripleCard
from ...domain.excerpts import openings, source_line, words_left
from ...domain.inference_graphs import Verdict
from ...domain.instructions import ASKED
from ...helper.schemas import MentionTask, TripleTask
from ..terminal import inert
from .display import JudgeLog, console, in_a_line, show_wait

LONGEST_TIMED = 900
"""Seconds. A terminal cannot see a break, so a longer answer is left to the cost model."""
_REST = "Here is the rest. If it gives no support either, answer again."


def ask_all(client: Client, audit_id: str, instructions: str) -> None:
    """Until the audit ends, the person quits, or the input runs out."""
    if instructions:
        console.print("", *map(inert, instructions.splitlines()), sep="\n")
    answered: list[TripleTask | MentionTask] = []
    judge_log = JudgeLog()
    for task in client.tasks(audit_id, on_wait=show_wait):
        estimate = client.estimate(audit_id)
        judge_log.note(estimate.judge)
        console.print()
        console.rule(Text(f"{estimate.answers:,} answers  {in_a_line(estimate)}", style="dim"), style="dim")
        replies, legend = _show_triple(task) if isinstance(task, TripleTask) else _show_mention(task)
        shown = time.monotonic()
        key = _ask(task, legend, {*replies, "?", "s", "u", "q"})
        seconds = time.monotonic() - shown
        if key == "q":
            return
        if key == "s":
            client.skip(task)
        elif key != "u":
            timed = sys.stdin.isatty() and seconds <= LONGEST_TIMED
            client.answer(task, replies.get(key, Verdict.UNSURE), seconds=seconds if timed else None)
            answered.append(task)
        elif answered:
            client.undo(answered.pop())


Card = TripleCard | MentionCard
Replies = dict[str, Verdict | MentionCard | None]


def _ask(task: TripleTask | MentionTask, legend: str, allowed: set[str]) -> str:
    """A claim cannot be rejected for want of support until all of its passages have been shown."""
    cards: list[Card] = [task.triple] if isinstance(task, TripleTask) else [task.mention, *task.candidates]
    usual = "[?] unsure  [s] skip  [u] undo  [q] quit: "
    if left := sum(map(words_left, cards)):
        key = _key(f"{legend}  [w] whole text ({left:,} more words)  {usual}", {*allowed, "w"})
        rejects = key == "n" and isinstance(task, TripleTask) and task.question == "supported"
        if key != "w" and not rejects:
            return key
        for passage in (passage for card in cards for passage in card.passages):
            console.print("", _marked(passage, 0, len(passage.text)), _source(passage), sep="\n")
        console.print()
        if isinstance(task, TripleTask):
            _show_claim(task)
        if rejects:
            console.print(_REST, style="dim")
    return _key(f"{legend}  {usual}", allowed)


def _show_triple(task: TripleTask) -> tuple[Replies, str]:
    console.print(*_opening(task.triple), "", sep="\n")
    _show_claim(task)
    return {"y": Verdict.CORRECT, "n": Verdict.INCORRECT}, "[y] correct  [n] incorrect"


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
    for line in filter(None, statements or [triple.description]):
        console.print(f"  {inert(line)}")


def _show_mention(task: MentionTask) -> tuple[Replies, str]:
    console.print(_in_context(task.mention), "", "Is it the same thing as one of these?", sep="\n")
    replies: Replies = {"n": None}
    for number, candidate in enumerate(task.candidates, 1):
        console.print(Text.assemble((f"[{number}] ", "cyan"), _in_context(candidate)))
        replies[str(number)] = candidate
    return replies, "[number] the same  [n] none of them"


def _in_context(mention: MentionCard) -> Text:
    lines = [*_opening(mention), *(Text(inert(triple)) for triple in mention.triples)]
    return Text("\n").join([Text(inert(mention.surface), style="bold"), *lines])


def _opening(card: Card) -> list[Text]:
    """The likeliest sentences, or the sources' names if they have no text."""
    lines = [Text("• ") + _marked(passage, *place) for passage, places in openings(card) for place in places]
    return lines or [_source(passage) for passage in card.passages]


def _source(passage: Passage) -> Text:
    return Text(inert(source_line(passage)), style="dim")


def _marked(passage: Passage, start: int, end: int) -> Text:
    text = Text(inert(passage.text))
    for span in passage.spans:
        if span.role != "evidence":
            text.stylize("bold underline", span.start, span.end)
    return text[start:end]


def _key(prompt: str, allowed: set[str]) -> str:
    console.print()
    while True:
        console.print(prompt, end="", soft_wrap=True)
        line = sys.stdin.readline()
        if not line:
            return "q"
        if (key := line.strip().lower()) in allowed:
            return key
