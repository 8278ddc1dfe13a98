"""All that the graph itself says about each triple, as ranks. Any of it may turn out to predict errors."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....domain.kernels import tiered_kernel
from ...columns import Strings
from ...graph import Graph, Rows

STORED_AS = "features-1"
LEVELS = 16
"""Ranks are cut into this many levels. A few hundred labels could not place a step more finely."""
MOST_SCORES = 16
"""The sum of this many levels still fits a byte."""
QUANTILE_SAMPLE = 50_000
"""Places each level's edge to within about 0.2% of the graph."""
CACHED_ROWS = 2**15
"""Columns are worked through in pieces that stay in the processor's cache."""

Column = NDArray[Any]


class Features(NamedTuple):
    levels: NDArray[np.uint8]
    """Shape (triples, features): the sixteenth of the graph in which a triple ranks."""
    is_score: NDArray[np.bool_]
    """For each feature. A score is meant to predict, so it is believed on less evidence."""


def features(graph: Graph) -> Features:
    return Features(**graph.derived(STORED_AS, lambda: _features(graph)._asdict()))


def with_scores(found: Features, scores: Sequence[Column]) -> Features:
    if not scores:
        return found
    levels = np.column_stack((found.levels, *map(_levels, scores)))
    is_score = np.append(found.is_score, [True] * len(scores))
    levels.flags.writeable = is_score.flags.writeable = False  # like stored arrays, or kernels would be compiled again
    return Features(levels, is_score)


def _features(graph: Graph) -> Features:
    scores = list(_scores(graph))
    columns = [*scores, *map(_levels, _comparisons(graph, scores)), *map(_levels, _structure(graph))]
    varying = [index for index, column in enumerate(columns) if column.min() < column.max()]
    levels = np.empty((graph.population.triples, len(varying)), np.uint8)
    for first in range(0, len(levels), CACHED_ROWS):
        for place, index in enumerate(varying):
            levels[first : first + CACHED_ROWS, place] = columns[index][first : first + CACHED_ROWS]
    return Features(levels, np.array(varying, np.int64) < len(scores))


def _scores(graph: Graph) -> Iterator[NDArray[np.uint8]]:
    """Levels of the scores, led by their consensus if there are several."""
    ranked = [_levels(score) for score in graph.scores[:MOST_SCORES]]
    if len(ranked) > 1:
        yield _levels(np.asarray(np.sum(ranked, axis=0, dtype=np.uint8)))
    yield from ranked


def _comparisons(graph: Graph, scores: list[NDArray[np.uint8]]) -> Iterator[Column]:
    """How a triple's score stands among its neighbours', and whether it has one."""
    if not scores:
        return
    yield np.isnan(graph.scores[0])
    for group in (graph.subject, graph.source + 1) if graph.population.has_sources else (graph.subject,):
        typical = (np.bincount(group, scores[0]) / np.maximum(1, np.bincount(group))).astype(np.float32)[group]
        yield typical
        yield scores[0] - typical


def _structure(graph: Graph) -> Iterator[Column]:
    entities = len(graph.words.entity_name.starts) - 1
    as_subject, as_object = _counts(graph.subject, entities), _counts(graph.object, entities)
    yield as_subject[graph.subject]
    yield as_object[graph.object]
    yield as_subject[graph.object]
    yield as_object[graph.subject]
    yield _counts(graph.predicate)[graph.predicate]
    if graph.population.has_sources:
        yield _counts(graph.source + 1)[graph.source + 1]
    for entity, uses in ((graph.subject, as_subject), (graph.object, as_object)):
        rivals = _pair_counts(entity, graph.predicate)
        yield rivals
        yield rivals / uses[entity]  # how usual this predicate is for the entity: a stand-in for its type
    yield _pair_counts(graph.subject, graph.object)
    lengths = _lengths(graph.words.entity_name)
    yield lengths[graph.subject]
    yield lengths[graph.object]
    yield _lengths(graph.words.predicate_name)[graph.predicate]
    yield from _rule_support(graph)


def _rule_support(graph: Graph) -> Iterator[Column]:
    """How many instances conclude a triple, rest on it, and set it against another."""
    grounding, triples = graph.grounding, graph.population.triples
    if not len(grounding.rule):
        return
    heads = grounding.literal_starts[1:] - 1
    affirms = grounding.literal_positive[heads]
    concluded = _counts(grounding.literal_triple[heads[affirms]], triples)
    affirming = np.repeat(affirms, np.diff(grounding.literal_starts))
    yield concluded
    yield _counts(grounding.literal_triple[affirming], triples) - concluded
    yield _counts(grounding.literal_triple[~affirming], triples)


def _counts(rows: Column, size: int = 0) -> NDArray[np.float32]:
    return np.bincount(rows, minlength=size).astype(np.float32)


def _lengths(strings: Strings) -> NDArray[np.float32]:
    return np.diff(strings.starts).astype(np.float32) if len(strings.packed) else np.zeros(1, np.float32)


def _levels(column: Column) -> NDArray[np.uint8]:
    """Equal values share their middle rank, as far as a sample shows it. A missing value ranks in the middle."""
    values = np.array(column, np.float32)
    picked = np.random.default_rng(0).integers(len(values), size=QUANTILE_SAMPLE)
    sample = values if len(values) <= QUANTILE_SAMPLE else values[picked]
    distinct, counts = np.unique(sample[~np.isnan(sample)], return_counts=True)
    level = LEVELS * (np.cumsum(counts) - counts / 2) // max(1, counts.sum())
    floors = np.append(distinct, np.float32(np.nan))[np.searchsorted(level, np.arange(1, LEVELS))]
    levels = np.zeros(len(values), np.uint8)
    for first in range(0, len(values), CACHED_ROWS):
        for floor in floors:
            levels[first : first + CACHED_ROWS] += (values[first : first + CACHED_ROWS] >= floor).view(np.uint8)
    levels[np.isnan(values)] = LEVELS // 2
    return levels


@tiered_kernel()
def _pair_counts(first: Rows, second: Rows) -> NDArray[np.float32]:
    """For each row, the rows that agree with it in both columns. A counting sort brings them together."""
    firsts = seconds = 0
    for row in range(len(first)):
        firsts, seconds = max(firsts, first[row] + 1), max(seconds, second[row] + 1)
    starts = np.zeros(firsts + 2, np.int64)
    for value in first:
        starts[value + 2] += 1
    for value in range(firsts):
        starts[value + 2] += starts[value + 1]
    rows, partners = np.empty(len(first), np.int32), np.empty(len(first), np.int32)
    for row, value in enumerate(first):
        rows[starts[value + 1]], partners[starts[value + 1]] = row, second[row]
        starts[value + 1] += 1
    seen, counts = np.zeros(seconds, np.int32), np.empty(len(first), np.float32)
    for value in range(firsts):
        for at in range(starts[value], starts[value + 1]):
            seen[partners[at]] += 1
        for at in range(starts[value], starts[value + 1]):
            counts[rows[at]] = seen[partners[at]]
        for at in range(starts[value], starts[value + 1]):
            seen[partners[at]] = 0
    return counts
