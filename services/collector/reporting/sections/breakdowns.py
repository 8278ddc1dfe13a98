"""Where the errors are: accuracy by group, and the unchecked triples most likely to be wrong."""

from ....domain.groups import Breakdown, Suspect
from ...estimation.breakdowns import break_down
from ..findings import Findings


def breakdowns(findings: Findings) -> list[Breakdown]:
    state, found = findings.state, findings.view.triples
    if state.plan.population.pair:
        return []
    faults = {triple: findings.remarks(triple).faults for triple in findings.labels}
    stopped = bool(found and found.stopped_by)
    groupings, labels = state.created.groupings, findings.weighted
    return break_down(
        groupings, labels, findings.memberships, state.plan, stopped, state.doubted, faults, findings.allowances
    )


def suspects(findings: Findings) -> list[Suspect]:
    return [] if findings.view.unattended else findings.suspects
