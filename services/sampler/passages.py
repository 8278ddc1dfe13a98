"""Finds the names that a task is about in its source, and cuts a very long source down to the parts that matter."""

import heapq
import math
from array import array
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain, product
from typing import Literal, NamedTuple

from ..domain.cards import Passage, Span
from ..domain.source_pages import PAGE, PageWanted
from .evidence import Place, pieces, terms

LONGEST_WHOLE = 20_000
"""Characters, or a quarter of an hour's reading. Up to here a source is shown whole: a claim may rest on any of it."""
CONTEXT = 1_000
"""Characters kept on each side of what was found in a longer source."""
SECTION = 1_500
SECTIONS_SHOWN = 3
"""A longer source is searched in sections of about a paragraph, and the best few are shown."""
COMMON = 1_000
"""A term in more sections than this says too little to be worth the time, unless the claim has no rarer one."""
MOST_OCCURRENCES = 12
SEARCHED_AT_ONCE = 500_000
"""Characters: a few milliseconds, for which other threads must wait."""
ELLIPSIS = "…"


class Sought(NamedTuple):
    role: Literal["subject", "object", "mention"]
    surface: str
    start: int = -1
    end: int = -1


class Source:
    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text

    def passages(self, sought: Sequence[Sought], claim: Mapping[str, float]) -> list[Passage]:
        """`claim` weighs the terms to look for. A source without text is still named: it may be a URL to follow."""
        text = self.text
        if len(text) <= LONGEST_WHOLE:
            return [Passage(self.name, text, _closest([_places(text, item) for item in sought]))]
        placed = _closest([_places(text, item) for item in sought if item.start >= 0])
        found = [(span.start, span.end) for span in placed] or self._best_sections(claim) or [(0, SECTION)]
        unplaced = [Sought(role, surface) for role, surface, *_ in sought if all(role != span.role for span in placed)]
        return [self._part(start, end, placed, unplaced) for start, end in _widened(found, len(text))]

    def page(self, wanted: PageWanted) -> Passage:
        """Words that were to be found are marked. If they are nowhere, it is the page at `start`, with no mark."""
        length = len(self.text)
        start = min(wanted.start, length)
        if wanted.find and (at := self._next_place(wanted.find, start)) is not None:
            start, found = max(0, at - CONTEXT), Span(at, at + len(wanted.find), "mention")
            return self._part(start, min(length, start + PAGE), [found], [])
        start, end = (max(0, start - PAGE), start) if wanted.backwards else (start, min(length, start + PAGE))
        return self._part(start, end, [], [])

    def _next_place(self, words: str, start: int) -> int | None:
        """Whatever the case or the line breaks. At the end it goes on from the beginning."""
        sought = _fold(words).replace("\n", " ")
        for begin in chain(range(start, len(self.text), SEARCHED_AT_ONCE), range(0, start, SEARCHED_AT_ONCE)):
            stretch = _fold(self.text[begin : begin + SEARCHED_AT_ONCE + len(words)]).replace("\n", " ")
            if (at := stretch.find(sought)) >= 0:
                return begin + at
        return None

    def _part(self, start: int, end: int, placed: Sequence[Span], unplaced: Sequence[Sought]) -> Passage:
        before = ELLIPSIS * (start > 0)
        text = before + self.text[start:end] + ELLIPSIS * (end < len(self.text))
        shift = len(before) - start
        moved = [
            [Span(span.start + shift, span.end + shift, span.role)] for span in placed if start <= span.start < end
        ]
        spans = _closest([*moved, *(_places(text, item) for item in unplaced)])
        return Passage(self.name, text, spans, (start, end, len(self.text)))

    def _best_sections(self, claim: Mapping[str, float]) -> list[Place]:
        sections, holding = self._index
        scores: defaultdict[int, float] = defaultdict(float)
        for term in sorted(claim.keys() & holding.keys(), key=lambda term: (len(holding[term]), term)):
            if scores and len(holding[term]) > COMMON:
                break
            weight = claim[term] * math.log((len(sections) + 1) / len(holding[term]))
            for section in holding[term]:
                scores[section] += weight
        return [sections[best] for best in heapq.nlargest(SECTIONS_SHOWN, scores, key=scores.__getitem__)]

    @cached_property
    def _index(self) -> tuple[list[Place], Mapping[str, Sequence[int]]]:
        """The sections, and for each term the numbers of those that hold it."""
        sections = pieces(self.text, 0, len(self.text), SECTION)
        holding: defaultdict[str, array[int]] = defaultdict(lambda: array("i"))
        for number, (start, end) in enumerate(sections):
            for term in terms(self.text[start:end]):
                holding[term].append(number)
        return sections, holding


def _widened(places: list[Place], length: int) -> list[Place]:
    """With their context, in the order of the text, and joined where they touch."""
    joined: list[Place] = []
    for start, end in sorted(places):
        start, end = max(0, start - CONTEXT), min(length, end + CONTEXT)
        if joined and start <= joined[-1][1]:
            start, earlier_end = joined.pop()
            end = max(end, earlier_end)
        joined.append((start, end))
    return joined


def _places(text: str, sought: Sought) -> list[Span]:
    """The given offsets if they fit. Offsets counted in bytes or tokens miss, so the surface has the last word."""
    role, surface, start, end = sought
    given = [Span(start, end, role)] if 0 <= start < end <= len(text) else []
    if not surface or (given and _fold(text[start:end].strip()) == _fold(surface)):
        return given
    if start < 0:
        found = _occurrences(text, surface, 0)
    else:
        nearby = _occurrences(text, surface, max(0, start - 200)) or _occurrences(text, surface, 0)
        found = sorted(nearby, key=lambda place: abs(place - start))[:1]
    return [Span(place, place + len(surface), role) for place in found] or given


def _fold(text: str) -> str:
    """Lower case of the same length: only the dotted capital I would grow."""
    return text.replace("İ", "I").lower()


def _occurrences(text: str, surface: str, start: int) -> list[int]:
    text, surface = _fold(text), _fold(surface)
    found: list[int] = []
    while len(found) < MOST_OCCURRENCES and (start := text.find(surface, start)) >= 0:
        if not _inside_word(text, start) and not _inside_word(text, start + len(surface)):
            found.append(start)
        start += len(surface)
    return found


def _inside_word(text: str, place: int) -> bool:
    """Scripts from Thai onwards in Unicode, such as Chinese, may put no space between words."""
    return 0 < place < len(text) and all(char.isalnum() and char < "\u0e00" for char in text[place - 1 : place + 1])


def _closest(choices: list[list[Span]]) -> tuple[Span, ...]:
    """One span from each list: apart if they can be, and then as near each other as they come."""

    def badness(spans: Sequence[Span]) -> tuple[bool, int]:
        if len(spans) < 2:
            return False, 0
        gap = max(span.start for span in spans) - min(span.end for span in spans)
        return gap < 0, gap

    return tuple(sorted(min(product(*filter(None, choices)), key=badness), key=lambda span: span.start))
