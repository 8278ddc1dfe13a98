"""Packs claims into calls, so that those of one source share its passage."""

from collections.abc import Iterator

from ...domain.inference_graphs import NONE
from ..graph import Graph

MOST_CLAIMS = 12
"""In one call. Small models lose count beyond about this many."""
MOST_WORDS = 1200
"""Of passages in one call, unless one alone is longer. With the claims, that fits a context of 4,096 tokens."""


def pack(graph: Graph, triples: list[int]) -> Iterator[list[int]]:
    """The calls come in the order of their first claims."""
    by_source: dict[int, list[int]] = {}
    for triple in triples:
        source = graph.source.item(triple)
        by_source.setdefault(~triple if source == NONE else source, []).append(triple)
    most_sources = max(1, MOST_WORDS // max(1, graph.population.source_words))
    call: list[int] = []
    sources: set[int] = set()
    for claims in by_source.values():
        for first in range(0, len(claims), MOST_CLAIMS):
            for piece in _by_passages(graph, claims[first : first + MOST_CLAIMS], most_sources):
                cited = _cited(graph, piece)
                if call and (len(call) + len(piece) > MOST_CLAIMS or len(sources | cited) > most_sources):
                    yield call
                    call, sources = [], set()
                call += piece
                sources |= cited
    if call:
        yield call


def _by_passages(graph: Graph, claims: list[int], most_sources: int) -> list[list[int]]:
    """Claims that were merged from further sources bring those along, so they go with others only if all fit."""
    if len(_cited(graph, claims)) <= most_sources:
        return [claims]
    alike: dict[frozenset[int], list[int]] = {}
    for claim in claims:
        alike.setdefault(frozenset(graph.sources(claim)), []).append(claim)
    return list(alike.values())


def _cited(graph: Graph, claims: list[int]) -> set[int]:
    return {source for claim in claims for source in graph.sources(claim)}
