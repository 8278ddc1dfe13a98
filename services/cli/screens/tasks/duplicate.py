"""Is this entity also in the graph under another name?"""

from rich.text import Text

from ....client import Client
from ....domain.cards import EntityCard
from ....helper.schemas import DuplicateTask, Judgement
from ...terminal import inert
from ..display import console
from .parts import USUAL_KEYS, USUAL_LEGEND, marked, read_line

_LEGEND = f"[numbers] the same thing  [n] none  [/name] search  {USUAL_LEGEND}"


def ask(task: DuplicateTask, client: Client) -> Judgement | str:
    """What a search finds is numbered on from the candidates."""
    console.print(_title(task.entity), *_about(task.entity), "", "Is it also here under another name?", sep="\n")
    offered = list(task.candidates)
    _show(offered, 0, "No name is like it. Search if you can think of another.")
    while True:
        console.print()
        line = read_line(_LEGEND)
        numbers = line.replace(",", " ").split()
        if line.lower() in USUAL_KEYS:
            return line.lower()
        if line.lower() == "n":
            return Judgement(ticked=[])
        if line.startswith("/"):
            known, count = {task.entity.id, *(card.id for card in offered)}, len(offered)
            offered += [card for card in client.search_entities(task, line[1:]) if card.id not in known]
            _show(offered, count, "No further name is like that.")
        elif numbers and {*numbers} <= {str(number + 1) for number in range(len(offered))}:
            return task.judgement([offered[int(number) - 1] for number in numbers])


def _show(offered: list[EntityCard], start: int, if_none: str) -> None:
    for number, card in enumerate(offered[start:], start + 1):
        lines = [Text("    ") + line for line in _about(card)[:1]]
        console.print(Text.assemble((f"[{number}] ", "cyan"), _title(card)), *lines, sep="\n")
    if len(offered) == start:
        console.print(if_none, style="dim")


def _title(card: EntityCard) -> Text:
    remarks = [card.type, card.aliases and f"also {', '.join(card.aliases)}"]
    return Text.assemble((inert(card.name), "bold"), (inert("".join(f"  {each}" for each in remarks if each)), "dim"))


def _about(card: EntityCard) -> list[Text]:
    """The most telling first."""
    passages = [marked(passage, 0, len(passage.text)) for passage in card.passages]
    description = [Text(inert(card.description))] if card.description else []
    return [*description, *passages, *(Text(inert(fact)) for fact in card.facts)]
