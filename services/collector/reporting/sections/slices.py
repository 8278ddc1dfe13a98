"""Accuracy in parts of the graph."""

import math
from collections import defaultdict

import numpy as np

from ....domain.inference_graphs import Verdict
from ...estimation.subsets import subset_accuracy
from ...estimation.triples import Weighted
from ..findings import Findings
from ..schemas import Slice

BANDS = 4


def by_predicate(findings: Findings) -> list[Slice]:
    cards = findings.state.triples
    predicates = {triple: cards[triple].predicate or "(no predicate)" for triple in _described(findings)}
    return sorted(slices(findings, predicates), key=lambda part: (-part.labels, part.name))


def by_confidence(findings: Findings) -> list[Slice]:
    return slices(findings, _bands(findings))


def slices(findings: Findings, names: dict[int, str]) -> list[Slice]:
    """`names` says which part each weighted triple belongs to."""
    state, weighted = findings.state, _described(findings)
    members: defaultdict[str, list[Weighted]] = defaultdict(list)
    for triple, name in names.items():
        members[name].append(weighted[triple])
    census = len(weighted) == state.plan.population.triples
    parts = []
    for name, labels in members.items():
        accuracy = subset_accuracy(labels, state.plan.spec.confidence, census)
        if accuracy and (crowd := findings.allowances.crowd):
            accuracy = crowd.applied(accuracy, len(labels) if census else math.inf, state.plan.spec.confidence)
        errors = sum(label.verdict == Verdict.INCORRECT for label in labels)
        parts.append(Slice(name=name, labels=len(labels), errors=errors, **(accuracy._asdict() if accuracy else {})))
    return parts


def _bands(findings: Findings) -> dict[int, str]:
    """Each triple's band, lowest first. A confidence can be on any scale, so the bands are quantiles."""
    state, weighted = findings.state, _described(findings)
    scores = {triple: score for triple in weighted if (score := state.facts[triple].confidence) is not None}
    if not scores:
        return {}
    ranked = sorted(scores, key=scores.__getitem__)
    values = np.array([scores[triple] for triple in ranked])
    bands = np.searchsorted(np.quantile(values, np.arange(1, BANDS) / BANDS, method="lower"), values)
    ends = {band: dict.fromkeys(f"{end:.3g}" for end in values[bands == band][[0, -1]]) for band in set(bands)}
    named = {triple: " to ".join(ends[band]) for triple, band in zip(ranked, bands, strict=True)}
    return named | {triple: "none given" for triple in weighted if triple not in scores}


def _described(findings: Findings) -> dict[int, Weighted]:
    """Empty if the weights rest on an earlier audit's labels, whose triples this one has no words for."""
    return findings.weighted if findings.weighted.keys() <= findings.state.triples.keys() else {}
