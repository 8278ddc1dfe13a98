"""The normal distribution, as intervals and sample sizes use it."""

from statistics import NormalDist


def z_score(confidence: float) -> float:
    """The standard errors on each side of an interval with this confidence: 1.96 for 0.95."""
    return NormalDist().inv_cdf((1 + confidence) / 2)
