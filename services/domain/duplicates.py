"""The question whether an entity is also in the graph under another name."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from .standalone import Selection, StandaloneQuestion

if TYPE_CHECKING:
    from .costs import Costs

CANDIDATES = 9
"""The most that a task shows: one for each digit key."""
CANDIDATE_SECONDS = 3.0
"""To read a name and a line about it, at the usual pace of reading. An assumption: no person was timed."""


@dataclass(frozen=True)
class DuplicateQuestion(StandaloneQuestion):
    """The reply ticks the candidates that are the same thing, and adds the id and name of any found by search."""

    yes_or_no = True

    entity: int
    candidates: tuple[int, ...]
    """The likeliest first."""
    kind: Literal["duplicate"] = "duplicate"

    @property
    def key(self) -> tuple[str, int]:
        return self.kind, self.entity

    def seconds(self, reply: Selection | None, costs: "Costs") -> float:
        return costs.new_entity + CANDIDATE_SECONDS * len(self.candidates)

    def gist(self, reply: Selection) -> bool:
        return reply.empty


@dataclass(frozen=True, slots=True)
class Merge:
    first_id: str
    first_name: str
    second_id: str
    second_name: str
    status: Literal["confirmed", "disputed", "likely"]
    """`disputed`: it was ticked in the task of one of the two, and left out in the other's."""
    chance: float | None
    """That a person would call them the same thing. Null for a pair that someone has."""
