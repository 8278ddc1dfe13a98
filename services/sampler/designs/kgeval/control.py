"""Greedy control: ask the triple whose answer is expected to label the most others for its cost."""

import numpy as np
from numpy.typing import NDArray

from .soft_logic import SoftLogic

WORK_PER_CHOICE = 20_000_000
"""Literals visited, after which the best candidate so far is taken. Counting work keeps a choice repeatable.

It comes to about a fifth of a second.
"""
WORK_PER_TRIAL = WORK_PER_CHOICE // 8
"""So that at least four candidates are tried, each with both answers."""
OVERHEAD = 2_000
"""The cost of the Python calls that try one candidate, counted in literals."""


class LazyGreedy:
    """An old gain is taken as a bound, so only the candidates that might win are tried again (Minoux, 1978).

    Rules with several premises make gains grow as well as shrink, so the bounds beside a moved label are dropped.
    Growth further off is missed, and now and then a choice is second best.
    """

    def __init__(self, logic: SoftLogic) -> None:
        self._logic = logic
        self._seen = logic.soft.copy()
        self._degree = logic.coupling.degree
        self._gains = np.ones((len(self._seen), 2))
        """If wrong, and if correct."""
        self._gains[self._degree > 0] = np.inf

    def choose(self, candidates: NDArray[np.intp], costs: NDArray[np.float64], chance: float) -> int:
        """`chance`, strictly between 0 and 1, is that of the answer being "correct"."""
        logic = self._logic
        self._gains[logic.neighbours(logic.soft != self._seen)] = np.inf
        self._seen[:] = logic.soft
        odds = np.array([1 - chance, chance])
        bounds = self._gains[candidates] @ odds / costs
        order = np.lexsort((-self._degree[candidates], -bounds))
        best, best_rate, work = order[0], 0.0, 0
        for place in order:
            if bounds[place] <= best_rate or work > WORK_PER_CHOICE:
                break
            triple = int(candidates[place])
            trials = [logic.suppose(triple, correct, WORK_PER_TRIAL) for correct in (False, True)]
            self._gains[triple] = [trial.gain for trial in trials]
            work += OVERHEAD + sum(trial.work for trial in trials)
            if (rate := self._gains[triple] @ odds / costs[place]) > best_rate:
                best, best_rate = place, rate
        return int(candidates[best])
