"""Recomputes an audit from its export, with the helper's code for labels and the collector's for estimates."""

import math
from dataclasses import asdict

from .collector.estimation.breakdowns import allowances, break_down, weighted_labels
from .collector.estimation.estimation import Estimation
from .collector.reporting.export import Export
from .domain.draws import Draw, InferredDraw, LinkingDraw
from .domain.errors import UserError
from .domain.estimates import Estimate
from .domain.judging import acceptance
from .domain.messages import Answer, QuestionsSetAside, RuleWithdrawn
from .domain.plans import Measure
from .helper.voting.answers import Voting


def recompute(export: Export) -> dict[Measure, Estimate]:
    return _replay(export)[0]


def breakdowns_follow(export: Export) -> bool:
    """Whether each group's figures, and which groups are worse, follow from the answers. Fault tags are left aside."""
    plan, (estimates, estimation) = export.controls.plan, _replay(export)
    labels, stopped = weighted_labels(plan, estimation), "triples" in estimates and estimates["triples"].stopped_by
    try:
        groupings, allowing = export.created.groupings, allowances(plan, estimation)
        found = break_down(groupings, labels, export.memberships, plan, bool(stopped), export.doubted, None, allowing)
    except LookupError:
        return False
    claimed, recomputed = (
        [asdict(group) | {"by": each.by, "faults": None} for each in breakdowns for group in each.groups]
        for breakdowns in (export.breakdowns, found)
    )
    return len(claimed) == len(recomputed) and all(map(_close, claimed, recomputed))


def _replay(export: Export) -> tuple[dict[Measure, Estimate], Estimation]:
    plan = export.controls.plan
    voting, estimation = Voting(export.created), Estimation(plan, export.created.earlier)
    estimation.batch_ends = export.batch_ends
    try:
        for step in export.log:
            if isinstance(step, Draw | LinkingDraw | InferredDraw):
                estimation.add(step)
                voting.inference.add(step.key, step.ig)
            elif isinstance(step, Answer):
                voting.count(step)
            elif isinstance(step, QuestionsSetAside):
                voting.set_aside(step.questions)
            elif isinstance(step, RuleWithdrawn):
                voting.inference.withdraw_rule(step.rule)
            else:
                voting.withdraw(step.annotator, step.withdrawn_tasks)
        for key, drawn in voting.inference.draws.items():
            estimation.settle(key, drawn.outcome)
        spent = plan.spec.budget.used_up(voting.meter.answers, voting.meter.seconds)
        return {measure: estimation.estimate(measure, spent) for measure in plan.measures}, estimation
    except LookupError:
        raise UserError("The export's log names a draw, triple or answer that it does not hold.") from None


def opinion_follows(export: Export) -> bool:
    """Whether an unattended audit's opinion is that of its exported verdicts."""
    plan = export.controls.plan
    found = acceptance(export.verdicts.values(), plan.population.triples, plan.spec.confidence)
    claimed = export.judge and export.judge.accepts
    return _close(asdict(claimed), asdict(found)) if claimed and found else claimed == found


def agree(claimed: Estimate | None, found: Estimate) -> bool:
    return claimed is not None and _close(asdict(claimed) | {"note": None}, asdict(found) | {"note": None})


def _close(a: object, b: object) -> bool:
    if isinstance(a, dict) and isinstance(b, dict):
        return all(_close(a[name], b[name]) for name in a)
    return math.isclose(a, b, abs_tol=1e-9) if isinstance(a, float) and isinstance(b, float) else a == b
