"""What an audit will cost, by the cost model, before anything is known of the graph's errors."""

from statistics import NormalDist

from .costs import share_read
from .plans import Measure, Plan

USUAL_ACCURACY = 0.8
"""Extracted graphs are mostly 60% to 95% right. An audit of this one costs within a factor of two or so of those."""
USUAL_CORRELATION = 0.1
"""Of errors within a source: the middle of the default design's prior."""
DEPTHS = (1, 2, 4, 8, 16, 32)


def random_sampling_seconds(plan: Plan, accuracy: float = USUAL_ACCURACY) -> float:
    """With random sampling, which under `auto` takes several claims from a source where that pays."""
    return sum(_seconds(plan, measure, accuracy) for measure in plan.measures)


def _seconds(plan: Plan, measure: Measure, accuracy: float) -> float:
    costs, population = plan.costs, plan.population
    z = NormalDist().inv_cdf((1 + plan.spec.confidence) / 2)
    draws = accuracy * (1 - accuracy) * (z / plan.margin(measure)) ** 2
    if measure == "linking":
        return min(2 * draws, population.linked_mentions) * (costs.new_entity + costs.known_entity) / 2
    deepest = population.source_triples if plan.spec.design == "auto" and costs.word else 1
    return min(_triples_seconds(plan, accuracy, draws, min(depth, deepest)) for depth in DEPTHS)


def _triples_seconds(plan: Plan, accuracy: float, draws: float, depth: float) -> float:
    """For as much evidence as `draws` random labels give, taking `depth` claims from each source."""
    costs, words = plan.costs, plan.population.source_words
    draws *= 1 + (depth - 1) * USUAL_CORRELATION
    answers = draws / (1 + (draws - 1) / plan.population.triples)
    reading = costs.word * words * (1 - (1 - share_read(words, accuracy)) ** depth)
    return float(answers * (costs.subject + costs.triple + reading / depth))
