"""What an audit will cost, by the cost model, before anything is known of the graph's errors."""

from statistics import NormalDist

from .comparisons import EARLY_MISSES, FEWEST_DRAWS, Pairing
from .measures import MEASURES
from .plans import Measure, Plan

USUAL_ACCURACY = 0.8
"""Extracted graphs are mostly 60% to 95% right. An audit of this one costs within a factor of two or so of those."""


def random_sampling_seconds(plan: Plan, accuracy: float = USUAL_ACCURACY) -> float:
    """With random sampling, which under `auto` takes several claims from a source where that pays."""
    return sum(_seconds(plan, measure, accuracy) for measure in plan.measures)


def _seconds(plan: Plan, measure: Measure, accuracy: float) -> float:
    pair, misses = plan.population.pair, 1 - plan.spec.confidence
    if pair and not plan.spec.to_margin:
        misses *= 1 - EARLY_MISSES
    draws = accuracy * (1 - accuracy) * (NormalDist().inv_cdf(1 - misses / 2) / plan.margin(measure)) ** 2
    return MEASURES[measure].seconds(plan, accuracy, max(1.0, _to_compare(pair, draws) if pair else draws))


def _to_compare(pair: Pairing, draws: float) -> float:
    """Each part gets its share by Neyman's rule of what it takes to match so many `draws`, and never under a few."""
    weights = {part: abs(weight) for part, weight in pair.weights().items()}
    each = draws * sum(weights.values())
    return sum(min(size, max(FEWEST_DRAWS, each * weights[part])) for part, size in pair.sizes().items())
