"""What an audit's defaults depend on, read from evenly spaced rows so that it takes no longer on a large graph."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..domain.inference_graphs import NONE
from ..domain.plans import Population

if TYPE_CHECKING:
    from .graph import Graph

ROWS_READ = 500
NEARLY_ALL = 0.9
"""Below this share of triples with text, too many could not be judged by their source."""


def profiled(graph: "Graph") -> Population:
    population, sources = graph.population, graph.source[_spaced(graph.population.triples)]
    mentions = _spaced(population.mentions)
    worded = (graph.mention_end[mentions] != NONE) | (graph.words.surface.lengths(mentions) > 0)
    with_text = graph.words.source_text.lengths(sources[sources != NONE]) > 0
    return replace(
        population,
        has_text=bool(with_text.any() and with_text.sum() >= NEARLY_ALL * len(sources)),
        rules_cross_sources=_rules_cross_sources(graph),
        mentions_are_names=bool(len(mentions) and not worded.any()),
    )


def _rules_cross_sources(graph: "Graph") -> bool:
    grounding = graph.grounding
    if not grounding.certain.any():
        return False
    certain = np.flatnonzero(grounding.certain[grounding.rule])
    instances = map(grounding.instance, certain[_spaced(len(certain))].tolist())
    return not all(map(graph.within_one_source, instances))


def _spaced(rows: int) -> NDArray[np.int64]:
    return np.linspace(0, rows, min(rows, ROWS_READ), endpoint=False).astype(np.int64)
