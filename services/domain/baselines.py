"""What an audit takes over from the audits of its graph's earlier versions. It stands alone: they may be deleted.

It is stored for ever: a field added here needs a default.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from .draws import Draw
from .inference_graphs import NONE, MentionNode, TripleNode, Verdict
from .plans import Plan
from .questions import CANNOT_TELL, NEW_ENTITY, MentionQuestion, Question, Reply

WHOLE, ADDED = 0, 1
"""The values of `Draw.part`: drawn from all triples, or from those that the version before lacked."""

TYPICAL_ACCURACY = 0.85
"""Stands in for the labels in a weight that must not depend on them."""


@dataclass(frozen=True, slots=True)
class Remains:
    """What one later version has left of the triples that a survey was drawn from."""

    size: int
    rows: dict[int, int]
    """For each labelled triple that is left, its row in that version."""
    weeded: bool = False
    """Errors that the audits found were deleted more often than chance, so the rest are no fair sample."""


@dataclass(frozen=True, slots=True)
class Survey:
    """The completed draws of one audit from one part of its graph, in the row numbers of that graph."""

    size: int
    draws: tuple[Draw, ...]
    verdicts: dict[int, Verdict]
    now: Remains
    before: Remains
    """In the version before this one."""

    def evidence(self, remains: Remains) -> float:
        """About how many simple random labels it is still worth, which is what designs weight a draw by."""
        if not (remains.size and self.draws):
            return 0.0
        if len(self.verdicts) == self.size:
            return math.inf
        left = remains.size / self.size
        if remains.weeded:
            left *= (1 - TYPICAL_ACCURACY) / (1 - TYPICAL_ACCURACY * left)
        return left * sum(draw.weight for draw in self.draws)


class Generation(NamedTuple):
    """One audit's surveys. The first audit has only one of the whole."""

    whole: Survey
    added: Survey


class Blend(NamedTuple):
    """The weights of three estimates in that of a whole version, and the evidence behind the result."""

    kept: float
    added: float
    whole: float
    evidence: float


class Placed(NamedTuple):
    node: MentionNode
    group: int
    """The same for mentions that are the same thing; NONE if people were unsure."""


class Heir(NamedTuple):
    """An entity of this version that has the random number of one in the last, and the sampled mentions it kept."""

    entity: int
    mentions: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class LinkSurvey:
    """The last audit's completed linking draws, in the row numbers of its graph."""

    linked_mentions: int
    draws: tuple[Draw, ...]
    groups: dict[int, int]
    heirs: dict[int, Heir]


@dataclass(frozen=True, slots=True)
class Inheritance:
    labels: tuple[tuple[TripleNode, Verdict], ...]
    placed: tuple[Placed, ...]
    """In order of entity. With `labels`, all that people have said of what is still in the graph."""
    generations: tuple[Generation, ...]
    """Oldest first. Empty if there is no earlier sample of triples to build on."""
    comparable: bool
    """The last generation is that of the audit named, so a change since then can be given."""
    births: str
    """Names the array, stored with the graph, that gives each triple's generation."""
    linking_seed: int
    linking: LinkSurvey | None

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

    def serves(self, plan: Plan) -> bool:
        """Is there a sample of triples to build on? If not, the audit starts afresh and only reuses answers."""
        return bool(self.generations) and plan.spec.design != "kgeval"

    def added_share(self, triples: int) -> float:
        return 1 - self.generations[-1].whole.now.size / triples

    def weights(self, before: bool = False) -> tuple[list[tuple[Survey, float]], float]:
        """Each survey's weight in the accuracy of the kept triples, or of the version before; and their evidence."""
        weighted: list[tuple[Survey, float]] = []
        evidence = 0.0
        for whole, added in self.generations:
            of_whole, of_added = (whole.before, added.before) if before else (whole.now, added.now)
            share = of_added.size / max(1, of_whole.size)
            mix = blend(share, evidence, added.evidence(of_added), whole.evidence(of_whole))
            weighted = [(survey, weight * mix.kept) for survey, weight in weighted]
            weighted += [(whole, mix.whole), (added, mix.added)]
            evidence = mix.evidence
        return weighted, evidence


def blend(added_share: float, kept: float, added: float, whole: float) -> Blend:
    """Given the evidence on each part: join kept and added as strata, then average with the whole by precision."""
    variance = sum(
        share**2 / evidence if evidence else math.inf
        for share, evidence in ((1 - added_share, kept), (added_share, added))
        if share
    )
    strata = 1 / variance if variance else math.inf
    trust = 1.0 if math.isinf(strata) else strata / (strata + whole) if strata else 0.0
    return Blend(trust * (1 - added_share), trust * added_share, float(whole > 0) * (1 - trust), strata + whole)
