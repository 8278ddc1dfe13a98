"""One set of weights for the labels of several samples, so that a re-audit can be broken down like any audit."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ....domain.groups import Membership, Turnovers
from ....domain.inference_graphs import Verdict
from ..triples import Weighted


class WeightedSample(NamedTuple):
    weight: float
    """In the estimate."""
    labels: Mapping[int, Weighted]
    rows: Mapping[int, int]
    """Of those of its triples that are in the graph."""
    drawn_in: Mapping[int, Membership]
    """Empty for this audit's own samples."""


class AsDrawn(NamedTuple):
    """The labels with the weights and the groups of their draws. A deleted one may stand for triples that remain."""

    labels: dict[int, Weighted]
    """By row. One that has no row, or no answer there, has a negative number."""
    drawn_in: dict[int, Membership]
    """Of the earlier audits' labels."""
    turnovers: Turnovers


def as_drawn(samples: Iterable[WeightedSample], verdicts: Mapping[int, Verdict], turnovers: Turnovers) -> AsDrawn:
    """`verdicts` are those that people have given on the graph's triples."""
    found = AsDrawn({}, {}, turnovers)
    draws: dict[tuple[int, int], int] = {}
    for number, sample in enumerate(samples):
        for triple, (verdict, weight, draw) in sample.labels.items():
            row = sample.rows[triple] if sample.rows.get(triple) in verdicts else -1 - len(found.labels)
            before = found.labels.get(row) or Weighted(verdict, 0.0, draws.setdefault((number, draw), len(draws)))
            found.labels[row] = Weighted(
                verdicts.get(row, verdict), before.weight + sample.weight * weight, before.draw
            )
            if sample.drawn_in:
                found.drawn_in[row] = sample.drawn_in[triple]
    return found
