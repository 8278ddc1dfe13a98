"""What every sampling design does, and the randomness that they share."""

from collections.abc import Iterator
from typing import Protocol, get_args, runtime_checkable

import numpy as np
from numpy.typing import NDArray
from typing_extensions import TypeVar

from ...domain.costs import Costs
from ...domain.draws import BaseDraw, Draw
from ...domain.inference_graphs import Outcome
from ...domain.plans import Measure, Plan

D = TypeVar("D", bound=BaseDraw, default=Draw)


class Design(Protocol[D]):
    """Draws for one measure of one audit. Replaying `record` and `learn` on a fresh design restores it."""

    def propose(self) -> D | None:
        """The next draw; None if nothing is left, or if the design is waiting for an outcome."""

    def record(self, draw: D) -> None:
        """Count a draw as made. Draws come in order."""

    def learn(self, draw: D, outcome: Outcome | None) -> None:
        """Take a recorded draw's labels: in any order, again if they change, and None if it is reopened."""


@runtime_checkable
class JudgedDesign(Design[Draw], Protocol):
    """A design that a judge's verdicts can steer. It never waits for them."""

    def unjudged(self, demand: int) -> Iterator[list[int]]:
        """The triples to judge, most urgent first, in groups that belong in one call. `demand` is in draws."""

    def replan(self, plan: Plan) -> None:
        """A tighter margin allows more verdicts."""

    def predict(self, triple: int, probability: float | None) -> None:
        """Take the judge's verdict on a triple, or None if it will not give one."""


@runtime_checkable
class Repriced(Protocol):
    """A design that draws by what answers cost."""

    def reprice(self, costs: Costs) -> None:
        """Take the costs as measured so far. Only draws that are yet to be made may depend on them."""


class DrawRandomness:
    """Random numbers that depend only on the seed, the measure and the draw's number."""

    PAGE = 128
    FACES = 4

    def __init__(self, seed: int, measure: Measure) -> None:
        self._stream = (seed, get_args(Measure).index(measure))
        self._page = -1
        self._rolls: NDArray[np.float64] = np.empty(0)

    def uniforms(self, number: int) -> list[float]:
        """Four uniform numbers in [0, 1), in under a microsecond."""
        page, row = divmod(number, self.PAGE)
        if page != self._page:
            self._page = page
            self._rolls = np.random.default_rng((*self._stream, 1, page)).random((self.PAGE, self.FACES))
        rolled: list[float] = self._rolls[row].tolist()
        return rolled

    def generator(self, number: int) -> np.random.Generator:
        """For a draw that needs more. Independent of `uniforms`, and some twenty microseconds to make."""
        return np.random.default_rng((*self._stream, 2, number))


def depletion_weight(left: float, step: float) -> float:
    """The averaging weight of a draw from the share `left` of the population, of which it takes about `step`.

    With these weights the terms of simple random draws average to the plain sample mean (Farquhar et al., 2021).
    """
    return 1 / (left * max(left - step, step))
