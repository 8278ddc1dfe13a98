"""What a judge has said and spent. Its verdicts are predictions: they steer draws, and are never labels."""

from dataclasses import dataclass
from typing import Literal

from .estimates import Decision

ACCEPTS = 0.5
"""A judge, or a score between 0 and 1, accepts a claim from this probability upwards."""


@dataclass(frozen=True, slots=True)
class Opinion:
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
    decision: Decision | None = None
    """Where the model's opinion lies against the threshold, in an unattended audit that has one."""


@dataclass(frozen=True, slots=True)
class JudgeForecast:
    """For the whole audit, with nothing cached. One that ends early, such as a gate, takes less."""

    claims: int
    calls: int
    tokens: int
    host: str
    """Where the claims and their passages go."""
