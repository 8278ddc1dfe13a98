"""The bodies of `/v1/estimates`."""

from dataclasses import dataclass

from pydantic import Field

from ..common.http.schemas import View
from ..domain.effort import MachineTime
from ..domain.estimates import ByMeasure, Decision, Estimate, Stop
from ..domain.judging import JudgeStatus
from ..domain.messages import Status
from ..domain.plans import Measure
from ..domain.waiting import Waiting


class EstimateView(View):
    audit_id: str
    status: Status
    stopped_by: Stop | None
    waiting: Waiting | None = None
    """Set while a running audit has no new task to give."""
    decision: Decision | None
    """For an audit with thresholds. It passes if every gate does."""
    triples: Estimate | None = None
    """Null if it is not measured, or until its first draw is labelled."""
    linking: Estimate | None = None
    duplicates: Estimate | None = None
    completeness: Estimate | None = None
    margins: dict[Measure, float]
    confidence: float
    threshold: float | None
    """Of the first measure."""
    thresholds: dict[Measure, float] = Field(default_factory=dict)
    answers: int
    """Every stored answer, also those undone since and those in an unfinished inference graph."""
    cost_s: float
    """Their human time: as measured for the `timed` ones, and by the cost model for the others."""
    timed: int = 0
    """The answers that said how long they took."""
    money: float
    remaining_s: float | None
    """A rough forecast of the human time still needed."""
    answered: int
    """Questions that people settled."""
    inferred: int
    """Triples that certain rules labelled."""
    conflicts: int
    """Contradicted rules and disputed questions."""
    machine: MachineTime
    judge: JudgeStatus | None = None
    """What the audit's judge has done and spent, and its own opinion of the graph."""
    compares: bool = False
    """It is of a pair of graphs, and its result is `triples.comparison`."""
    unattended: bool = False
    """No one is asked, so there is no accuracy: only the opinion in `judge`."""
    opinion: str | None = None
    """The result of an unattended audit, in sentences that say whose opinion it is."""

    @property
    def awaits_judge(self) -> bool:
        """Its judge is working on claims that the next draws will want."""
        return self.status == "running" and self.judge is not None and self.judge.state == "working"


@dataclass(frozen=True)
class Moment(ByMeasure):
    answers: int
    cost_s: float
