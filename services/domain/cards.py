"""Triples and mentions in words: what a person needs in order to judge them."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Span:
    """Unicode code points of the passage's `text`; `end` is exclusive."""

    start: int
    end: int
    role: Literal["subject", "object", "mention", "evidence"]
    """`evidence` is a sentence that is likely to settle the claim. Those come in the order in which to read them."""


@dataclass(frozen=True, slots=True)
class Passage:
    source: str
    text: str
    """The source, or the part of a very long one around the spans."""
    spans: tuple[Span, ...] = ()
    part: tuple[int, ...] | None = None
    """For a part of a very long source: the code points at which it starts and ends, and the source's length."""
    document: str | None = None
    """The title of the document that the source is a chunk of."""


@dataclass(frozen=True, slots=True)
class TripleCard:
    id: str
    """The user's own id."""
    subject: str
    predicate: str
    """Empty for an edge that has only a description."""
    object: str
    description: str | None = None
    """The claim in a sentence, where the input has one."""
    passages: tuple[Passage, ...] = ()
    """From every source of the claim, the one with the best evidence first."""
    statements: tuple[str, ...] = ()
    """The parts of a description that was merged from several. The claim is correct only if all of them are."""


@dataclass(frozen=True, slots=True)
class MentionCard:
    id: str
    """The user's own id."""
    surface: str
    entity: str
    passages: tuple[Passage, ...] = ()
    triples: tuple[str, ...] = ()
    """For a mention with no text to show: some of the triples that it is part of, in words."""


@dataclass(frozen=True, slots=True)
class RuleCard:
    text: str
    """In the native syntax."""
    certain: bool
    precision: float | None
    """What the rule claims for itself."""
    instances: int
    capped: bool = False
    """It has more instances than were kept."""


@dataclass(frozen=True, slots=True)
class EntityCard:
    id: str
    """The user's own id, which in many graphs is its name."""
    name: str
    type: str | None = None
    description: str | None = None
    aliases: tuple[str, ...] = ()
    """Other wordings of its mentions."""
    facts: tuple[str, ...] = ()
    """A few of its triples, in words."""
    passages: tuple[Passage, ...] = ()
    """A few short stretches of text around its name."""


@dataclass(frozen=True, slots=True)
class DuplicateCard:
    entity: EntityCard
    candidates: tuple[EntityCard, ...]
    kind: Literal["duplicate"] = "duplicate"


@dataclass(frozen=True, slots=True)
class FactsCard:
    id: str
    passage: Passage
    """The source around the stretch, which is its one span."""
    context: int
    """Where in the passage to start reading: the sentence before the stretch."""
    claims: tuple[TripleCard, ...]
    """Without passages. The likeliest come first, as do the likeliest statements of each."""
    proposed: tuple[str, ...] = ()
    """Facts that a model thinks are missing, if it has replied by now."""
    kind: Literal["facts"] = "facts"

    @property
    def text(self) -> str:
        """The stretch."""
        return self.passage.text[self.passage.spans[0].start : self.passage.spans[0].end]


StandaloneCard = DuplicateCard | FactsCard
"""The union of the words of each kind of standalone question."""
