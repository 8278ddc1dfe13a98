"""One search, which can be grown a slice at a time and asked for its best task at any moment."""

import math
from typing import Any

import numpy as np

from .chances import weigh
from .layout import ABSENT, ACTION, BRANCH, NODE, PROBLEM, ROOT, SLOTS, WIDTH, WORK, Records, State
from .mcts import grow
from .model import answer, greedy
from .position import Position

SWITCH_MARGIN = 0.4
"""To displace the greedy choice, a task must seem cheaper by this × √(open tasks / its visits), counted in tasks.

Less lets the noise of a short search override a good greedy order; more ignores what the search finds.
"""
ERROR_BOUND = 2.0
"""A cost is taken as known to within this many tasks over √visits: two standard errors, if rollouts vary by a task."""
TOLERANCE = 0.02
"""A difference of this many tasks is not worth more search: it is about a tenth of a second of reading."""


def compile_kernels() -> None:
    """Run every entry point once, on a problem with nothing to do."""
    problem, work, state = np.zeros(1, PROBLEM)[0], np.zeros(1, WORK)[0], State(0, 0, 0, 0, 0, 0)
    grow(problem, work, *_arrays(1), state, 0)
    weigh(problem, work, state, 0)
    answer(problem, state, 0, 0)
    greedy(problem, state, 1)


def _arrays(budget: int) -> tuple[Records, Records, Records, Records]:
    """Nodes, actions, branches and the hash table of states. All but the last are touched only as they are used."""
    return (
        np.empty(budget + 1, NODE),
        np.empty(2 * budget + WIDTH, ACTION),
        np.empty(5 * budget + WIDTH * SLOTS, BRANCH),
        np.full(2 << budget.bit_length(), ABSENT, np.int32),
    )


def replies(position: Position, task: int) -> list[tuple[int, float, State]]:
    """Each reply to a task of the root: its code, its chance, and the state once inference has run."""
    work: Any = np.zeros(1, WORK)[0]
    mask, total = weigh(position.problem, work, position.root, task)
    return [
        (code, float(work["weights"][code]) / total, answer(position.problem, position.root, task, code)[0])
        for code in range(SLOTS + 1)
        if mask >> code & 1
    ]


class Tree:
    def __init__(self, position: Position, root: State, budget: int, seed: int) -> None:
        self.position, self.root, self.budget = position, root, budget
        self.growing = budget > 0 and root.open.bit_count() > 1
        self._work: Any = np.zeros(1, WORK)[0]
        self._work["seed"] = seed % 2**31 << 31
        self._nodes, self._actions, self._branches, self._table = _arrays(budget)

    @property
    def rollouts(self) -> int:
        return int(self._work["rollouts"])

    def grow(self, rollouts: int) -> None:
        """Releases the GIL. `growing` turns false once the problem is solved or the budget is spent."""
        if not self.growing:
            return
        until = min(self.rollouts + rollouts, self.budget)
        arrays = self._nodes, self._actions, self._branches, self._table
        self.growing = grow(self.position.problem, self._work, *arrays, self.root, until) and until < self.budget

    def costs(self) -> list[tuple[int, float, float]]:
        """For each first task tried, in that order: the task, its expected seconds, and the doubt (0 if exact)."""
        rows = []
        index = int(self._nodes[ROOT]["actions"]) if self._work["nodes"] else ABSENT
        while index != ABSENT:
            cost, doubt, task, _, index, _, _ = self._actions.item(index)
            rows.append((task, cost, doubt))
        return rows[::-1]

    def best(self) -> int:
        """Ties go to the greedy order, in which context comes last."""
        costs, scale = self.costs(), float(self.position.problem["scale"])
        if not costs:
            return greedy(self.position.problem, self.root, self.root.open)
        margin = SWITCH_MARGIN * math.sqrt(self.root.open.bit_count())
        return min(costs, key=lambda row: round(row[1] / scale + margin * row[2] * (row is not costs[0]), 9))[0]

    def is_clear(self) -> bool:
        """Whether more rollouts are unlikely to find a task that is better enough to matter."""
        costs, scale, best = self.costs(), float(self.position.problem["scale"]), self.best()
        if not costs or self._nodes[ROOT]["untried"]:
            return False
        bounds = {task: cost / scale + ERROR_BOUND * (doubt if task == best else -doubt) for task, cost, doubt in costs}
        return min(bounds.values()) >= bounds[best] - TOLERANCE
