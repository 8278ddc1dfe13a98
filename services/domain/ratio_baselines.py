"""The baseline of a re-audit that release 0.1.0 started. No new one is made: these run on and verify as they were.

Such a re-audit estimates the kept triples from the earlier labels that are left among them, as a ratio.
"""

import math
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from pydantic import AliasChoices, Field

from .draws import Draw, LinkingDraw
from .earlier_answers import EarlierAnswers
from .inference_graphs import Verdict
from .plans import Plan

TYPICAL_ACCURACY = 0.85
"""Stands in for the labels in a weight that must not depend on them."""


@dataclass(frozen=True, slots=True)
class Kept:
    """What one later version has left of the triples that a sample was drawn from."""

    size: int
    rows: dict[int, int]
    """For each labelled triple that is left, its row in that version."""
    errors_removed: Annotated[bool, Field(validation_alias=AliasChoices("errors_removed", "weeded"))] = False
    """Errors that the audits found were deleted more often than chance, so the rest are no fair sample."""


@dataclass(frozen=True, slots=True)
class RatioSample:
    """The completed draws of one audit from one part of its graph, in the row numbers of that graph."""

    size: int
    draws: tuple[Draw, ...]
    verdicts: dict[int, Verdict]
    now: Kept
    before: Kept
    """In the version before this one."""

    def evidence(self, kept: Kept) -> float:
        """About how many simple random labels it is still worth, which is what designs weight a draw by."""
        if not (kept.size and self.draws):
            return 0.0
        if len(self.verdicts) == self.size:
            return math.inf
        left = kept.size / self.size
        if kept.errors_removed:
            left *= (1 - TYPICAL_ACCURACY) / (1 - TYPICAL_ACCURACY * left)
        return left * sum(draw.weight for draw in self.draws)


class AuditSamples(NamedTuple):
    """One audit's samples. The first audit has only one of the whole."""

    whole: RatioSample
    added: RatioSample


class Blend(NamedTuple):
    """The weights of three estimates in that of a whole version, and the evidence behind the result."""

    kept: float
    added: float
    whole: float
    evidence: float


class SameEntity(NamedTuple):
    """An entity of this version that has the random number of one in the last, and the sampled mentions it kept."""

    entity: int
    mentions: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class CoupledLinkSample:
    """The last audit's completed linking draws, in the row numbers of its graph."""

    linked_mentions: int
    draws: tuple[LinkingDraw, ...]
    groups: dict[int, int]
    same_entities: Annotated[dict[int, SameEntity], Field(validation_alias=AliasChoices("same_entities", "heirs"))]


@dataclass(frozen=True, slots=True)
class RatioBaseline(EarlierAnswers):
    audits: Annotated[tuple[AuditSamples, ...], Field(validation_alias=AliasChoices("audits", "generations"))]
    """Oldest first. Empty if there is no earlier sample of triples to build on."""
    comparable: bool
    """The last samples are those of the audit named, so a change since then can be given."""
    versions_array: Annotated[str, Field(validation_alias=AliasChoices("versions_array", "births"))]
    """Names the array, stored with the graph, that gives the number of the version that added each triple."""
    linking_seed: int
    linking: CoupledLinkSample | None

    def serves(self, plan: Plan) -> bool:
        """Is there a sample of triples to build on? If not, the audit starts afresh and only reuses answers."""
        return bool(self.audits) and plan.spec.design != "kgeval"

    def added_share(self, triples: int) -> float:
        return 1 - self.audits[-1].whole.now.size / triples

    def weights(self, before: bool = False) -> tuple[list[tuple[RatioSample, float]], float]:
        """Each sample's weight in the accuracy of the kept triples, or of the version before; and their evidence."""
        weighted: list[tuple[RatioSample, float]] = []
        evidence = 0.0
        for whole, added in self.audits:
            of_whole, of_added = (whole.before, added.before) if before else (whole.now, added.now)
            share = of_added.size / max(1, of_whole.size)
            mix = blend(share, evidence, added.evidence(of_added), whole.evidence(of_whole))
            weighted = [(sample, weight * mix.kept) for sample, weight in weighted]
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
