"""Completeness: the share of the facts in the sources that the graph has."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..facts import MISSING_SECONDS
from .definition import Definition

if TYPE_CHECKING:
    from ..plans import AuditSpec, Plan, Population

CLUSTERING = 3.0
WORDS_A_FACT = 20.0
"""For forecasts only: the facts to list for each one sampled singly, and the reading that each takes."""

_HOW = (
    "Where text is highlighted, list the facts that it states: tick those that the graph has, one claim for each fact, "
    "and add those that it lacks. Leave a wrong claim unticked. A fact that takes several sentences belongs to the "
    "last of them, so count one that the highlighted text completes, and not one that the text before has already "
    "stated. The graph has a fact if any claim says it, in whatever words and from whichever source."
)


def _obstacle(spec: AuditSpec, population: Population) -> str | None:
    if not population.text_bytes:
        return "the graph came without the text of its sources"
    return "the kgeval design measures triples only" if spec.design == "kgeval" else None


def _seconds(plan: Plan, accuracy: float, draws: float) -> float:
    listing = accuracy * plan.costs.triple + (1 - accuracy) * MISSING_SECONDS
    return CLUSTERING * draws * (listing + WORDS_A_FACT * plan.costs.word)


COMPLETENESS = Definition(
    noun="Completeness",
    kind="facts",
    obstacle=_obstacle,
    clause=lambda plan: "of the facts in its sources are in the graph",
    instructions=lambda plan: f"{_HOW}\n{plan.fact_scope}".strip(),
    seconds=_seconds,
)
