"""How fast people work, and so when something has waited too long for one of them."""

from collections import defaultdict, deque

LAP = 10
"""Someone who gives this many answers while a colleague gives none need not wait for that colleague."""
SLOW = 4.0
"""Times the mean time for a task. If times are exponential, one task in 55 takes longer."""
LEAST_PATIENCE_SECONDS = 20.0
"""About the time to read a short passage, however quick the other tasks have been."""
FIRST_PATIENCE_SECONDS = 120.0
"""Before any answer. The first task includes reading the instructions."""


class Pace:
    def __init__(self) -> None:
        self._answered_at: defaultdict[str, deque[float]] = defaultdict(lambda: deque(maxlen=LAP))
        self._answers = 0
        self._seconds = 0.0

    def record(self, annotator: str, began: float, answered: float) -> None:
        self._answered_at[annotator].append(answered)
        self._answers += 1
        self._seconds += min(FIRST_PATIENCE_SECONDS, max(0.0, answered - began))  # a lunch break is not a task

    @property
    def patience(self) -> float:
        """The seconds after which a person with nothing to do stops waiting for another."""
        if not self._answers:
            return FIRST_PATIENCE_SECONDS
        return max(LEAST_PATIENCE_SECONDS, SLOW * self._seconds / self._answers)

    def lap_began(self, annotator: str) -> float | None:
        """When the annotator gave the earliest of their last LAP answers; None if they have given fewer."""
        times = self._answered_at.get(annotator)
        return times[0] if times and len(times) == LAP else None

    def at_work(self, now: float) -> set[str]:
        """The people who have answered lately."""
        since = now - self.patience
        return {name for name, times in self._answered_at.items() if times[-1] > since}
