"""What people said, in earlier audits, of the triples and mentions that are still in the graph."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from .inference_graphs import NONE, MentionNode, TripleNode, Verdict
from .plans import Measure
from .questions import CANNOT_TELL, NEW_ENTITY, MentionQuestion, Question, Reply
from .tallies import Patterns


class Placed(NamedTuple):
    node: MentionNode
    group: int
    """The same for mentions that are the same thing; NONE if people were unsure."""


@dataclass(frozen=True, slots=True)
class EarlierAnswers:
    labels: tuple[tuple[TripleNode, Verdict], ...]
    placed: tuple[Placed, ...]
    """In order of entity."""
    votes: dict[Measure, Patterns] = field(default_factory=dict, kw_only=True)
    """How the earlier audits' labels were reached, so that a crowd's errors among them are still allowed for."""
    retired: tuple[tuple[int, Verdict], ...] = field(default=(), kw_only=True)
    """The tags and labels of triples that the graph no longer has. An extractor often brings a deleted error back."""

    def answers(self) -> Iterator[tuple[Question, Reply]]:
        """What to tell the helper before the first draw, so that nothing is asked twice."""
        yield from self.labels
        for _, mentions in groupby(self.placed, key=lambda placed: placed.node.entity):
            leaders: dict[int, MentionNode] = {}
            for node, group in sorted(mentions, key=lambda placed: placed.group == NONE):
                if group in leaders:
                    yield MentionQuestion(node, (leaders[group],)), leaders[group].mention
                elif leaders:
                    yield MentionQuestion(node, tuple(leaders.values())), CANNOT_TELL if group == NONE else NEW_ENTITY
                if group != NONE:
                    leaders.setdefault(group, node)
