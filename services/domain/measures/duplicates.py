"""Duplicates: the share of entities that are also in the graph under another name."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..duplicates import CANDIDATE_SECONDS, CANDIDATES
from .definition import Definition

if TYPE_CHECKING:
    from ..plans import AuditSpec, Plan, Population

_HOW = (
    "An entity has a duplicate if another entity in the graph is the very same person, place or thing, so that the two "
    "should be merged. A part, a relative or a possession is not the same thing. Tick every candidate that is, and "
    "search if you can think of another name for it."
)


def _obstacle(spec: AuditSpec, population: Population) -> str | None:
    if population.entities < 2:
        return "the graph has fewer than two entities"
    return "the kgeval design measures triples only" if spec.design == "kgeval" else None


def _seconds(plan: Plan, accuracy: float, draws: float) -> float:
    answers = draws / (1 + (draws - 1) / plan.population.entities)
    return answers * (plan.costs.new_entity + CANDIDATES * CANDIDATE_SECONDS)


DUPLICATES = Definition(
    noun="Duplicate rate",
    kind="duplicate",
    obstacle=_obstacle,
    clause=lambda plan: f"of the {plan.population.entities:,} entities are also in the graph under another name",
    instructions=lambda plan: _HOW,
    seconds=_seconds,
    higher_is_better=False,
    lower_bound=True,
)
