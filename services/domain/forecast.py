"""What an audit will cost, by the cost model, before anything is known of the graph's errors."""

from statistics import NormalDist

from .comparisons import EARLY_MISSES
from .measures import MEASURES
from .plans import Measure, Plan

USUAL_ACCURACY = 0.8
"""Extracted graphs are mostly 60% to 95% right. An audit of this one costs within a factor of two or so of those."""


def random_sampling_seconds(plan: Plan, accuracy: float = USUAL_ACCURACY) -> float:
    """With random sampling, which under `auto` takes several claims from a source where that pays."""
    return sum(_seconds(plan, measure, accuracy) for measure in plan.measures)


def _seconds(plan: Plan, measure: Measure, accuracy: float) -> float:
    misses, spread = 1 - plan.spec.confidence, 1.0
    if pair := plan.population.pair:
        misses *= 1 if plan.spec.to_margin else 1 - EARLY_MISSES
        spread = sum(map(abs, pair.weights().values()))
    draws = accuracy * (1 - accuracy) * (spread * NormalDist().inv_cdf(1 - misses / 2) / plan.margin(measure)) ** 2
    return MEASURES[measure].seconds(plan, accuracy, max(1.0, draws))
