"""Everything that one service tells another.

Messages are also kept in the services' journals, so a field may be added, with a default, but never changed.
"""

from dataclasses import dataclass, field
from typing import Annotated, ClassVar, Literal

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, TypeAdapter

from .baselines import Baseline
from .cards import MentionCard, RuleCard, StandaloneCard, TripleCard
from .checks import CheckReport
from .comparisons import Origin
from .costs import Costs
from .draws import AnyDraw, DrawKey
from .effort import Effort
from .estimates import Stop
from .given_labels import GivenLabels
from .groups import Grouping, GroupKey, Membership
from .inference_graphs import Outcome, QuestionKey, RuleInstance
from .judging import JudgeStatus, JudgeVerdict
from .plans import Measure, Plan
from .questions import Question, Reply
from .review import Authority, ReviewPolicy
from .scores import ScoreSummary
from .waiting import Waiting

ServiceName = Literal["sampler", "helper", "collector"]
Fault = Literal["subject", "predicate", "object"]


class Event(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_inf_nan="constants")

    topic: str


class Message(Event):
    sender: ClassVar[ServiceName]
    recipients: ClassVar[tuple[ServiceName, ...]]


@dataclass(frozen=True, slots=True)
class Controls:
    """The part of an audit that its owner can change while it runs."""

    plan: Plan
    name: str
    instructions: str
    lease_seconds: float
    state: Literal["running", "paused", "cancelled"] = "running"
    revision: int = 0
    """How often the plan has changed."""
    judge_endpoint: str | None = None
    """A digest of where the judge ran when it was named. Text is sent nowhere else."""


class AuditCreated(Message):
    """An audit exists. This is the first event of each of its journals."""

    topic: Literal["audit.created"] = "audit.created"
    sender = "sampler"
    recipients = ("helper", "collector")

    audit_id: str
    created_at: float
    graph_id: str
    graph_name: str
    fingerprint: str
    review: ReviewPolicy
    controls: Controls
    baseline: str | None = None
    """For a re-audit, the earlier audit's id."""
    earlier: Baseline | None = Field(None, validation_alias=AliasChoices("earlier", "inheritance"))
    """What it takes over from that audit. Release 0.1.0 stored this under the second name."""
    mentions: dict[int, MentionCard] = {}
    """Those that the earlier audit placed, which may be shown as candidates."""
    given: GivenLabels | None = None
    groupings: tuple[Grouping, ...] = ()
    """For the breakdowns. Release 0.1.0 stored none."""
    memberships: dict[int, Membership] = {}
    """Of the triples that the earlier audit labelled."""
    scores: dict[str, ScoreSummary] = {}


class AuditChanged(Message):
    """The owner paused, resumed, cancelled or retuned the audit."""

    topic: Literal["audit.changed"] = "audit.changed"
    sender = "sampler"
    recipients = ("helper", "collector")

    controls: Controls


class AuditDeleted(Message):
    """Everything about the audit is to be erased."""

    topic: Literal["audit.deleted"] = "audit.deleted"
    sender = "sampler"
    recipients = ("helper", "collector")


@dataclass(frozen=True, slots=True)
class TripleFacts:
    """What the report knows of a triple, and an annotator must not."""

    confidence: float | None
    concluded_by: tuple[tuple[int, bool], ...]
    """The rules that have it as their head, and whether they call it correct."""
    instances: tuple[RuleInstance, ...] = ()
    """The first few instances of those rules, by which the report tests them."""
    scores: dict[str, float] = field(default_factory=dict)
    """Besides its confidence."""
    opinion: JudgeVerdict | None = None
    """The judge's, if it had one when the triple was drawn."""
    groups: Membership = field(default_factory=dict)
    origin: Origin | None = None
    """In a comparison."""


class IgIssued(Message):
    """An inference graph was drawn. It comes with all the words needed to ask about it."""

    topic: Literal["ig.issued"] = "ig.issued"
    sender = "sampler"
    recipients = ("helper", "collector")

    draw: AnyDraw
    triples: dict[int, TripleCard]
    mentions: dict[int, MentionCard]
    facts: dict[int, TripleFacts]
    rules: dict[int, RuleCard]
    """Those that no earlier message described."""
    cards: tuple[StandaloneCard, ...] = ()
    """For the inference graph's standalone `questions`, in their order."""

    @property
    def cards_by_question(self) -> dict[QuestionKey, StandaloneCard]:
        return {question.key: card for question, card in zip(self.draw.ig.questions, self.cards, strict=False)}


class FactsProposed(Message):
    """The judge has read a stretch that was drawn, and thinks that the graph lacks these facts."""

    topic: Literal["facts.proposed"] = "facts.proposed"
    sender = "sampler"
    recipients = ("helper",)

    about: QuestionKey
    facts: tuple[str, ...]


class JudgeReported(Message):
    """The judge has given more verdicts, or has stopped."""

    topic: Literal["judge.reported"] = "judge.reported"
    sender = "sampler"
    recipients = ("collector",)

    status: JudgeStatus
    opinions: dict[int, JudgeVerdict]
    """Those on triples that were drawn before they were judged. In an unattended audit, all."""
    claims: dict[int, TripleCard] = {}
    """In an unattended audit, where nothing is drawn: what the opinions are about, without passages."""
    revision: int
    doubted: tuple[GroupKey, ...] = ()
    """The groups on which its verdicts are clearly lower than on the rest."""


class GraphChecked(Message):
    """The checks that need no labels have been run on the audit's graph."""

    topic: Literal["graph.checked"] = "graph.checked"
    sender = "sampler"
    recipients = ("collector",)

    report: CheckReport


class IgsWanted(Message):
    """The annotators are running short of inference graphs."""

    topic: Literal["ig.wanted"] = "ig.wanted"
    sender = "helper"
    recipients = ("sampler",)

    measure: Measure
    total: int
    """How many draws of this measure should exist."""


class IgAnnotated(Message):
    """An inference graph was completed, relabelled or reopened."""

    topic: Literal["ig.annotated"] = "ig.annotated"
    sender = "helper"
    recipients = ("sampler", "collector")

    key: DrawKey
    outcome: Outcome | None
    """Null when it was reopened."""
    costs: Costs | None = None
    """The cost model as fitted to the times measured so far, if there are any."""


@dataclass(frozen=True, slots=True)
class Answer:
    task: int
    annotator: str
    question: Question
    reply: Reply
    at: float
    authority: Authority
    gold: bool = False
    """The question was already settled, and was asked to measure the annotator."""
    fault: Fault | None = None
    note: str | None = None
    seconds: float | None = None
    """The time that the person spent on it, if their client measured that."""


class AnswerStored(Message):
    """A person answered. It follows the `ig.annotated` that the answer caused."""

    topic: Literal["answer.stored"] = "answer.stored"
    sender = "helper"
    recipients = ("collector",)

    answer: Answer
    effort: Effort


class AnswersWithdrawn(Message):
    """Answers were undone or retracted. Their cost stays spent."""

    topic: Literal["answer.withdrawn"] = "answer.withdrawn"
    sender = "helper"
    recipients = ("collector",)

    annotator: str
    tasks: tuple[int, ...]
    effort: Effort
    retracted: bool = False
    """By the owner, who took out all of this person's answers."""


class QuestionsSetAside(Message):
    """No one was at hand to vote on these, so their leading replies stand as labels until someone does."""

    topic: Literal["questions.set_aside"] = "questions.set_aside"
    sender = "helper"
    recipients = ("collector",)

    questions: tuple[Question, ...]


class RuleWithdrawn(Message):
    """The owner no longer vouches for a certain rule. What it inferred is asked instead."""

    topic: Literal["rule.withdrawn"] = "rule.withdrawn"
    sender = "helper"
    recipients = ("collector",)

    rule: int


class WorkChanged(Message):
    """The audit began or ceased to wait, or its labels changed without an answer."""

    topic: Literal["work.changed"] = "work.changed"
    sender = "helper"
    recipients = ("collector",)

    waiting: Waiting | None
    effort: Effort


class AnnotatorRevoked(Message):
    """An annotator's token was revoked, so the task that they hold will not be answered."""

    topic: Literal["annotator.revoked"] = "annotator.revoked"
    sender = "sampler"
    recipients = ("helper",)

    annotator: str


class EstimateUpdated(Message):
    """How far the annotators may go."""

    topic: Literal["estimate.updated"] = "estimate.updated"
    sender = "collector"
    recipients = ("helper",)

    horizons: dict[Measure, int]
    """For each measure that is not done, the first draw not to start. Empty when the audit has finished."""
    revision: int
    corrections: int
    """With `revision`, shows whether this takes account of the latest plan and the latest retraction."""


class BatchWanted(Message):
    """Someone wants many tasks at once, to answer away from the server."""

    topic: Literal["batch.wanted"] = "batch.wanted"
    sender = "helper"
    recipients = ("collector",)

    number: int = 0
    """Counts the audit's requests."""
    questions: int = 0
    """The most unanswered questions that the batch may reach over."""
    answers: int = -1
    """How many had been stored."""


class BatchPlanned(Message):
    """How far a batch should reach if it is to finish the audit. It follows any `estimate.updated` that was due."""

    topic: Literal["batch.planned"] = "batch.planned"
    sender = "collector"
    recipients = ("helper",)

    number: int = 0
    """Of the request."""
    ends: dict[Measure, int] = {}
    """For each measure that is not done, the first draw to leave out."""
    final: bool = True
    """If not, some of those draws are yet to be made, and another plan follows once they are."""


class AuditFinished(Message):
    """The audit reached its end, or reopened."""

    topic: Literal["audit.finished"] = "audit.finished"
    sender = "collector"
    recipients = ("sampler",)

    stopped_by: Stop | None
    """Null when it reopened."""
    revision: int
    cut: int = 0
    """In a cleaning, how many of the best-ranked triples are shown to reach its target."""
    draws: int | None = None
    """The draws of triples that the result rests on."""


AnyMessage = (
    AuditCreated
    | AuditChanged
    | AuditDeleted
    | IgIssued
    | JudgeReported
    | FactsProposed
    | GraphChecked
    | IgsWanted
    | IgAnnotated
    | AnswerStored
    | AnswersWithdrawn
    | QuestionsSetAside
    | RuleWithdrawn
    | WorkChanged
    | AnnotatorRevoked
    | EstimateUpdated
    | BatchWanted
    | BatchPlanned
    | AuditFinished
)
BY_TOPIC = Field(discriminator="topic")
MESSAGES: TypeAdapter[AnyMessage] = TypeAdapter(Annotated[AnyMessage, BY_TOPIC])

Status = Literal["running", "paused", "finished", "cancelled"]


def status(controls: Controls, finished: bool) -> Status:
    return "finished" if finished and controls.state != "cancelled" else controls.state
