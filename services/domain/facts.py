"""The question which facts a stretch of a source states, and which of them the graph has."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from .standalone import Selection, StandaloneQuestion

if TYPE_CHECKING:
    from .costs import Costs

MISSING_SECONDS = 15.0
"""To notice a fact that the graph lacks and write it down. An assumption: no person was timed."""


class Facts(NamedTuple):
    """A reply to a `FactsQuestion`, in its three parts."""

    ticked: tuple[int, ...]
    """The triples shown that the stretch states."""
    found: tuple[str, ...]
    """In words, other claims of the graph that it states, which the person found by searching."""
    missing: tuple[str, ...]

    @classmethod
    def of(cls, reply: Selection) -> "Facts":
        found, missing = (tuple(text for kind, text in reply.added if kind == part) for part in ("found", "missing"))
        return cls(reply.ticked, found, missing)

    @property
    def had(self) -> int:
        """How many of the facts the graph has."""
        return len(self.ticked) + len(self.found)


def facts_reply(ticked: Iterable[int], found: Iterable[str], missing: Iterable[str]) -> Selection:
    """What is given twice counts once, whatever its case and spacing."""
    added: dict[str, tuple[str, str]] = {}
    for part, texts in (("found", found), ("missing", missing)):
        for text in filter(None, (" ".join(text.split()) for text in texts)):
            added.setdefault(text.casefold(), (part, text))
    return Selection(tuple(sorted(set(ticked))), tuple(added.values()))


@dataclass(frozen=True)
class FactsQuestion(StandaloneQuestion):
    place: int
    """Tells the stretch from all others in the graph's sources."""
    source: int
    start: int
    end: int
    """Code points of the source."""
    words: int
    """To be read: the stretch, and the sentence before it."""
    claims: tuple[int, ...]
    """The triples shown, the likeliest first."""
    kind: Literal["facts"] = "facts"

    @property
    def key(self) -> tuple[str, int]:
        return self.kind, self.place

    def seconds(self, reply: Selection | None, costs: "Costs") -> float:
        facts = Facts.of(reply or Selection(()))
        return costs.word * self.words + costs.triple * facts.had + MISSING_SECONDS * len(facts.missing)

    def gist(self, reply: Selection) -> tuple[int, int]:
        """People word a missing fact differently, so only the two counts have to agree."""
        facts = Facts.of(reply)
        return facts.had, len(facts.missing)
