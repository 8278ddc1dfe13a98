"""How long the pilot is, and how the chance of a false claim is then spent on the cuts."""

from bisect import bisect_left
from collections.abc import Sequence

from ..plans import Plan
from .cuts import USUAL_DRAWS

PILOT = 70
"""Random labels that check the scores, teach a ranking and locate the cut. Set by simulation."""
PILOT_ANSWERED = 0.9
"""The ranking is fixed once this part of them is in, so that no one waits for one slow person."""
FEWEST, BUDGET_PART = 10, 1 / 4
"""A small budget shortens the pilot to this part of it."""
WHOLE_GRAPH = 0.2
"""The part of the risk that the whole graph has from the start, so that a good one can pass within the pilot."""
STARTS = {0.3: 0.15, 0.6: 0.55, 1.0: 0.1}
"""The rest goes to the cuts at these multiples of the one that the pilot expects to pass.

The strictest cuts get too few labels to pass, and one that is too loose fails, so several are tried as the first.
"""
IN_CUT = 0.7
"""About this part of the draws after the pilot fall in the cut that is kept. These are all set by simulation."""


def pilot_size(plan: Plan) -> int:
    answers = plan.spec.budget.answers
    return min(PILOT, max(FEWEST, int(BUDGET_PART * answers)) if answers else PILOT, plan.population.triples)


def labels_to_go(plan: Plan, labels: int) -> int:
    """How many more to plan for: at most as many again, since the audit may end sooner than its budget."""
    return max(1, min(max(USUAL_DRAWS, labels), (plan.spec.budget.answers or 10**9) - labels))


def spend_risk(plan: Plan, sizes: Sequence[int], expected: int) -> tuple[float, ...]:
    parts = [0.0] * (len(sizes) - 1) + [WHOLE_GRAPH]
    for multiple, part in STARTS.items():
        parts[bisect_left(sizes, multiple * sizes[max(0, expected)])] += part
    return tuple(part * (1 - plan.spec.confidence) for part in parts)
