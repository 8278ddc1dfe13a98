"""Everything needed to recompute an audit's estimate, without the graph or the server."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict

from ...domain.draws import AnyDraw
from ...domain.estimates import Estimate
from ...domain.groups import Breakdown, GroupKey, Membership
from ...domain.judging import JudgeStatus
from ...domain.messages import Answer, AuditCreated, Controls, QuestionsSetAside, RuleWithdrawn
from ...domain.plans import Measure


@dataclass(frozen=True, slots=True)
class Withdrawal:
    withdrawn_tasks: tuple[int, ...]
    annotator: str


Step = AnyDraw | Answer | Withdrawal | QuestionsSetAside | RuleWithdrawn


class Export(BaseModel):
    """Triples and mentions are row numbers, which `triple_ids` and `mention_ids` turn into the user's ids."""

    model_config = ConfigDict(ser_json_inf_nan="strings")

    format: Literal["kgaudit-export-1"] = "kgaudit-export-1"
    created: AuditCreated
    controls: Controls
    """As they are now."""
    estimates: dict[Measure, Estimate]
    log: list[Step]
    """Draws, answers and all else that changed a label, in order."""
    triple_ids: dict[int, str]
    mention_ids: dict[int, str]
    batch_ends: dict[Measure, list[int]] = {}
    """For each large batch, the first draw that it left out."""
    memberships: dict[int, Membership] = {}
    """Each labelled triple's groups, by the codes of `created.groupings`."""
    doubted: tuple[GroupKey, ...] = ()
    """The groups that the judge doubts, which are tested less strictly than the others."""
    breakdowns: list[Breakdown] = []
    judge: JudgeStatus | None = None
    verdicts: dict[int, float | None] = {}
    """The judge's probabilities. An estimate is recomputed without them."""
    opinion: str | None = None
    """Set in place of `estimates` if the audit is unattended."""
