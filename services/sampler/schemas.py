"""The bodies of `/v1/graphs`, `/v1/audits` and `/v1/tokens`."""

from datetime import datetime
from typing import Literal, Self

from pydantic import ConfigDict, Field, model_validator

from ..common.http.schemas import Name, Prose, Role, View
from ..domain.costs import Costs
from ..domain.estimates import Stop
from ..domain.judging import JudgeForecast
from ..domain.messages import Status
from ..domain.plans import AuditQuestion, AuditSpec, Budget, JudgeSpec, Margin, Measure, Options, OwnMargins, Population
from ..domain.review import ReviewPolicy
from .importing.options import ImportOptions
from .importing.report import ImportReport


class GraphSummary(View):
    id: str
    name: str
    status: Literal["importing", "ready", "failed"]
    created_at: datetime
    stage: str
    progress: float
    """From 0 to 1."""
    error: str | None
    """Why the import failed."""


class GraphView(GraphSummary):
    report: ImportReport | None
    """How the files were read."""
    options: ImportOptions | None
    """Those sent with the upload. Null for a graph from a release that did not keep them."""


class GraphChange(Options):
    model_config = ConfigDict(json_schema_extra={"examples": [{"name": "Week 12"}]})

    name: Name


class NewPair(Options):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"graph_id": "5f0c3b1e9a7d4c22", "against": "9b2e6d0c41f7a385"}]}
    )

    graph_id: str
    """The new graph."""
    against: str
    """The old one."""
    question: AuditQuestion | None = None
    """That its audits will ask. Unless it is `true`, a claim with text is shared only if its sources are too."""


class NewAudit(AuditSpec):
    model_config = ConfigDict(json_schema_extra={"examples": [{"graph_id": "5f0c3b1e9a7d4c22", "margin": 0.05}]})

    graph_id: str
    baseline: str | None = None
    """An audit of an earlier version of the graph, whose draws and answers are reused."""
    labels: Name | None = None
    """Labels that people already have: the id that `POST /v1/graphs/{id}/labels` gave."""
    name: Name | None = None
    """Default: the graph's name."""
    instructions: Prose = ""
    """Shown to annotators."""
    review: ReviewPolicy = ReviewPolicy()
    lease_seconds: float = Field(300, ge=0.05, le=7 * 86_400)
    """How long a task stays with someone who does not answer it."""

    @property
    def spec(self) -> AuditSpec:
        return AuditSpec(**{name: getattr(self, name) for name in AuditSpec.model_fields})


class AuditChange(OwnMargins):
    """Only the fields that are sent change. A finished audit carries on if it now has to."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"margin": 0.03}]})

    margin: Margin | None = None
    """It can only be tightened."""
    budget: Budget | None = None
    """Replaces the whole budget; `{}` lifts it."""
    name: Name | None = None
    instructions: Prose | None = None
    judge: JudgeSpec | None = None
    """New caps for the audit's judge. Sending it also sends the judge's calls to the endpoint that is set now."""
    unattended: Literal[False] | None = None
    """False has people take up an unattended audit."""


class AuditView(View):
    # It is stored as JSON, so a field added here needs a default.
    id: str
    name: str
    status: Status
    stopped_by: Stop | None
    created_at: datetime
    graph_id: str
    graph_name: str
    fingerprint: str
    """Of the graph's content."""
    baseline: str | None
    labels: str | None = None
    population: Population
    measures: tuple[Measure, ...]
    spec: AuditSpec
    seed: int
    costs: Costs
    review: ReviewPolicy
    instructions: str
    lease_seconds: float


class Forecast(View):
    """Human time by the cost model, since nothing has been measured yet. It depends on the accuracy to be found."""

    seconds: float = 0.0
    """The best single guess: at 80%."""
    seconds_if_half_right: float
    seconds_if_mostly_right: float
    """At 90%."""
    judge: JudgeForecast | None = None


class NewToken(Options):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"role": "annotator", "audit_id": "9b2e6d0c41f7a385", "name": "Ana"}]}
    )

    role: Literal["annotator", "viewer"] = "annotator"
    audit_id: str | None = None
    """A viewer's token without one reads every audit."""
    name: Name
    """The annotator, or what the token is for."""
    trusted: bool = False
    """The annotator's answers need no second vote."""
    returning: bool = False
    """A new link for the annotator who was invited under this very name before, and not for another person."""

    @model_validator(mode="after")
    def _annotators_have_an_audit(self) -> Self:
        if self.role == "annotator" and self.audit_id is None:
            raise ValueError("an annotator's token needs an audit_id")
        return self


class Identity(View):
    role: Role
    audit_id: str | None
    name: str
    trusted: bool


class TokenView(Identity):
    id: str
    created_at: datetime


class IssuedToken(TokenView):
    token: str
    """Shown this once."""
    link: str
    """Opens the console with the token. Relative to the server's address."""
