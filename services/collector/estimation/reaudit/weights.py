"""One set of weights for the labels of several samples, so that a re-audit can be broken down like any audit."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from ....domain.inference_graphs import Verdict
from ..estimator import Reading
from ..stopping.intervals import possible_mean
from ..triples import Weighted

WeightedSample = tuple[float, Mapping[int, Weighted]]
"""A sample's weight in the estimate, and its labels by their rows in the graph."""


def pooled(samples: Iterable[WeightedSample], verdicts: Mapping[int, Verdict], reading: Reading) -> dict[int, Weighted]:
    """The weights of each verdict are scaled to its share in the `reading`, which holds whatever the edit was."""
    weights: defaultdict[int, float] = defaultdict(float)
    draws: dict[int, int] = {}
    numbers: dict[tuple[int, int], int] = {}
    for sample, (weight, labels) in enumerate(samples):
        for row, label in labels.items():
            if row in verdicts:  # what a rule inferred is not carried over
                weights[row] += weight * label.weight
                draws.setdefault(row, numbers.setdefault((sample, label.draw), len(numbers)))
    right = possible_mean(reading) * (1 - reading.unsure)
    shares = {Verdict.CORRECT: right, Verdict.INCORRECT: 1 - reading.unsure - right, Verdict.UNSURE: reading.unsure}
    totals = {verdict: sum(each for row, each in weights.items() if verdicts[row] == verdict) for verdict in Verdict}
    return {
        row: Weighted(verdicts[row], weight and weight * shares[verdicts[row]] / totals[verdicts[row]], draws[row])
        for row, weight in weights.items()
    }
