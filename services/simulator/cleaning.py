"""What a simulated cleaning keeps, scored by the gold."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from ..domain.inference_graphs import Verdict
from ..sampler.cleaning.selection import Selection
from .gold import VERDICTS, Gold
from .loop import LocalAudit


@dataclass(frozen=True, slots=True)
class KeptPart:
    share: float
    accuracy: float | None
    """By the gold, of the triples that can be judged. None if nothing is kept."""
    missed: bool
    """It is under its target."""


@dataclass(frozen=True, slots=True)
class KeptScore:
    """Means over the runs."""

    share: float
    accuracy: float | None
    missed: float


def kept_part(audit: LocalAudit, gold: Gold) -> KeptPart:
    """Of the very triples that would be written to the user's file."""
    kept, target = Selection.of(audit.sampler).kept, audit.plan.spec.keep_accuracy or 0
    right, wrong = (
        int(np.sum(gold.verdicts[kept] == VERDICTS.index(verdict))) for verdict in (Verdict.CORRECT, Verdict.INCORRECT)
    )
    accuracy = right / (right + wrong) if right + wrong else None
    return KeptPart(float(kept.mean()), accuracy, accuracy is not None and accuracy < target)


def score_kept(parts: Sequence[KeptPart]) -> KeptScore | None:
    if not parts:
        return None
    known = [part.accuracy for part in parts if part.accuracy is not None]
    share, missed = fmean(part.share for part in parts), fmean(part.missed for part in parts)
    return KeptScore(share, fmean(known) if known else None, missed)
