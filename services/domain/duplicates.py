"""The question whether an entity is also in the graph under another name."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from .standalone import Selection, StandaloneQuestion

if TYPE_CHECKING:
    from .costs import Costs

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
