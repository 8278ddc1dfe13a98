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
        self.skip_notes: dict[int, str] = {}
        """By task."""
        self.taken_back: defaultdict[str, dict[QuestionKey, int]] = defaultdict(dict)
        """Each annotator's tasks that came back by an undo, and that they have not yet answered or skipped again."""
        self._on: dict[QuestionKey, set[int]] = {}
        self._with: dict[str, Leased] = {}
        self._holds: dict[DrawKey, tuple[str, float]] = {}

    def grant(self, lease: Leased) -> None:
        self.end(lease.task)
        if lease.task < len(self.tasks) and not lease.batch:
            self.taken_back[lease.holder][lease.question.key] = lease.task
            self.skipped[lease.holder].discard(lease.question.key)
            self.skip_notes.pop(lease.task, None)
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

    def skip(self, task: int, note: str | None) -> None:
        lease = self.tasks[task]
        self.end(task)
        self.skipped[lease.holder].add(lease.question.key)
        self.taken_back[lease.holder].pop(lease.question.key, None)
        if note:
            self.skip_notes[task] = note

    def hold(self, lease: Leased, now: float) -> None:
        """Keep the task's inference graph for the annotator who has just answered it."""
        self._holds = {key: hold for key, hold in self._holds.items() if hold[1] > now and hold[0] != lease.holder}
        self._holds[lease.key] = lease.holder, now + min(HOLD_SECONDS, lease.until - lease.at)

    def end_hold(self, annotator: str) -> None:
        self._holds = {key: hold for key, hold in self._holds.items() if hold[0] != annotator}

    def dismiss(self, annotator: str) -> None:
        """Free whatever is kept for someone who will not be back."""
        if held := self.held_with(annotator):
            self.end(held.task)
        self.end_hold(annotator)
        self.taken_back.pop(annotator, None)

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
