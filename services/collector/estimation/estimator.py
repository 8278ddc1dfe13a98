"""What an estimator tells the stopping rule."""

import math
from typing import Any, NamedTuple, Protocol, runtime_checkable

from ...domain.inference_graphs import Outcome, Verdict


class Reading(NamedTuple):
    """An estimate and its error, before any allowance for luck.

    For n simple random labels with mean p, `skew` is about (1 − 2p)/n and `surprise` about (1 − 3p(1 − p))/n².
    """

    mean: float | None
    """Among what people could judge; None until they have judged something."""
    variance: float = 0.0
    """Of the mean."""
    skew: float = 0.0
    """Its third moment over its second: the typical signed step by which one more observation would move it."""
    surprise: float = 0.0
    """Its fourth moment over its second: the typical square of that step."""
    least: float = 0.0
    most: float = 1.0
    """What the labels prove, whatever the rest may be. The two meet at a census."""
    unsure: float = 0.0
    """The estimated share that people could not judge."""
    unanimous: Verdict | None = None
    """The verdict that every judged label behind the estimate has, if there is just one."""
    steadiness: float = 0.0
    """The part of the variance that comes from the design's predictions, and so not from the luck of the labels."""
    exposure: float = math.inf
    """As how many random labels the least likely triples have been sampled, where a judge has steered the draws."""
    depth: float = 0.0
    """The share of the measure in entities that are read in depth, whose variance does not rest on a few rare draws."""


def unanimous(any_right: bool, any_wrong: bool) -> Verdict | None:
    return None if any_right == any_wrong else Verdict.CORRECT if any_right else Verdict.INCORRECT


class Difference(NamedTuple):
    """Accuracy now less accuracy at the earlier audit."""

    mean: float
    variance: float
    surprise: float
    """As in a `Reading`."""
    limit: float = 1.0
    """How far it can be from zero, given how little of the graph has changed."""


class Stake(NamedTuple):
    """A draw as a fair game: given the past, `correct − accuracy·judged` has a mean of zero."""

    correct: float
    judged: float
    least: float = 0.0
    most: float = 1.0
    """Bounds on `correct`, known before the draw."""
    open: float = 1.0
    """What `judged` is if people are sure of the whole draw."""
    worth: float = 1.0
    """How many simple random labels it was expected to be worth. It only sets the size of the bet."""


class Estimator(Protocol):
    """The estimator of one measure. It sees completed draws in order; if one changes, a new estimator starts over."""

    @property
    def stakes(self) -> list[Stake]:
        """The draws that can be bet on. Empty if the estimator is not a mean of such terms."""

    def extend(self, draw: Any, outcome: Outcome) -> None:
        """The draw is of the kind that the measure's design makes."""

    def reading(self) -> Reading: ...

    def draws_to_shrink(self, factor: float) -> float:
        """A forecast of the further draws that would divide the variance by this factor, which is at least 1."""


@runtime_checkable
class Comparing(Protocol):
    """The estimator of a re-audit."""

    def difference(self) -> Difference | None:
        """None until both audits have an estimate."""
