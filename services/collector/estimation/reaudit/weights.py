"""One set of weights for the labels of several samples, so that a re-audit can be broken down like any audit."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ....domain.inference_graphs import Verdict
from ..estimator import Reading
from ..stopping.intervals import possible_mean
from ..triples import Weighted


class WeightedSample(NamedTuple):
    weight: float
    """In the estimate."""
    labels: Mapping[int, Weighted]
    """By their rows in the graph."""
    lost: tuple[tuple[Weighted, Mapping[str, str]], ...] = ()
    """Those whose triples were deleted, each with the names of its groups."""


class AsDrawn(NamedTuple):
    """The labels with the weights of their draws. A deleted one may stand for triples that are still in the graph."""

    labels: dict[int, Weighted]
    lost: list[tuple[Weighted, Mapping[str, str]]]


def as_drawn(samples: Iterable[WeightedSample], verdicts: Mapping[int, Verdict]) -> AsDrawn:
    found = AsDrawn({}, [])
    numbers: dict[tuple[int, int], int] = {}

    def scaled(label: Weighted, sample: int, weight: float) -> Weighted:
        return Weighted(label.verdict, weight * label.weight, numbers.setdefault((sample, label.draw), len(numbers)))

    for number, sample in enumerate(samples):
        for row, label in sample.labels.items():
            if row in verdicts:  # what a rule inferred is not carried over
                own = scaled(label, number, sample.weight)
                before = found.labels.get(row, own._replace(weight=0.0))
                found.labels[row] = Weighted(verdicts[row], before.weight + own.weight, before.draw)
        found.lost.extend((scaled(label, number, sample.weight), names) for label, names in sample.lost)
    return found


def pooled(labels: Mapping[int, Weighted], reading: Reading) -> dict[int, Weighted]:
    """The weights of each verdict are scaled to its share in the `reading`, which holds whatever the edit was."""
    right = possible_mean(reading) * (1 - reading.unsure)
    shares = {Verdict.CORRECT: right, Verdict.INCORRECT: 1 - reading.unsure - right, Verdict.UNSURE: reading.unsure}
    totals = {verdict: sum(each.weight for each in labels.values() if each.verdict == verdict) for verdict in Verdict}
    return {
        row: Weighted(verdict, weight and weight * shares[verdict] / totals[verdict], draw)
        for row, (verdict, weight, draw) in labels.items()
    }
