"""What a cleaning keeps, and accuracy against the share kept."""

from ....domain.cleaning.wording import kept_in_words
from ...estimation.cleaning import CleaningSeries
from ..findings import Findings
from ..schemas import Cleaned


def cleaning(findings: Findings) -> Cleaned | None:
    state, view = findings.state, findings.view
    if not state.plan.spec.keep_accuracy:
        return None
    series, kept = state.estimation.series("triples"), state.estimates()["triples"].kept
    assert isinstance(series, CleaningSeries)
    assert kept
    words = kept_in_words(kept, state.plan.population.triples, view.confidence, view.stopped_by)
    return Cleaned(summary=words, kept=kept, curve=series.curve())
