"""The report's part on completeness, as the API gives it."""

from ...common.http.schemas import View


class Missed(View):
    text: str
    """The stretch of the source."""
    facts: list[str]
    """As people wrote them."""


class SourceFacts(View):
    """What was found in the stretches that were drawn from one source."""

    source: str
    document: str | None
    had: int
    missing: int
    missed: list[Missed]


class F1(View):
    """The harmonic mean of triple accuracy and completeness."""

    estimate: float
    low: float
    high: float


class CompletenessReport(View):
    stretches: int
    had: int
    missing: int
    """Counts in the sample. The estimate weighs them, so it is not their ratio."""
    f1: F1 | None
    """Null unless triple accuracy is measured too."""
    by_source: list[SourceFacts]
    """Those with a missed fact, the most first."""
