"""What happens in the helper. These are stored, so a field may be added, with a default, but never changed."""

from typing import Literal

from ..domain.draws import DrawKey
from ..domain.effort import MachineTime
from ..domain.messages import (
    AnnotatorRevoked,
    Answer,
    AuditChanged,
    EstimateUpdated,
    Event,
    FactsProposed,
    IgAnnotated,
    IgIssued,
    IgsWanted,
    QuestionsSetAside,
    RuleWithdrawn,
    WorkChanged,
)
from ..domain.questions import Question
from .platforms.events import CrowdEvent


class Leased(Event):
    """A question went out as a task."""

    topic: Literal["leased"] = "leased"
    task: int
    key: DrawKey
    question: Question
    holder: str
    at: float
    until: float
    batch: bool = False
    """The holder is a platform, which has many tasks at once and finds the annotators itself."""
    gold: bool = False
    """The answer is already known, and the task measures the annotator."""


class Released(Event):
    """A task came back unanswered."""

    topic: Literal["released"] = "released"
    task: int
    skipped: bool = False
    note: str | None = None
    """Why it was skipped."""


class Answered(Event):
    topic: Literal["answered"] = "answered"
    answer: Answer
    machine: MachineTime | None = None
    """Spent since the last answer."""


class Withdrawn(Event):
    topic: Literal["withdrawn"] = "withdrawn"
    annotator: str
    tasks: tuple[int, ...]
    retracted: bool = False
    """The owner withdrew all of this person's answers, and wants no more of them."""


class Readmitted(Event):
    """Someone whose answers were retracted may work again."""

    topic: Literal["readmitted"] = "readmitted"
    annotator: str


HelperEvent = (
    Leased | Released | Answered | Withdrawn | AuditChanged | IgIssued | IgsWanted | IgAnnotated | EstimateUpdated
) | (Readmitted | QuestionsSetAside | RuleWithdrawn | WorkChanged | AnnotatorRevoked | FactsProposed | CrowdEvent)
