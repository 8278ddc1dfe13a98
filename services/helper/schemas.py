"""The bodies of `/v1/tasks` and `/v1/work`."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from ..common.http.schemas import Name, Prose, View
from ..domain.cards import EntityCard, FactsCard, MentionCard, RuleCard, TripleCard
from ..domain.excerpts import claim_line
from ..domain.inference_graphs import Verdict
from ..domain.messages import Fault
from ..domain.plans import AuditQuestion, Options, Seconds
from ..domain.review import Authority
from ..domain.waiting import Waiting

MOST_TICKED = 2_000
"""Far more than any task shows."""
MOST_SEARCHED = 50
MOST_FACTS, LONGEST_FACT = 200, 1_000
"""In one answer, and characters. A stretch is a few sentences."""
FactList = Annotated[list[Annotated[Prose, Field(max_length=LONGEST_FACT)]], Field(max_length=MOST_FACTS)]


class TaskRequest(Options):
    model_config = ConfigDict(json_schema_extra={"examples": [{"audit_id": "9b2e6d0c41f7a385", "annotator": "Ana"}]})

    audit_id: str
    annotator: Name | None = None
    """Default: the token's own name. Only the admin token may give another."""


class TripleTask(View):
    """Is the claim correct?"""

    id: str
    kind: Literal["triple"] = "triple"
    triple: TripleCard
    question: AuditQuestion = "true"
    """What makes it correct: that its source supports it, or that it is true."""


class MentionTask(View):
    """Is the mention the same thing as one of the candidates, or a new entity?"""

    id: str
    kind: Literal["mention"] = "mention"
    mention: MentionCard
    candidates: list[MentionCard]


class DuplicateTask(View):
    """Is the entity also in the graph under another name? Tick the candidates that are the same thing, if any."""

    id: str
    kind: Literal["duplicate"] = "duplicate"
    entity: EntityCard
    candidates: list[EntityCard]
    """The likeliest first. `GET /v1/audits/{audit_id}/entities` searches all other names."""

    def judgement(self, same: Sequence[EntityCard]) -> "Judgement":
        """The answer that these are its duplicates, whether they are candidates or were found by search."""
        shown = {card.id for card in self.candidates}
        searched = [Searched(id=card.id, name=card.name) for card in same if card.id not in shown]
        return Judgement(ticked=[card.id for card in same if card.id in shown], searched=searched)


class FactsTask(View):
    """Which facts does the marked stretch state? Tick the claims that say them, and give the others as `missing`."""

    id: str
    kind: Literal["facts"] = "facts"
    stretch: FactsCard
    """`GET /v1/audits/{audit_id}/claims` searches the claims that it does not hold."""

    def judgement(self, facts: Sequence[TripleCard | str]) -> "Judgement":
        """The answer that these are its facts: claims, shown or found by search, and in words the missing ones."""
        claims, shown = [fact for fact in facts if isinstance(fact, TripleCard)], {c.id for c in self.stretch.claims}
        found = {claim.id: claim_line(claim)[:LONGEST_FACT] for claim in claims if claim.id not in shown}
        return Judgement(
            ticked=[claim.id for claim in claims if claim.id in shown],
            found=list(found.values()),
            missing=[fact[:LONGEST_FACT] for fact in facts if isinstance(fact, str)],
        )


AnyTask = TripleTask | MentionTask | DuplicateTask | FactsTask
Task = Annotated[AnyTask, Field(discriminator="kind")]


class NextTask(View):
    status: Literal["task", "wait", "finished"]
    """`wait`: nothing to do now, but there may be later. Ask again."""
    task: Task | None = None
    paused: bool = False
    waiting: Waiting | None = None
    """With `wait`: for what, and who can end it."""
    retracted: bool = False
    """With `finished`: it is over for this annotator alone, because the owner has retracted their answers."""
    answered: int
    """How many answers this annotator has given."""
    completion_url: str | None = None
    """Where a panel's worker goes once `status` is `finished`."""


class Searched(Options):
    """An entity as the search of names gave it."""

    id: Prose
    name: Prose


class Judgement(Options):
    """One of `verdict`, `same_as` and `ticked`, as the task's kind needs. Every kind takes the verdict `unsure`."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"verdict": "correct"}, {"same_as": "m17"}]})

    verdict: Verdict | None = None
    same_as: str | None = None
    """A candidate's id, or null for a new entity."""
    ticked: Annotated[list[str], Field(max_length=MOST_TICKED)] | None = None
    """The ids of the things shown that the person picked, which may be none."""
    searched: Annotated[list[Searched], Field(max_length=MOST_SEARCHED)] | None = None
    """With `ticked`, for a task on duplicates: those that are not among its candidates."""
    found: FactList | None = None
    """With `ticked`, for a task on facts: in words, the claims that a search turned up and that the stretch states."""
    missing: FactList | None = None
    """With `ticked`, for a task on facts: those that the graph lacks, one in each string."""
    fault: Fault | None = None
    """What is wrong with an incorrect triple."""
    note: Prose | None = None
    seconds: Seconds | None = None
    """The time that the person spent on the task, without breaks."""

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        given = [name for name in ("verdict", "same_as", "ticked") if getattr(self, name) is not None]
        if not given and "same_as" not in self.model_fields_set:
            raise ValueError("give a `verdict`, `same_as` (null for a new entity) or `ticked`")
        if len(given) > 1:
            raise ValueError(f"give a `{given[0]}` or `{given[1]}`, not both")
        return self


class AnswerRequest(Judgement):
    model_config = ConfigDict(json_schema_extra={"examples": [{"annotator": "Ana", "verdict": "correct"}]})

    annotator: Name | None = None
    """Default: the token's own name. Only the admin token may give another."""


class SkipRequest(Options):
    note: Prose | None = None
    """Why, for the owner."""


class Receipt(View):
    task_id: str
    duplicate: bool
    """The same answer was already stored, and still counts once."""


class Briefing(View):
    name: str
    instructions: str


class Vote(View):
    task_id: str
    annotator: str
    authority: Authority
    verdict: Verdict | None
    same_as: str | None
    ticked: list[str] | None = None
    searched: list[Searched] | None = None
    found: list[str] | None = None
    missing: list[str] | None = None
    fault: Fault | None
    note: str | None
    at: datetime


class AskedTask(View):
    task: Task
    votes: list[Vote]


class SkippedTask(View):
    task: Task
    annotator: str
    note: str


class Annotator(View):
    name: str
    trusted: bool
    answers: int
    median_seconds: float
    """From the task going out to its answer."""
    reliability: float | None
    """The estimated chance that an answer is right. Null until one could be compared with another."""
    gold_asked: int
    gold_right: int
    last_answer_at: datetime


class Team(View):
    annotators: list[Annotator]
    retracted: list[str]
    """The people who get no more tasks, because their answers were retracted."""
    agreement: float | None
    """The share of pairs of votes on one question that agree."""


class Retraction(View):
    withdrawn: int


class Grounds(View):
    """What a label or a conflict rests on."""

    rules: list[RuleCard]
    answers: list[AskedTask]


class LabelView(Grounds):
    triple: TripleCard
    verdict: Verdict | None
    """Null while it is open."""
    inferred: bool


class PlacementView(Grounds):
    mention: MentionCard
    same_as: MentionCard | None
    """The mention that stands for its group, which may be itself. Null while it is open, or if people were unsure."""


class Conflicts(View):
    contradicted: list[Grounds]
    """Certain rules that the answers contradict. They settle nothing until an answer is corrected."""
    disputed: list[AskedTask]
    """Questions on which people disagree."""
    withdrawn_rules: list[RuleCard]
