"""Questions that no rule touches: each is asked, voted on and settled by itself.

They and their replies are stored for ever: a field added to one needs a default.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

if TYPE_CHECKING:
    from .costs import Costs


@dataclass(frozen=True, slots=True)
class Selection:
    """The reply to a standalone question, unless that is `Verdict.UNSURE`."""

    ticked: tuple[int, ...]
    """The row numbers of the things shown that the person picked, in rising order."""
    added: tuple[tuple[str, ...], ...] = ()
    """What they put in themselves, in words."""

    @property
    def empty(self) -> bool:
        return not (self.ticked or self.added)


class StandaloneQuestion(ABC):
    """A subclass is a frozen dataclass with a literal field `kind`, by which its JSON is told from the others'."""

    yes_or_no: ClassVar[bool] = False
    """Its measure is the share of replies that are not empty, which can be corrected for a crowd's wrong votes."""

    @property
    @abstractmethod
    def key(self) -> tuple[str, int]:
        """Its kind, and the row number of what it is about."""

    @property
    def options(self) -> frozenset[int]:
        """Replies are open-ended, so a vote is weighed as a choice between agreeing and not."""
        return frozenset({0, 1})

    @abstractmethod
    def seconds(self, reply: Selection | None, costs: "Costs") -> float:
        """What the answer takes, by the cost model. None is "unsure"."""

    def gist(self, reply: Selection) -> Hashable:
        """Two votes agree if this is the same for both."""
        return reply
