"""What an audit's defaults depend on, read from evenly spaced rows so that it takes no longer on a large graph."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..domain.inference_graphs import NONE
from ..domain.plans import Population
from .evidence import count_words
from .passages import CONTEXT, LONGEST_WHOLE, SECTION, SECTIONS_SHOWN

if TYPE_CHECKING:
    from .graph import Graph

ROWS_READ = 500
SOURCES_READ = 40
BYTES_READ = 2_000
"""Of each of those sources, to tell how many words a byte holds in the graph's language."""
NEARLY_ALL = 0.9
"""Below this share of triples with text, too many could not be judged by their source."""


def profiled(graph: "Graph") -> Population:
    population, sources = graph.population, graph.source[_spaced(graph.population.triples)]
    mentions = _spaced(population.mentions)
    worded = (graph.mention_end[mentions] != NONE) | (graph.words.surface.lengths(mentions) > 0)
    cited = sources[sources != NONE]
    with_text = graph.words.source_text.lengths(cited) > 0
    claims = graph.by_source.starts[cited + 1] - graph.by_source.starts[cited]
    passages = 1 + len(graph.cited_source) / max(1, population.triples)
    return replace(
        population,
        entities=len(graph.words.entity_name.starts) - 1,
        text_bytes=max(0, len(graph.words.source_text.packed) - len(graph.words.source_text.starts) + 1),
        has_text=bool(with_text.any() and with_text.sum() >= NEARLY_ALL * len(sources)),
        source_words=round(passages * float(words_shown(graph, cited).sum()) / max(1, len(sources))),
        source_triples=round(len(cited) / float((1 / claims).sum()), 1) if len(cited) else 1.0,
        rules_cross_sources=_rules_cross_sources(graph),
        mentions_are_names=bool(len(mentions) and not worded.any()),
    )


def words_shown(graph: "Graph", sources: NDArray[np.integer]) -> NDArray[np.float32]:
    """Worked out from the sources' lengths in bytes, so that no more than a sample of the text is read."""
    texts = graph.words.source_text
    lengths = texts.lengths(sources)
    filled = np.flatnonzero(lengths)
    starts, sizes = texts.starts[sources[filled]], np.minimum(lengths[filled], BYTES_READ)
    sample = b" ".join(texts.packed[starts[at] :][: sizes[at]].tobytes() for at in _spaced(len(filled), SOURCES_READ))
    text, size = sample.decode(errors="ignore"), max(1, len(sample))
    characters = lengths * (len(text) / size)
    characters[characters > LONGEST_WHOLE] = SECTIONS_SHOWN * (SECTION + 2 * CONTEXT)
    return (characters * (count_words(text) / max(1, len(text)))).astype(np.float32)


def _rules_cross_sources(graph: "Graph") -> bool:
    grounding = graph.grounding
    if not grounding.certain.any():
        return False
    certain = np.flatnonzero(grounding.certain[grounding.rule])
    instances = map(grounding.instance, certain[_spaced(len(certain))].tolist())
    return not all(map(graph.within_one_source, instances))


def _spaced(rows: int, most: int = ROWS_READ) -> NDArray[np.int64]:
    return np.linspace(0, rows, min(rows, most), endpoint=False).astype(np.int64)
