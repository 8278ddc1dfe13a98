"""The report's sections, in the page's order.

Each is a function of the findings and a template, `NAME.html`. Its result is the field `NAME` of `Report`.
"""

from collections.abc import Callable

from ..findings import Findings
from .breakdowns import breakdowns, suspects
from .cleaning import cleaning
from .comparison import comparison
from .completeness import completeness
from .duplicates import duplicates
from .errors import errors, wrong_links
from .method import method
from .rules import rules
from .slices import by_confidence, by_predicate
from .trust import rejected_by_judge, trust

SECTIONS: dict[str, Callable[[Findings], object]] = {
    "checks": lambda findings: findings.state.checks,
    "comparison": comparison,
    "cleaning": cleaning,
    "breakdowns": breakdowns,
    "trust": trust,
    "rejected_by_judge": rejected_by_judge,
    "by_predicate": by_predicate,
    "by_confidence": by_confidence,
    "errors": errors,
    "suspects": suspects,
    "wrong_links": wrong_links,
    "completeness": completeness,
    "duplicates": duplicates,
    "rules": rules,
    "method": method,
}
