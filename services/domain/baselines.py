"""What a re-audit takes over from the audits of its graph's earlier versions. It stands alone: they may be deleted.

A re-audit has two estimates of its graph. The *updated* one is the earlier estimate, less the deleted triples, plus
the added ones. The other comes from fresh draws of the *whole* graph. docs/every-build.md derives their weights.

It is stored for ever: a field added here needs a default.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from .cards import TripleCard
from .draws import Draw
from .earlier_answers import EarlierAnswers
from .inference_graphs import TripleNode, Verdict
from .ratio_baselines import RatioBaseline

WHOLE, ADDED, DELETED = 0, 1, 2
"""The values of `Draw.part`: drawn from all triples, from the added ones, or from the deleted ones with no label."""


@dataclass(frozen=True, slots=True)
class Sample:
    """The completed draws of one audit from one set of triples, in the row numbers of that audit."""

    size: int
    """Of the set."""
    draws: tuple[Draw, ...]
    verdicts: dict[int, Verdict]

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


class DeletedTriple(NamedTuple):
    node: TripleNode
    """Its number is the size of the new graph plus its row in the earlier one."""
    card: TripleCard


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

    def sizes(self) -> dict[int, int]:
        """The parts to draw from. If more has changed than there is in the graph, only the whole is worth a draw."""
        changed = {ADDED: self.added, DELETED: self.unlabelled_deleted}
        return {WHOLE: self.size} | {part: size for part, size in changed.items() if size and self._updates}

    def updated_evidence(self, evidence: Mapping[int, float]) -> float:
        """What the updated estimate is worth, given the evidence on each part: none until each has a label."""
        sizes = [(self.earlier_size, self.evidence or math.inf)]
        sizes += [(size, evidence[part]) for part, size in self.sizes().items() if part != WHOLE]
        if not self._updates or not all(found for _, found in sizes):
            return 0.0
        variance = sum((size / self.size) ** 2 / found for size, found in sizes)
        return 1 / variance if variance else math.inf

    def weights(self, evidence: Mapping[int, float]) -> Weights:
        """The two estimates count by what their draws were expected to be worth, not by what the labels said."""
        updated, whole = self.updated_evidence(evidence), evidence[WHOLE]
        share = 0.0 if math.isinf(whole) or not updated else 1 / (1 + whole / updated)
        each = share / self.size
        parts = {WHOLE: 1 - share if whole else 0.0, ADDED: each * self.added, DELETED: -each * self.unlabelled_deleted}
        return Weights(each * self.earlier_size, -each * len(self.labelled_deleted), parts, updated + whole)

    def labelled_deleted_sample(self) -> Sample:
        return Sample(len(self.labelled_deleted), (), self.labelled_deleted)

    @property
    def _updates(self) -> bool:
        return self.added + self.unlabelled_deleted < self.size


@dataclass(frozen=True, slots=True)
class LinkSample:
    """One audit's completed linking draws, in the row numbers of its graph."""

    linked_mentions: int
    draws: tuple[Draw, ...]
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
