"""Linking accuracy: the share of pairs of mentions linked to one entity that really are the same thing."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .definition import Definition

if TYPE_CHECKING:
    from ..plans import AuditSpec, Plan, Population

_UNITS = {"pairs": "linked pairs of mentions", "mentions": "links from an average mention"}
_HOW = "Two names are the same thing if they refer to one person, place or thing, however they are spelt."


def _obstacle(spec: AuditSpec, population: Population) -> str | None:
    if not population.pairs:
        return "no two mentions in the graph are linked to one entity"
    return "the kgeval design measures triples only" if spec.design == "kgeval" else None


def _seconds(plan: Plan, accuracy: float, draws: float) -> float:
    return min(2 * draws, plan.population.linked_mentions) * (plan.costs.new_entity + plan.costs.known_entity) / 2


LINKING = Definition(
    noun="Linking accuracy",
    kind="mention",
    obstacle=_obstacle,
    by_default=lambda population: not (population.mentions_are_names and population.triples),
    clause=lambda plan: f"of the {_UNITS[plan.spec.linking_unit]} are right",
    instructions=lambda plan: _HOW,
    seconds=_seconds,
)
