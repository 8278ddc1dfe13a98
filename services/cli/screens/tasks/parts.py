"""What the kinds of task share on a terminal."""

import sys
from collections.abc import Collection, Sequence

from rich.text import Text

from ....domain.cards import MentionCard, Passage, TripleCard
from ....domain.excerpts import openings, source_line, words_left
from ...terminal import inert
from ..display import console

Card = TripleCard | MentionCard
USUAL_KEYS = frozenset("?suq")
USUAL_LEGEND = "[?] unsure  [s] skip  [u] undo  [q] quit: "


def read_line(prompt: str) -> str:
    """The end of the input reads as "quit"."""
    console.print(prompt, end="", soft_wrap=True)
    return (sys.stdin.readline() or "q").strip()


def read_key(legend: str, keys: Collection[str], cards: Sequence[Card] = ()) -> str:
    """One of `keys` or of the usual ones. If the cards hold more text than was shown, "w" asks for it."""
    if left := sum(map(words_left, cards)):
        legend, keys = f"{legend}  [w] whole text ({left:,} more words)", {*keys, "w"}
    console.print()
    while (key := read_line(f"{legend}  {USUAL_LEGEND}").lower()) not in {*keys, *USUAL_KEYS}:
        pass
    return key


def show_whole(cards: Sequence[Card]) -> None:
    for passage in (passage for card in cards for passage in card.passages):
        console.print("", marked(passage, 0, len(passage.text)), source(passage), sep="\n")
    console.print()


def opening(card: Card) -> list[Text]:
    """The likeliest sentences, or the sources' names if they have no text."""
    lines = [Text("• ") + marked(passage, *place) for passage, places in openings(card) for place in places]
    return lines or [source(passage) for passage in card.passages]


def source(passage: Passage) -> Text:
    return Text(inert(source_line(passage)), style="dim")


def marked(passage: Passage, start: int, end: int) -> Text:
    text = Text(inert(passage.text))
    for span in passage.spans:
        if span.role != "evidence":
            text.stylize("bold underline", span.start, span.end)
    return text[start:end]
