"""Is this mention the same thing as one of the candidates?"""

from rich.text import Text

from ....client import Client
from ....domain.cards import MentionCard
from ....helper.schemas import Judgement, MentionTask
from ...terminal import inert
from ..display import console
from .long_sources import read_key_or_pages
from .parts import opening, read_key, show_whole

_LEGEND = "[number] the same  [n] none of them"


def ask(task: MentionTask, client: Client) -> Judgement | str:
    console.print(_in_context(task.mention), "", "Is it the same thing as one of these?", sep="\n")
    replies: dict[str, str | None] = {"n": None}
    for number, candidate in enumerate(task.candidates, 1):
        console.print(Text.assemble((f"[{number}] ", "cyan"), _in_context(candidate)))
        replies[str(number)] = candidate.id
    cards = [task.mention, *task.candidates]
    if (key := read_key(_LEGEND, replies, cards)) == "w":
        show_whole(cards)
        key = read_key_or_pages(_LEGEND, replies, cards, task, client)
    return Judgement(same_as=replies[key]) if key in replies else key


def _in_context(mention: MentionCard) -> Text:
    lines = [*opening(mention), *(Text(inert(triple)) for triple in mention.triples)]
    return Text("\n").join([Text(inert(mention.surface), style="bold"), *lines])
