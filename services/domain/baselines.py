"""What a re-audit takes over from the audits of its graph's earlier versions. It stands alone: they may be deleted.

A re-audit has two estimates of its graph. The *updated* one is the earlier estimate, less the deleted triples, plus
the added ones. The other comes from fresh draws of the *whole* graph. docs/methods/decisions.md derives their weights.

It is stored for ever: a field added here needs a default.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from .cards import TripleCard
from .draws import Draw, LinkingDraw
from .earlier_answers import EarlierAnswers
from .groups import Membership, Turnovers
from .inference_graphs import TripleNode, Verdict
from .ratio_baselines import RatioBaseline

WHOLE, ADDED, DELETED, JOINT = 0, 1, 2, 3
"""The values of `Draw.part`: from all triples, the added ones, the deleted ones with no label, or all three at once."""


@dataclass(frozen=True, slots=True)
class Sample:
    """The completed draws of one audit from one set of triples, in the row numbers of that audit."""

    size: int
    """Of the set."""
    draws: tuple[Draw, ...]
    verdicts: dict[int, Verdict]
    rows: dict[int, int] = field(default_factory=dict)
    """For each of those triples that the re-audit's graph still has, its row there."""
    drawn_in: dict[int, Membership] = field(default_factory=dict)
    """For each of them, deleted or not, the re-audit's groups that succeed those that it was in when drawn."""

    @property
    def evidence(self) -> float:
        """About how many simple random labels it is worth, which is what designs weight a draw by."""
        return math.inf if len(self.verdicts) == self.size else sum(draw.weight for draw in self.draws)


@dataclass(frozen=True, slots=True)
class WeightedSum:
    """One audit's estimate, as a weighted sum of the estimate before it and of the accuracies in its own samples."""

    earlier: float
    samples: tuple[tuple[float, Sample], ...]
    """Deleted triples have negative weights."""


class Weights(NamedTuple):
    """Of the terms of a re-audit's estimate. They add up to 1, or are all 0 while there is no estimate."""

    earlier: float
    labelled_deleted: float
    parts: dict[int, float]
    evidence: float
    """Behind the estimate, in simple random labels."""


class Edits(IntEnum):
    NONE = 0
    """The same files were read again, perhaps to keep another column."""
    NO_DELETIONS = 1
    ANY = 2


class DeletedTriple(NamedTuple):
    node: TripleNode
    """Its number is the size of the new graph plus its row in the earlier one."""
    card: TripleCard


class JointDraws(NamedTuple):
    """In place of draws from the added and the deleted triples, where a subject has a cost that they can share."""

    trust: float
    """The part of the earlier estimate that the updated one keeps. Kept triples in these draws make up the rest."""
    weight: float
    """Of their mean in the updated estimate."""
    thrift: float
    """The cost of a unit of evidence on the whole graph, over that of one from these draws."""
    draws: tuple[Draw, ...]


@dataclass(frozen=True, slots=True)
class TripleBaseline:
    estimates: tuple[WeightedSum, ...]
    """Oldest first. The last is that of the audit named."""
    evidence: float | None
    """Behind that estimate, in simple random labels. None if it is exact."""
    earlier_size: int
    size: int
    added: int
    added_array: str
    """Names the array, stored with the graph, that marks the added triples."""
    labelled_deleted: dict[int, Verdict]
    """By their rows in the earlier graph."""
    unlabelled_deleted: int
    deleted_sample: tuple[DeletedTriple, ...]
    """Of the unlabelled ones, in random order: as many as it could pay to ask about."""
    joint: JointDraws | None = None
    """If given, `deleted_sample` holds the deleted triples in its draws."""
    edits: Edits = Edits.ANY
    """Since the oldest of the `estimates`."""
    turnovers: Turnovers = field(default_factory=dict)
    """Since each of the `estimates`, in proportion to its weight in the last."""

    def sizes(self) -> dict[int, int]:
        """Of the parts to draw from."""
        sizes = {ADDED: self.added, DELETED: self.unlabelled_deleted, JOINT: self.size + self.unlabelled_deleted}
        return {WHOLE: self.size} | {part: sizes[part] for part in self.shares()}

    def shares(self) -> dict[int, float]:
        """Each part's weight in the updated estimate. None is worth a draw if more has changed than the graph holds."""
        if self.joint:
            return {JOINT: self.joint.weight}
        changed = {ADDED: self.added, DELETED: -self.unlabelled_deleted}
        return {part: size / self.size for part, size in changed.items() if size and self._updates}

    def updated_evidence(self, evidence: Mapping[int, float]) -> float:
        """What the updated estimate is worth, given the evidence on each part: none until each has a label."""
        terms = [(self._trust * self.earlier_size / self.size, self.evidence or math.inf)]
        terms += [(share, evidence[part]) for part, share in self.shares().items()]
        if not self._updates or not all(found for _, found in terms):
            return 0.0
        variance = sum(share**2 / found for share, found in terms)
        return 1 / variance if variance else math.inf

    def weights(self, evidence: Mapping[int, float]) -> Weights:
        """The two estimates count by what their draws were expected to be worth, not by what the labels said."""
        updated, whole = self.updated_evidence(evidence), evidence[WHOLE]
        weight = 0.0 if math.isinf(whole) or not updated else 1 / (1 + whole / updated)
        parts = {WHOLE: 1 - weight if whole else 0.0} | {part: weight * share for part, share in self.shares().items()}
        each = weight * self._trust / self.size
        return Weights(each * self.earlier_size, -each * len(self.labelled_deleted), parts, updated + whole)

    def labelled_deleted_sample(self) -> Sample:
        return Sample(len(self.labelled_deleted), (), self.labelled_deleted)

    @property
    def _trust(self) -> float:
        return self.joint.trust if self.joint else 1.0

    @property
    def _updates(self) -> bool:
        return self.added + self.unlabelled_deleted < self.size


@dataclass(frozen=True, slots=True)
class LinkSample:
    """One audit's completed linking draws, in the row numbers of its graph."""

    linked_mentions: int
    draws: tuple[LinkingDraw, ...]
    groups: dict[int, int]
    changed: float
    """The share of the measure that differs in the next version. Linking accuracy cannot have moved by more."""


@dataclass(frozen=True, slots=True)
class DifferenceBaseline(EarlierAnswers):
    seed: int
    """For the re-audit's draws. Those of the earlier audits would pick the rows that the user has seen and edited."""
    triples: TripleBaseline | None
    """None if there is no estimate of triple accuracy to build on."""
    links: tuple[LinkSample, ...]
    """Oldest first. Empty if there is no estimate of linking accuracy to build on."""


Baseline = DifferenceBaseline | RatioBaseline
