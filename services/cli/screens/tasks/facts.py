"""Which facts does the highlighted text state?"""

from dataclasses import dataclass, field

from rich.text import Text

from ....client import Client
from ....domain.cards import FactsCard, TripleCard
from ....domain.excerpts import claim_line
from ....helper.schemas import LONGEST_FACT, FactsTask, Judgement
from ...terminal import inert
from ..display import console
from .parts import USUAL_KEYS, USUAL_LEGEND, read_line, source

SHOWN_FIRST = 12
MATCHES_SHOWN = 3
_LEGEND = "[numbers] tick or untick  [+ fact] add a missing one  [w] whole text and all claims  [d] done"


@dataclass
class Sheet:
    """The numbered lines of one task: its claims, then the facts that a model proposed or the person added."""

    stretch: FactsCard
    lines: list[TripleCard | str]
    ticked: set[int] = field(default_factory=set)

    def number(self, line: TripleCard | str) -> int:
        """A line that is new goes last."""
        names = [each if isinstance(each, str) else (each.id,) for each in self.lines]
        if (name := line if isinstance(line, str) else (line.id,)) in names:
            return names.index(name)
        self.lines.append(line)
        return len(names)


def ask(task: FactsTask, client: Client) -> Judgement | str:
    stretch = task.stretch
    sheet = Sheet(stretch, [*stretch.claims, *stretch.proposed])
    _show(sheet, whole=False)
    while (said := read_line(f"\n{_LEGEND}  {USUAL_LEGEND}")).lower() not in {"d", *USUAL_KEYS}:
        numbers = said.replace(",", " ").split()
        if said.lower() == "w":
            _show(sheet, whole=True)
        elif said.startswith("+") and (fact := said[1:].strip()[:LONGEST_FACT]):
            if not _toggle(sheet, sheet.number(fact), task, client):
                return "q"
        elif all(word.isdecimal() and len(word) < 5 and 0 < int(word) <= len(sheet.lines) for word in numbers):
            going = all(_toggle(sheet, int(word) - 1, task, client) for word in dict.fromkeys(numbers))
            if not going:
                return "q"
    return (
        task.judgement([sheet.lines[number] for number in sorted(sheet.ticked)])
        if said.lower() == "d"
        else said.lower()
    )


def _toggle(sheet: Sheet, number: int, task: FactsTask, client: Client) -> bool:
    """A fact does not count as missing until the person has seen the graph's nearest claims. False if they quit."""
    sheet.ticked ^= {number}
    line = sheet.lines[number]
    matches = client.claims(task, line)[:MATCHES_SHOWN] if isinstance(line, str) and number in sheet.ticked else []
    if matches:
        console.print("Does the graph have it already?", style="dim")
        places = {str(place + 1): place for place in map(sheet.number, matches)}
        for place in places.values():
            _show_line(sheet, place)
        while (said := read_line("[number] this says it  [Enter] no, it is missing: ")) not in {*places, "", "q"}:
            pass
        if said == "q":
            return False
        if said in places:
            sheet.ticked.remove(number)
            sheet.ticked.add(number := places[said])
    _show_line(sheet, number)
    return True


def _show(sheet: Sheet, whole: bool) -> None:
    stretch, passage = sheet.stretch, sheet.stretch.passage
    (span,) = passage.spans
    before, after = passage.text[0 if whole else stretch.context : span.start], passage.text[span.end :] * whole
    parts = (before, "dim"), (f"⟦{stretch.text}⟧", "bold"), (after, "dim")
    text = Text(" ").join(Text(" ".join(inert(part).split()), style) for part, style in parts if part.strip())
    console.print(text, source(passage), "", "Which facts does the text in ⟦brackets⟧ state?", sep="\n")
    claims = len(stretch.claims)
    for number in range(len(sheet.lines)):
        if whole or not SHOWN_FIRST <= number < claims:
            _show_line(sheet, number, whole)
    if not claims:
        console.print("The graph has no claim from this source.", style="dim")
    elif not whole and claims > SHOWN_FIRST:
        console.print(f"{claims - SHOWN_FIRST:,} less likely claims are not listed.", style="dim")


def _show_line(sheet: Sheet, number: int, whole: bool = False) -> None:
    line, box = sheet.lines[number], "x" if number in sheet.ticked else " "
    words = f"Missing: {line}" if isinstance(line, str) else claim_line(line, whole)
    console.print(Text.assemble((f"{number + 1:>3} [{box}] ", "cyan"), inert(words)))
