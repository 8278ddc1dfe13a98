"""The facts that the graph was found to lack, by source, and F1."""

import math

from ....domain.cards import FactsCard
from ....domain.estimates import Estimate
from ....domain.facts import Facts
from ..findings import Findings
from ..missed_facts import F1, CompletenessReport, Missed, SourceFacts


def completeness(findings: Findings) -> CompletenessReport | None:
    if "completeness" not in findings.state.plan.measures or findings.view.unattended:
        return None
    listed: dict[int, list[tuple[FactsCard, Facts]]] = {}
    for question, card, reply in sorted(findings.settled("completeness"), key=lambda each: each[0].place):
        if reply is not None:
            listed.setdefault(question.source, []).append((card, Facts.of(reply)))
    sources = [_source(stretches) for stretches in listed.values()]
    return CompletenessReport(
        stretches=sum(map(len, listed.values())),
        had=sum(source.had for source in sources),
        missing=sum(source.missing for source in sources),
        f1=f1(findings.view.triples, findings.view.completeness),
        by_source=sorted((source for source in sources if source.missing), key=lambda source: -source.missing),
    )


def _source(stretches: list[tuple[FactsCard, Facts]]) -> SourceFacts:
    passage = stretches[0][0].passage
    return SourceFacts(
        source=passage.source,
        document=passage.document,
        had=sum(facts.had for _, facts in stretches),
        missing=sum(len(facts.missing) for _, facts in stretches),
        missed=[Missed(text=card.text, facts=list(facts.missing)) for card, facts in stretches if facts.missing],
    )


def f1(precision: Estimate | None, recall: Estimate | None) -> F1 | None:
    """The two samples are independent, so the moves to their intervals' ends add in squares (Zou and Donner, 2008)."""
    figures = [
        figure
        for each in (precision, recall)
        if each
        for figure in (each.estimate, each.low, each.high)
        if figure is not None
    ]
    if len(figures) < 6:
        return None
    p, p_low, p_high, r, r_low, r_high = figures
    middle = _harmonic(p, r)
    down = math.hypot(middle - _harmonic(p_low, r), middle - _harmonic(p, r_low))
    up = math.hypot(_harmonic(p_high, r) - middle, _harmonic(p, r_high) - middle)
    if not middle:  # neither end alone can move it from zero
        up = _harmonic(p_high, r_high)
    return F1(estimate=middle, low=max(0.0, middle - down), high=min(1.0, middle + up))


def _harmonic(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision and recall else 0.0
