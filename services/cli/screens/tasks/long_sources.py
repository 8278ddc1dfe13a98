"""Paging through a source that is too long to be in its task."""

from collections.abc import Collection, Sequence

from ....client import Client
from ....domain.cards import Passage
from ....helper.schemas import AnyTask
from ..display import console
from .parts import Card, marked, read_key, read_line, source

_LEGEND = "[Enter] next page  [p] previous  [t] top  [/words] find  [d] done: "


def read_key_or_pages(legend: str, keys: Collection[str], cards: Sequence[Card], task: AnyTask, client: Client) -> str:
    """As `read_key`. If the cards hold only parts of a source, "r" reads on in it first."""
    parts = {passage.source: passage for card in cards for passage in card.passages if passage.part}
    if parts:
        legend, keys = f"{legend}  [r] read on in the source", {*keys, "r"}
    while (key := read_key(legend, keys)) == "r":
        for passage in parts.values():
            _page_through(passage, task, client)
    return key


def _page_through(page: Passage, task: AnyTask, client: Client) -> None:
    console.print(source(page))
    while page.part and (typed := read_line(_LEGEND)).lower() not in ("d", "q"):
        start, end, length = page.part
        find = typed[1:201].strip() if typed.startswith("/") else ""
        if find:
            turned = client.source_page(task, page.source, _after_mark(page), find=find)
        elif typed.lower() == "p":
            turned = client.source_page(task, page.source, start, backwards=start > 0)
        else:
            turned = client.source_page(task, page.source, end if end < length and typed.lower() != "t" else 0)
        if find and not turned.spans:
            console.print("The source does not have those words.", style="dim")
        else:
            page = turned
            console.print("", marked(page, 0, len(page.text)), source(page), sep="\n")


def _after_mark(page: Passage) -> int:
    """So that searching again finds the next place."""
    start = page.part[0] if page.part else 0
    return start + max((span.end for span in page.spans if span.role == "mention"), default=0)
