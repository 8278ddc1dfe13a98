"""The inference graph (IG) of Qi et al., section 3: the unit that is drawn and labelled.

Triples, mentions, entities, sources and rules are row numbers in the imported graph.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, NamedTuple

from .duplicates import DuplicateQuestion
from .facts import FactsQuestion
from .standalone import Selection

Standalone = DuplicateQuestion | FactsQuestion
"""The union of the kinds of question that no rule touches."""

NONE = -1
"""The row number of a source or mention that is not there."""


class Verdict(StrEnum):
    CORRECT = "correct"
    INCORRECT = "incorrect"
    UNSURE = "unsure"


QuestionKey = tuple[str, int]
"""What a question is about: its kind, and the row number of its triple, mention or the like."""

_DEFINITE = frozenset({Verdict.CORRECT, Verdict.INCORRECT})


class TripleNode(NamedTuple):
    """A triple in an inference graph, and also the question whether it is correct."""

    triple: int
    subject: int
    source: int
    prediction: float
    """The chance that it is correct, as believed when it was drawn."""
    scored: bool = True
    """A scored node must be labelled. Any other is context: usable if known, asked only if that is cheaper."""
    words: int = 0
    """About how many its passages hold."""

    @property
    def key(self) -> QuestionKey:
        return "triple", self.triple

    @property
    def options(self) -> frozenset[Verdict]:
        return _DEFINITE


class MentionNode(NamedTuple):
    mention: int
    entity: int
    source: int
    scored: bool = True

    @property
    def key(self) -> QuestionKey:
        return "mention", self.mention


class RuleInstance(NamedTuple):
    """If every pair in `links` is the same thing, and the body holds, then so does the head."""

    rule: int
    body: tuple[tuple[int, bool], ...]
    """Literals: a triple, and whether it is correct."""
    head: tuple[int, bool]
    links: tuple[tuple[int, int], ...] = ()
    """The linking premises: pairs of mentions through which the rule joins."""


@dataclass(slots=True)
class InferenceGraph:
    """Holds every triple and mention that its instances name, and only instances that may settle a label."""

    triples: tuple[TripleNode, ...] = ()
    mentions: tuple[MentionNode, ...] = ()
    instances: tuple[RuleInstance, ...] = ()
    questions: tuple[Standalone, ...] = ()


class Label(NamedTuple):
    verdict: Verdict
    rule: int = NONE
    """The rule that inferred it, if no person answered."""


Basis = Literal["trusted", "crowd", "split", "unconfirmed"]
"""What a label rests on: a trusted answer; enough crowd votes; two that differ; or fewer than the policy asks for."""


class Tally(NamedTuple):
    """The crowd's votes on one question. Yes means that the triple is correct, or that the mention is a candidate."""

    about: QuestionKey
    yes: int
    no: int
    label: bool | None
    """None if it is unsure."""
    basis: Basis


@dataclass(slots=True)
class Outcome:
    """The labels of every scored node of one inference graph."""

    triples: dict[int, Label]
    groups: dict[int, int]
    """For each mention, a mention that stands for all of its entity's that are the same thing; NONE if unsure.

    Groups are comparable across the whole audit: when one is renamed, each outcome that names it is issued again.
    """
    tallies: tuple[Tally, ...] = ()
    """One for each labelled question of the inference graph on which the crowd voted."""
    replies: tuple[Selection | None, ...] = ()
    """To the inference graph's standalone `questions`, in their order. None where people were unsure."""
