"""What a score column says of the whole graph."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class ScoreSummary:
    is_probability: bool
    """All its values lie between 0 and 1."""
    cutoff: float
    """It accepts a claim from this value upwards: 0.5 for a probability, and otherwise its median."""
    accepts: float
    """The share of the triples that have a value."""
    triples: int
    """Those that have a value."""


def as_reported(score: float) -> float:
    """Scores are stored in single precision, whose last digits are noise."""
    return float(f"{score:.6g}")
