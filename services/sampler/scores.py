"""Summaries of a graph's score columns, which the report sets beside people's labels."""

import numpy as np
from numpy.typing import NDArray

from ..domain.judging import ACCEPTS
from ..domain.scores import ScoreSummary, as_reported
from .graph import Graph


def score_summaries(graph: Graph) -> dict[str, ScoreSummary]:
    """By name. The extractor's confidence has a section of its own, and is left out."""
    if not set(graph.score_names) - {"confidence"}:
        return {}
    table = graph.derived("score_summaries", lambda: {"rows": np.array([_summary(row) for row in graph.scores])})
    return {
        name: ScoreSummary(bool(is_probability), as_reported(cutoff), accepts, int(triples))
        for name, (is_probability, cutoff, accepts, triples) in zip(
            graph.score_names, table["rows"].tolist(), strict=True
        )
        if name != "confidence" and triples
    }


def _summary(scores: NDArray[np.float32]) -> tuple[float, float, float, float]:
    values = scores[np.isfinite(scores)]
    if not len(values):
        return 0, 0, 0, 0
    least = values.min()
    is_probability = bool(least >= 0 and values.max() <= 1)
    cutoff = ACCEPTS if is_probability else np.quantile(values, 0.5, method="higher")
    if not is_probability and cutoff == least < values.max():  # or it would accept every claim
        cutoff = values[values > least].min()
    return is_probability, float(cutoff), float((values >= cutoff).mean()), len(values)
