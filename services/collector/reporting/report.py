"""An audit's findings, as data. The HTML page shows exactly this."""

from collections.abc import Sequence

from ...domain.groups import Suspect
from ..state import CollectorState
from .findings import Findings
from .schemas import Report
from .sections import SECTIONS
from .summary import summary


def build_report(state: CollectorState, suspects: Sequence[Suspect] = ()) -> Report:
    findings = Findings(state, suspects)
    opening = {"summary": summary(findings), "name": state.controls.name, "result": findings.view}
    return Report.model_validate(opening | {name: section(findings) for name, section in SECTIONS.items()})
