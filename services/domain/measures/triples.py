"""Triple accuracy: the share of all triples that a person would call correct."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..costs import share_read
from .definition import Definition

if TYPE_CHECKING:
    from ..plans import AuditQuestion, Plan

USUAL_CORRELATION = 0.1
"""Of errors within a source: the middle of the default design's prior."""
DEPTHS = (1, 2, 4, 8, 16, 32)

FOUND: dict[AuditQuestion | None, str] = {"supported": "supported by their source", "true": "true", None: "correct"}
"""Completes "85% of the triples are". None is for an audit that states no question."""

_HOW: dict[AuditQuestion, str] = {
    "supported": (
        "A claim is correct if its source says it or plainly implies it. One that is true but not in its source is "
        "incorrect. The likeliest sentences come first: look through the rest before you reject a claim for want of "
        "support. If there are several passages, any of them may give the support."
    ),
    "true": (
        "A claim is correct if it is true, whether or not a passage beside it says so. Use any passage, what you know "
        "and what you can look up."
    ),
}
_STATEMENTS = "A claim made of several statements is correct only if every one of them is."


def stated_question(plan: Plan) -> AuditQuestion:
    """What to ask. An audit that was stored without a question asks about sources if it has any."""
    return plan.question or ("supported" if plan.population.has_sources else "true")


def _seconds(plan: Plan, accuracy: float, draws: float) -> float:
    deepest = plan.population.source_triples if plan.spec.design == "auto" and plan.costs.word else 1
    return min(_seconds_at_depth(plan, accuracy, draws, min(depth, deepest)) for depth in DEPTHS)


def _seconds_at_depth(plan: Plan, accuracy: float, draws: float, depth: float) -> float:
    """For as much evidence as `draws` random labels give, taking `depth` claims from each source."""
    costs, words = plan.costs, plan.population.source_words
    draws *= 1 + (depth - 1) * USUAL_CORRELATION
    answers = draws / (1 + (draws - 1) / plan.population.triples)
    reading = costs.word * words * (1 - (1 - share_read(words, accuracy)) ** depth)
    return float(answers * (costs.subject + costs.triple + reading / depth))


TRIPLES = Definition(
    noun="Triple accuracy",
    kind="triple",
    obstacle=lambda spec, population: None if population.triples else "the graph has no triples",
    by_default=lambda population: True,
    clause=lambda plan: f"of the {plan.population.triples:,} triples are {FOUND[plan.question]}",
    instructions=lambda plan: f"{_HOW[stated_question(plan)]}\n{_STATEMENTS}",
    seconds=_seconds,
)
