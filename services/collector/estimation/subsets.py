"""Accuracy within part of the graph, such as one predicate, from the labels that happened to fall in it.

A weighted mean with a Clopper–Pearson interval on the effective sample size, after Korn and Graubard.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from ...domain.inference_graphs import Verdict
from .triples import Weighted

FEWEST_LABELS = 10
"""Below this effective sample size no figure is given: even ten right labels only show an accuracy above 69%."""


class Accuracy(NamedTuple):
    estimate: float
    low: float
    high: float


def subset_accuracy(
    labels: Sequence[Weighted], confidence: float, census: bool, fewest: int = FEWEST_LABELS
) -> Accuracy | None:
    judged = [label for label in labels if label.verdict != Verdict.UNSURE and label.weight > 0]
    if not judged:
        return None
    weights = np.array([label.weight for label in judged])
    weights /= weights.sum()
    correct = np.array([label.verdict == Verdict.CORRECT for label in judged])
    mean = 1.0 if correct.all() else float(weights @ correct)
    if census:
        return Accuracy(mean, mean, mean)
    # The triples of one draw may stand or fall together, so they count as one until they are seen to differ.
    draws = np.unique([label.draw for label in judged], return_inverse=True)[1]
    size = 1 / float((np.bincount(draws, weights) ** 2).sum())
    if size < fewest - 1e-9:
        return None
    if variance := float((np.bincount(draws, weights * (correct - mean)) ** 2).sum()):
        size = min(mean * (1 - mean) / variance, 1 / float(weights @ weights))
    return clopper_pearson(mean, size, confidence)


def clopper_pearson(mean: float, size: float, confidence: float) -> Accuracy:
    """`size` is in simple random labels, and need not be whole."""
    right, wrong, tail = size * mean, size * (1 - mean), (1 - confidence) / 2
    low = float(scipy.special.betaincinv(right, wrong + 1, tail)) if right else 0.0
    high = float(scipy.special.betaincinv(right + 1, wrong, 1 - tail)) if wrong else 1.0
    return Accuracy(mean, low, high)
