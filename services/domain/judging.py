"""What a judge has said and spent. Its verdicts are predictions: they steer draws, and are never labels."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from .estimates import Decision
from .normal import z_score

ACCEPTS = 0.5
"""A judge, or a score between 0 and 1, accepts a claim from this probability upwards."""


@dataclass(frozen=True, slots=True)
class JudgeVerdict:
    probability: float | None
    """That a person would call the claim correct. None if the judge gave no usable verdict."""
    reason: str = ""
    quote: str = ""


@dataclass(frozen=True, slots=True)
class Usage:
    calls: int = 0
    tokens: int = 0
    """As the endpoint counted them, or estimated if it did not."""
    failed_calls: int = 0
    cached: int = 0
    """Verdicts that an earlier audit had paid for."""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*(getattr(self, name) + getattr(other, name) for name in self.__slots__))


@dataclass(frozen=True, slots=True)
class Acceptance:
    """The share of the graph's triples that the judge accepts. It is the model's opinion, and not their accuracy."""

    share: float
    low: float
    high: float
    """The two ends allow only for the luck of the sample, and not for the model's mistakes."""
    claims: int


def acceptance(probabilities: Iterable[float | None], triples: int, confidence: float) -> Acceptance | None:
    """From the verdicts on a simple random sample: Wilson's interval, with the finite-population correction."""
    asked = list(probabilities)
    accepted = [probability >= ACCEPTS for probability in asked if probability is not None]
    if not (count := len(accepted)):
        return None
    share = sum(accepted) / count
    step = z_score(confidence) ** 2 / count * (1 - len(asked) / triples)
    centre, half = share + step / 2, math.sqrt(step * share * (1 - share) + step**2 / 4)
    return Acceptance(share, max(0, (centre - half) / (1 + step)), min(1, (centre + half) / (1 + step)), count)


@dataclass(frozen=True, slots=True)
class JudgeStatus:
    model: str
    state: Literal["working", "ahead", "capped", "unreachable"] = "working"
    """`ahead`: it has judged all that is wanted for now."""
    judged: int = 0
    pending: int = 0
    """Claims that it is yet to judge, of those wanted now."""
    without_verdict: int = 0
    """Claims on which it refused, or never gave a usable reply."""
    usage: Usage = Usage()
    problem: str | None = None
    """The latest failure."""
    accepts: Acceptance | None = None
    enough: bool = False
    """It has given a verdict on at least half of the sample for its own estimate."""
    decision: Decision | None = None
    """Where the model's opinion lies against the threshold, once an unattended audit that has one has ended."""


@dataclass(frozen=True, slots=True)
class JudgeForecast:
    """For the whole audit, with nothing cached. One that ends early, such as a gate, takes less."""

    claims: int
    calls: int
    tokens: int
    host: str
    """Where the claims and their passages go."""
    stretches: int = 0
    """For completeness: about how many pieces of the sources it reads, each with the graph's claims from there."""
