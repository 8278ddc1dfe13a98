"""The reading of a weighted sum of independent estimates. Weights may be negative."""

from collections.abc import Sequence
from typing import NamedTuple

from ..estimator import Difference, Reading

PRIOR_DRAWS = 4
"""A small sample's variance is pulled towards that of the whole graph as if by this many draws (Agresti and Coull)."""
LEAST_JUDGED = 1e-9
"""A judged share under this is a rounding error of none."""


class Addend(NamedTuple):
    weight: float
    reading: Reading
    evidence: float
    """In simple random labels; infinite if it is exact."""
    draws: int | None = None
    """Given for a sample that may be too small to show its own variance."""


def weighted_sum(addends: Sequence[Addend]) -> Reading:
    """The share that is right over the share that could be judged, each summed with the weights."""
    addends = [addend for addend in addends if addend.weight]
    if len(addends) == 1:
        return addends[0].reading
    judged = _judged(addends)
    if judged < LEAST_JUDGED:
        return Reading(None, unsure=float(bool(addends)))
    mean = sum(weight * (1 - reading.unsure) * (reading.mean or 0.0) for weight, reading, *_ in addends) / judged
    verdicts = {addend.reading.unanimous for addend in addends if addend.reading.mean is not None}
    moments = _sum_of_errors([_error(addend, mean, judged) for addend in addends])
    unsure = max(0.0, sum(addend.weight * addend.reading.unsure for addend in addends))
    return Reading(mean, *moments, unsure=unsure, unanimous=verdicts.pop() if len(verdicts) == 1 else None)


def difference(earlier: Addend, others: Sequence[Addend], old: float, new: float, limit: float) -> Difference:
    """The sum less its `earlier` addend, whose error is in both and so cancels as far as its weight goes."""
    others = [addend for addend in others if addend.weight]
    judged = max(LEAST_JUDGED, _judged([earlier, *others]))
    scale = earlier.weight * (1 - earlier.reading.unsure) / judged - 1
    errors = [_scaled(earlier.reading, scale), *(_error(addend, new, judged) for addend in others)]
    variance, _, surprise = _sum_of_errors(errors)
    variance += _from_unsure(earlier, new, judged)
    if limit and any(addend.reading.unsure for addend in (earlier, *others)):
        limit = 1.0  # it is a share of the graph, and accuracy one of the judged part, whose size is not known
    return Difference(new - old, variance, 2 * surprise, limit)  # a surprise on each side


class _Error(NamedTuple):
    """As in a `Reading`."""

    variance: float
    skew: float
    surprise: float


def _judged(addends: Sequence[Addend]) -> float:
    return sum(addend.weight * (1 - addend.reading.unsure) for addend in addends)


def _scaled(reading: Reading, scale: float) -> _Error:
    return _Error(scale**2 * reading.variance, scale * reading.skew, scale**2 * reading.surprise)


def _error(addend: Addend, mean: float, judged: float) -> _Error:
    """What one addend brings to the error of a sum that has this mean and this judged share."""
    weight, reading, evidence, draws = addend
    error = _scaled(reading, weight * (1 - reading.unsure) / judged)
    variance = error.variance + _from_unsure(addend, mean, judged)
    if draws is not None:  # one of the draws was spent on the sample's own mean
        typical = weight**2 * max(0.0, mean * (1 - mean)) / (judged * evidence)
        variance = (draws * variance + PRIOR_DRAWS * typical) / (draws - 1 + PRIOR_DRAWS)
    return error._replace(variance=variance)


def _from_unsure(addend: Addend, mean: float, judged: float) -> float:
    """The variance from not knowing an addend's unsure share, which moves the sum if the two accuracies differ."""
    weight, reading, evidence, _ = addend
    if reading.mean is None:
        return 0.0
    return (weight * (reading.mean - mean) / judged) ** 2 * reading.unsure * (1 - reading.unsure) / evidence


def _sum_of_errors(errors: Sequence[_Error]) -> _Error:
    """Skew and surprise are averaged by variance, with half a surprise added so that a unanimous sample counts too."""
    shares = [error.variance + error.surprise / 2 for error in errors]
    total = sum(shares) or 1.0
    return _Error(
        sum(error.variance for error in errors),
        sum(share * error.skew for share, error in zip(shares, errors, strict=True)) / total,
        sum(share * error.surprise for share, error in zip(shares, errors, strict=True)) / total,
    )
