"""Packs claims into calls, so that those of one source share its passage."""

from collections.abc import Iterator

from ...domain.inference_graphs import NONE
from ..graph import Graph

MOST_CLAIMS = 12
"""In one call. Small models lose count beyond about this many."""
MOST_WORDS = 1200
"""Of passages in one call, unless one alone is longer. With the claims, that fits a context of 4,096 tokens.

A claim that was merged from further sources brings those too. If the call then overflows, its claims are sent alone.
"""


def pack(graph: Graph, triples: list[int]) -> Iterator[list[int]]:
    """The calls come in the order of their first claims."""
    by_source: dict[int, list[int]] = {}
    for triple in triples:
        source = graph.source.item(triple)
        by_source.setdefault(~triple if source == NONE else source, []).append(triple)
    most_sources = max(1, MOST_WORDS // max(1, graph.population.source_words))
    call: list[int] = []
    sources = 0
    for claims in by_source.values():
        for first in range(0, len(claims), MOST_CLAIMS):
            piece = claims[first : first + MOST_CLAIMS]
            if len(call) + len(piece) > MOST_CLAIMS or sources == most_sources:
                yield call
                call, sources = [], 0
            call += piece
            sources += 1
    if call:
        yield call
