"""Why a label is what it is, and why a rule is no longer trusted."""

from dataclasses import dataclass

from ...domain.inference_graphs import Verdict
from .clauses import Link
from .linking import MentionAnswer


@dataclass(frozen=True, slots=True)
class TripleAnswer:
    triple: int
    verdict: Verdict


@dataclass(frozen=True, slots=True)
class Step:
    """One use of a rule: the labels of `premises`, with `links` confirmed, leave `triple` no other verdict."""

    triple: int
    verdict: Verdict
    rule: int
    premises: tuple[int, ...]
    links: tuple[Link, ...]


@dataclass(frozen=True, slots=True)
class Grounds:
    """A proof, kept flat because its steps share premises."""

    steps: tuple[Step, ...]
    """The conclusion first, then the steps behind it."""
    triples: tuple[TripleAnswer, ...]
    mentions: tuple[MentionAnswer, ...]


@dataclass(frozen=True, slots=True)
class Explanation:
    triple: int
    verdict: Verdict
    rule: int
    """NONE if a person answered."""
    grounds: Grounds


@dataclass(frozen=True, slots=True)
class RuleConflict:
    """Answers that contradict a certain rule although its links are confirmed."""

    rule: int
    grounds: Grounds

    @property
    def rules(self) -> set[int]:
        """The broken rule and those that led to it. Any of them may be the wrong one, so none is trusted."""
        return {self.rule, *(step.rule for step in self.grounds.steps)}
