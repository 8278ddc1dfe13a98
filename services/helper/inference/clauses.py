"""Rule instances as clauses, in which firing forwards and by contraposition are one and the same step."""

from typing import NamedTuple

from ...domain.inference_graphs import RuleInstance

Literal = tuple[int, bool]
Link = tuple[int, int]


class Clause(NamedTuple):
    """At least one of the literals holds, or at least one of the links joins two different things."""

    rule: int
    literals: tuple[Literal, ...]
    links: tuple[Link, ...]


def as_clause(instance: RuleInstance) -> Clause | None:
    """The same clause however the instance is written; None if it holds whatever the labels are."""
    literals = {(triple, not correct) for triple, correct in instance.body}
    literals.add(instance.head)
    if len(dict(literals)) < len(literals):
        return None
    links = {(min(link), max(link)) for link in instance.links if link[0] != link[1]}
    return Clause(instance.rule, tuple(sorted(literals)), tuple(sorted(links)))
