"""Who has which task, and whose inference graph is whose."""

from collections import defaultdict

from ..domain.draws import DrawKey
from ..domain.inference_graphs import QuestionKey
from ..domain.questions import Question
from .events import Leased

HOLD_SECONDS = 15.0
"""How long an inference graph waits for its annotator to come back for its next task."""


class Leases:
    def __init__(self) -> None:
        self.tasks: list[Leased] = []
        """The latest lease of each task there has been."""
        self.out: dict[int, Leased] = {}
        self.skipped: defaultdict[str, set[QuestionKey]] = defaultdict(set)
        self._on: dict[QuestionKey, set[int]] = {}
        self._with: dict[str, Leased] = {}
        self._holds: dict[DrawKey, tuple[str, float]] = {}

    def grant(self, lease: Leased) -> None:
        self.end(lease.task)
        self.tasks[lease.task : lease.task + 1] = [lease]
        self.out[lease.task] = lease
        self._on.setdefault(lease.question.key, set()).add(lease.task)
        if not lease.batch:
            self._with[lease.holder] = lease

    def end(self, task: int) -> Leased | None:
        """None if the task was not out."""
        lease = self.out.pop(task, None)
        if lease:
            tasks = self._on[lease.question.key]
            tasks.remove(task)
            if not tasks:
                del self._on[lease.question.key]
            if self._with.get(lease.holder) is lease:
                del self._with[lease.holder]
        return lease

    def hold(self, lease: Leased, now: float) -> None:
        """Keep the task's inference graph for the annotator who has just answered it."""
        self._holds = {key: hold for key, hold in self._holds.items() if hold[1] > now and hold[0] != lease.holder}
        self._holds[lease.key] = lease.holder, now + min(HOLD_SECONDS, lease.until - lease.at)

    def held_with(self, annotator: str) -> Leased | None:
        return self._with.get(annotator)

    def keepers(self, now: float) -> dict[DrawKey, str]:
        """The inference graphs that someone is working through, and who."""
        between_tasks = {key: holder for key, (holder, until) in self._holds.items() if until > now}
        return between_tasks | {lease.key: lease.holder for lease in self._with.values() if not lease.gold}

    def on(self, question: Question) -> int:
        """How many tasks are out on the question's triple or mention."""
        return len(self._on.get(question.key, ()))

    def expired(self, now: float) -> list[int]:
        return [task for task, lease in self.out.items() if lease.until <= now]
