"""What the services need to know of a measure, apart from how it is drawn and estimated."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..plans import AuditSpec, Plan, Population


@dataclass(frozen=True, kw_only=True)
class Definition:
    noun: str
    """Its heading, such as "Triple accuracy"."""
    kind: str
    """The kind of question that it asks."""
    obstacle: "Callable[[AuditSpec, Population], str | None]"
    """Why it cannot be measured on this graph, if it cannot."""
    by_default: "Callable[[Population], bool]" = lambda population: False
    """Whether an audit that names no measure takes it."""
    clause: "Callable[[Plan], str]"
    """Follows the figure in the report: "of the 900 triples are true"."""
    instructions: "Callable[[Plan], str]"
    """For annotators, when the owner wrote none."""
    seconds: "Callable[[Plan, float, float], float]"
    """A forecast of human time, from an accuracy and the simple random labels that the margin then needs."""
    higher_is_better: bool = True
    """If not, a gate passes below its threshold."""
    lower_bound: bool = False
    """People can miss what it counts, so its figure is stated as "at least"."""
